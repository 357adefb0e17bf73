// RUN: reblock-opt %s --reblock-cuda-module | FileCheck %s

// CHECK: memref.global "private" constant @large {{.*}} dense<1> {reblock_check.on_device}
// CHECK: gpu.module @device
// CHECK-NEXT: memref.global "private" constant @small {{.*}} dense<1>
// CHECK-NEXT: memref.global @large : memref<1025xi32> = uninitialized
// CHECK-NEXT: llvm.func @reblock_store
memref.global "private" constant @small : memref<1024xi32> = dense<1>
memref.global "private" constant @large : memref<1025xi32> = dense<1>
gpu.module @device {
  memref.global "private" constant @small : memref<1024xi32> = dense<1>
  memref.global "private" constant @large : memref<1025xi32> = dense<1>
}
