// RUN: reblock-opt %s --reblock-gpu-module | FileCheck %s --implicit-check-not=linalg.

memref.global "private" constant @table : memref<4xf32> = dense<[1.0, 2.0, 3.0, 4.0]>

// A constant moves into the module, and is no argument of the kernel.
// CHECK-LABEL: func.func @add
// CHECK: gpu.launch_func @reblock_device::@[[KERNEL:[a-z_0-9]+]] {{.*}} args(%arg0 : memref<4xf32>, %arg1 : memref<4xf32>)
// CHECK: gpu.module @reblock_device
// CHECK: gpu.func @[[KERNEL]]
// CHECK: memref.get_global @table
// CHECK: arith.addf
// CHECK: memref.global "private" constant @table
func.func @add(%x: memref<4xf32>, %y: memref<4xf32>) {
  %table = memref.get_global @table : memref<4xf32>
  linalg.add ins(%x, %table : memref<4xf32>, memref<4xf32>) outs(%y : memref<4xf32>)
  return
}
