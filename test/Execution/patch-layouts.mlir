// The inputs count from 1. The results follow PyTorch's definitions of `unfold` and `fold`.
// RUN: reblock-run %s --entry=unfold | FileCheck %s --check-prefix=UNFOLD
// RUN: reblock-run %s --entry=unfold --backend=gpu-emulator | FileCheck %s --check-prefix=UNFOLD
// RUN: reblock-run %s --entry=fold | FileCheck %s --check-prefix=FOLD
// RUN: reblock-run %s --entry=fold --backend=gpu-emulator | FileCheck %s --check-prefix=FOLD

// UNFOLD: [1 2]
// UNFOLD-NEXT: [2 3]
// UNFOLD-NEXT: [4 5]
// UNFOLD-NEXT: [5 6]
func.func @unfold(%x: tensor<1x2x3xi32>) -> tensor<1x4x2xi32> {
  %y = reblock.extract_patches %x window [2] valid layout channels_first order crd : tensor<1x2x3xi32> -> tensor<1x4x2xi32>
  return %y : tensor<1x4x2xi32>
}

// FOLD: [ 1 5 4]
// FOLD-NEXT: [ 5 13 8]
func.func @fold(%x: tensor<1x4x2xi32>) -> tensor<1x2x3xi32> {
  %y = reblock.accumulate_patches %x sizes [3] window [2] valid layout channels_first order crd : tensor<1x4x2xi32> -> tensor<1x2x3xi32>
  return %y : tensor<1x2x3xi32>
}
