// RUN: reblock-opt %s --split-input-file --reblock-lower-kernels='all-ops cpu=znver4' | FileCheck %s
// RUN: reblock-opt %s --split-input-file --reblock-lower-kernels='all-ops cpu=znver4 cache-size=4096' | FileCheck %s --check-prefix=CACHED
// RUN: reblock-opt %s --split-input-file --reblock-to-llvm=cpu=znver4 -o /dev/null

// CACHED-NOT: {{prefetch|nontemporal}}

// Whole lines take non-temporal stores, if the result turns out to be aligned.
// CHECK-LABEL: func.func @aligned
// CHECK: scf.if
// CHECK: memref.prefetch
// CHECK: vector.store {{.*}} {alignment = 64 : i64, nontemporal = true}
// CHECK: } else {
// CHECK: llvm.call @reblock_combiner_fence
func.func @aligned(%x: tensor<8x128x128x256xf32>) -> tensor<32x64x64x256xf32> {
  %y = reblock.space_to_batch %x block [2, 2] low [0, 0] high [0, 0] : tensor<8x128x128x256xf32> -> tensor<32x64x64x256xf32>
  return %y : tensor<32x64x64x256xf32>
}

// -----

// Odd rows are combined, and the functions for that give way to the user's names.
// CHECK-LABEL: func.func @reblock_combiner_reserve(
// CHECK: llvm.func internal @[[RESERVE:reblock_combiner_reserve_[0-9]+]](
// CHECK: func.func private @reblock_kernel
// CHECK-NOT: vector.store
// CHECK: llvm.call @[[RESERVE]](
// CHECK: llvm.call @reblock_combiner_close
// CHECK-NEXT: llvm.call @reblock_combiner_fence
func.func @reblock_combiner_reserve(%x: tensor<8x1001x1001x3xf32>) -> tensor<8x1003x1003x3xf32> {
  %y = reblock.pad %x low [0, 1, 1, 0] high [0, 1, 1, 0] : tensor<8x1001x1001x3xf32> -> tensor<8x1003x1003x3xf32>
  return %y : tensor<8x1003x1003x3xf32>
}
