// RUN: reblock-opt %s --reblock-to-llvm='entry=main explain' -o %t | FileCheck %s --check-prefix=PLAN
// RUN: FileCheck %s < %t

// Fused into the patches, the sum would read both operands three times.
// PLAN: kernel 0: tensor<1x?x1xf32>
// PLAN: kernel 1: tensor<1x?x3xf32>

// The temporary is checked, and freed on both paths.
// CHECK: llvm.func internal @kernel.body
// CHECK: llvm.call @reblock.pool.acquire
// CHECK-COUNT-2: llvm.call @reblock.pool.release
// CHECK: out of memory for a temporary
func.func @main(%x: tensor<1x?x1xf32>, %z: tensor<1x?x1xf32>) -> tensor<1x?x3xf32> {
  %sum = arith.addf %x, %z : tensor<1x?x1xf32>
  %y = reblock.extract_patches %sum window [3] same : tensor<1x?x1xf32> -> tensor<1x?x3xf32>
  return %y : tensor<1x?x3xf32>
}
