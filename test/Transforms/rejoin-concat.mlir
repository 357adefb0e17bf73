// Slices of one tensor that a concat rejoins become one map.
// RUN: reblock-opt %s --reblock-optimize | FileCheck %s --implicit-check-not=tensor.concat

// CHECK-LABEL: @roll
// CHECK: %[[PADDED:.*]] = reblock.pad %arg0 low [0, 2] high [0, 0] mode wrap
// CHECK: tensor.extract_slice %[[PADDED]][0, 0] [3, 7] [1, 1]
func.func @roll(%x: tensor<3x7xf32>) -> tensor<3x7xf32> {
  %head = tensor.extract_slice %x[0, 0] [3, 5] [1, 1] : tensor<3x7xf32> to tensor<3x5xf32>
  %tail = tensor.extract_slice %x[0, 5] [3, 2] [1, 1] : tensor<3x7xf32> to tensor<3x2xf32>
  %y = tensor.concat dim(1) %tail, %head : (tensor<3x2xf32>, tensor<3x5xf32>) -> tensor<3x7xf32>
  return %y : tensor<3x7xf32>
}

// CHECK-LABEL: @reflect
// CHECK-NEXT: reblock.pad %arg0 low [2] high [1] mode reflect
func.func @reflect(%x: tensor<5xf32>) -> tensor<8xf32> {
  %low = tensor.extract_slice %x[2] [2] [-1] : tensor<5xf32> to tensor<2xf32>
  %high = tensor.extract_slice %x[3] [1] [1] : tensor<5xf32> to tensor<1xf32>
  %y = tensor.concat dim(0) %low, %x, %high : (tensor<2xf32>, tensor<5xf32>, tensor<1xf32>) -> tensor<8xf32>
  return %y : tensor<8xf32>
}

!image = tensor<2x4x6x3xf32>
!phase = tensor<2x2x3x3xf32>

// CHECK-LABEL: @rows_first
// CHECK-NEXT: reblock.space_to_depth %arg0 block [2, 2] :
func.func @rows_first(%x: !image) -> tensor<2x2x3x12xf32> {
  %0 = tensor.extract_slice %x[0, 0, 0, 0] [2, 2, 3, 3] [1, 2, 2, 1] : !image to !phase
  %1 = tensor.extract_slice %x[0, 0, 1, 0] [2, 2, 3, 3] [1, 2, 2, 1] : !image to !phase
  %2 = tensor.extract_slice %x[0, 1, 0, 0] [2, 2, 3, 3] [1, 2, 2, 1] : !image to !phase
  %3 = tensor.extract_slice %x[0, 1, 1, 0] [2, 2, 3, 3] [1, 2, 2, 1] : !image to !phase
  %y = tensor.concat dim(3) %0, %1, %2, %3 : (!phase, !phase, !phase, !phase) -> tensor<2x2x3x12xf32>
  return %y : tensor<2x2x3x12xf32>
}

// No named op has this order.
// CHECK-LABEL: @columns_first
// CHECK: tensor.expand_shape %arg0
// CHECK: linalg.transpose
// CHECK: tensor.collapse_shape
func.func @columns_first(%x: !image) -> tensor<2x2x3x12xf32> {
  %0 = tensor.extract_slice %x[0, 0, 0, 0] [2, 2, 3, 3] [1, 2, 2, 1] : !image to !phase
  %1 = tensor.extract_slice %x[0, 1, 0, 0] [2, 2, 3, 3] [1, 2, 2, 1] : !image to !phase
  %2 = tensor.extract_slice %x[0, 0, 1, 0] [2, 2, 3, 3] [1, 2, 2, 1] : !image to !phase
  %3 = tensor.extract_slice %x[0, 1, 1, 0] [2, 2, 3, 3] [1, 2, 2, 1] : !image to !phase
  %y = tensor.concat dim(3) %0, %1, %2, %3 : (!phase, !phase, !phase, !phase) -> tensor<2x2x3x12xf32>
  return %y : tensor<2x2x3x12xf32>
}

!signal = tensor<2x9x4xf32>
!tap = tensor<2x7x4xf32>

// CHECK-LABEL: @patches
// CHECK-NEXT: reblock.extract_patches %arg0 window [3] valid :
func.func @patches(%x: !signal) -> tensor<2x7x12xf32> {
  %0 = tensor.extract_slice %x[0, 0, 0] [2, 7, 4] [1, 1, 1] : !signal to !tap
  %1 = tensor.extract_slice %x[0, 1, 0] [2, 7, 4] [1, 1, 1] : !signal to !tap
  %2 = tensor.extract_slice %x[0, 2, 0] [2, 7, 4] [1, 1, 1] : !signal to !tap
  %y = tensor.concat dim(2) %0, %1, %2 : (!tap, !tap, !tap) -> tensor<2x7x12xf32>
  return %y : tensor<2x7x12xf32>
}

// Offsets 0, 1 and 3 are no map.
// CHECK-LABEL: @uneven
// CHECK: tensor.concat
func.func @uneven(%x: tensor<2x10x4xf32>) -> tensor<2x7x12xf32> {
  %0 = tensor.extract_slice %x[0, 0, 0] [2, 7, 4] [1, 1, 1] : tensor<2x10x4xf32> to !tap
  %1 = tensor.extract_slice %x[0, 1, 0] [2, 7, 4] [1, 1, 1] : tensor<2x10x4xf32> to !tap
  %2 = tensor.extract_slice %x[0, 3, 0] [2, 7, 4] [1, 1, 1] : tensor<2x10x4xf32> to !tap
  %y = tensor.concat dim(2) %0, %1, %2 : (!tap, !tap, !tap) -> tensor<2x7x12xf32>
  return %y : tensor<2x7x12xf32>
}
