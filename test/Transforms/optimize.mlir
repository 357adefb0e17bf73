// RUN: reblock-opt %s --reblock-import --reblock-optimize | FileCheck %s

// CHECK-LABEL: @inverses_keep_their_checks
// CHECK: cf.assert {{.*}}to be a multiple of block size 3
// CHECK-NOT: = reblock
// CHECK: linalg.generic {{.*}} ins(%arg0
// CHECK-NOT: = reblock
func.func @inverses_keep_their_checks(%x: tensor<?x?x5xf32>) -> tensor<?x?x5xf32> {
  %0 = reblock.space_to_batch %x block [3] low [1] high [2] : tensor<?x?x5xf32> -> tensor<?x?x5xf32>
  %1 = "tf.Relu"(%0) : (tensor<?x?x5xf32>) -> tensor<?x?x5xf32>
  %2 = reblock.batch_to_space %1 block [3] low [1] high [2] : tensor<?x?x5xf32> -> tensor<?x?x5xf32>
  return %2 : tensor<?x?x5xf32>
}

// CHECK-LABEL: @pads_merge
// CHECK-NOT: = reblock.pad
// CHECK: reblock.space_to_batch %arg0 block [2] low [4] high [2] :
func.func @pads_merge(%x: tensor<1x?xf32>) -> tensor<2x?xf32> {
  %0 = reblock.pad %x low [0, 1] high [0, 0] : tensor<1x?xf32> -> tensor<1x?xf32>
  %1 = reblock.pad %0 low [0, 2] high [0, 2] : tensor<1x?xf32> -> tensor<1x?xf32>
  %2 = reblock.space_to_batch %1 block [2] low [1] high [0] : tensor<1x?xf32> -> tensor<2x?xf32>
  return %2 : tensor<2x?xf32>
}

// CHECK-LABEL: @slice_merges
// CHECK-NEXT: reblock.batch_to_space %arg0 block [2] low [3] high [1]
// CHECK-NEXT: return
func.func @slice_merges(%x: tensor<2x5xf32>) -> tensor<1x6xf32> {
  %0 = reblock.batch_to_space %x block [2] low [1] high [0] : tensor<2x5xf32> -> tensor<1x9xf32>
  %1 = tensor.extract_slice %0[0, 2] [1, 6] [1, 1] : tensor<1x9xf32> to tensor<1x6xf32>
  return %1 : tensor<1x6xf32>
}

// CHECK-LABEL: @decomposed_pixel_shuffle
// CHECK-NEXT: reblock.depth_to_space %arg0 block [2, 2] layout channels_first order crd
// CHECK-NEXT: return
func.func @decomposed_pixel_shuffle(%x: tensor<1x12x5x7xf32>) -> tensor<1x3x10x14xf32> {
  %0 = tensor.expand_shape %x [[0], [1, 2, 3], [4], [5]] output_shape [1, 3, 2, 2, 5, 7] : tensor<1x12x5x7xf32> into tensor<1x3x2x2x5x7xf32>
  %init = tensor.empty() : tensor<1x3x5x2x7x2xf32>
  %1 = linalg.transpose ins(%0 : tensor<1x3x2x2x5x7xf32>) outs(%init : tensor<1x3x5x2x7x2xf32>) permutation = [0, 1, 4, 2, 5, 3]
  %2 = tensor.collapse_shape %1 [[0], [1], [2, 3], [4, 5]] : tensor<1x3x5x2x7x2xf32> into tensor<1x3x10x14xf32>
  return %2 : tensor<1x3x10x14xf32>
}

// CHECK-LABEL: @look_alikes
// CHECK-COUNT-2: reblock.space_to_depth
// CHECK-COUNT-2: mode reflect
// CHECK: reblock.unpad
// CHECK: reblock.pad
// CHECK: reblock.pad {{.*}} value
func.func @look_alikes(%x: tensor<1x8x8x1xf32>, %row: tensor<4xf32>, %v: f32) -> (tensor<1x2x2x16xf32>, tensor<6xf32>, tensor<5xf32>) {
  %0 = reblock.space_to_depth %x block [2, 2] : tensor<1x8x8x1xf32> -> tensor<1x4x4x4xf32>
  %1 = reblock.space_to_depth %0 block [2, 2] : tensor<1x4x4x4xf32> -> tensor<1x2x2x16xf32>
  %2 = reblock.pad %row low [1] high [0] mode reflect : tensor<4xf32> -> tensor<5xf32>
  %3 = reblock.pad %2 low [1] high [0] mode reflect : tensor<5xf32> -> tensor<6xf32>
  %4 = reblock.unpad %row low [1] high [0] : tensor<4xf32> -> tensor<3xf32>
  %5 = reblock.pad %4 low [1] high [0] : tensor<3xf32> -> tensor<4xf32>
  %6 = reblock.pad %5 low [1] high [0] value %v : f32 : tensor<4xf32> -> tensor<5xf32>
  return %1, %3, %6 : tensor<1x2x2x16xf32>, tensor<6xf32>, tensor<5xf32>
}

// CHECK-LABEL: @constants
// CHECK: dense<[2, 1, 2, 3, 2]>
// CHECK: reblock.pad {{.*}} -> tensor<100003xi32>
func.func @constants() -> (tensor<5xi32>, tensor<100003xi32>) {
  %x = arith.constant dense<[1, 2, 3]> : tensor<3xi32>
  %small = reblock.pad %x low [1] high [1] mode reflect : tensor<3xi32> -> tensor<5xi32>
  %large = reblock.pad %x low [0] high [100000] : tensor<3xi32> -> tensor<100003xi32>
  return %small, %large : tensor<5xi32>, tensor<100003xi32>
}
