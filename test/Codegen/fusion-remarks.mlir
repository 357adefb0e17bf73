// RUN: reblock-opt %s --split-input-file --reblock-lower-kernels=all-ops --remarks-filter=reblock -o /dev/null 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=Reason

// CHECK: Reason="'linalg.matmul' is in no kernel: it has no index map
func.func @contraction(%x: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %y = linalg.matmul ins(%x, %x : tensor<4x4xf32>, tensor<4x4xf32>) outs(%x : tensor<4x4xf32>) -> tensor<4x4xf32>
  return %y : tensor<4x4xf32>
}

// -----

// CHECK: Reason="'linalg.div' is in no kernel: 'arith.divsi' of i32 in its payload has no vector form
func.func @trapping_op(%x: tensor<4xi32>) -> tensor<4xi32> {
  %y = linalg.div ins(%x, %x : tensor<4xi32>, tensor<4xi32>) outs(%x : tensor<4xi32>) -> tensor<4xi32>
  return %y : tensor<4xi32>
}

// -----

// CHECK: Reason="'linalg.conv_1d' is in no kernel: its window has 3 taps, but
func.func @accumulating_convolution(%x: tensor<8xf32>, %filter: tensor<3xf32>, %init: tensor<6xf32>) -> tensor<6xf32> {
  %y = linalg.conv_1d ins(%x, %filter : tensor<8xf32>, tensor<3xf32>) outs(%init : tensor<6xf32>) -> tensor<6xf32>
  return %y : tensor<6xf32>
}

// -----

// CHECK: Reason="'tensor.extract_slice' is in no kernel: its result has an encoding or an unsupported element type
func.func @element_type(%x: tensor<4xi4>) -> tensor<2xi4> {
  %y = tensor.extract_slice %x[1] [2] [1] : tensor<4xi4> to tensor<2xi4>
  return %y : tensor<2xi4>
}

// -----

// CHECK: Reason="'linalg.add' is not fused into its user: each element is used repeatedly
func.func @repeated_reads(%x: tensor<1x8x1xf32>, %z: tensor<1x8x1xf32>) -> tensor<1x6x3xf32> {
  %sum = linalg.add ins(%x, %z : tensor<1x8x1xf32>, tensor<1x8x1xf32>) outs(%x : tensor<1x8x1xf32>) -> tensor<1x8x1xf32>
  %y = reblock.extract_patches %sum window [3] valid : tensor<1x8x1xf32> -> tensor<1x6x3xf32>
  return %y : tensor<1x6x3xf32>
}

// -----

// CHECK: Reason="'reblock.pad' is not fused into its user: a later op needs its result in memory
func.func @returned_too(%x: tensor<4xf32>) -> (tensor<5xf32>, tensor<6xf32>) {
  %first = reblock.pad %x low [1] high [0] : tensor<4xf32> -> tensor<5xf32>
  %second = reblock.pad %first low [1] high [0] : tensor<5xf32> -> tensor<6xf32>
  return %first, %second : tensor<5xf32>, tensor<6xf32>
}

// -----

// A chain that fuses, and a view, get no remark.
func.func @fused(%x: tensor<4xf32>) -> (tensor<6xf32>, tensor<2x2xf32>) {
  %first = reblock.pad %x low [1] high [0] : tensor<4xf32> -> tensor<5xf32>
  %second = reblock.pad %first low [1] high [0] : tensor<5xf32> -> tensor<6xf32>
  %view = tensor.expand_shape %x [[0, 1]] output_shape [2, 2] : tensor<4xf32> into tensor<2x2xf32>
  return %second, %view : tensor<6xf32>, tensor<2x2xf32>
}

// -----

// CHECK: Reason="'linalg.exp' is not fused into its user: each element is used repeatedly, and takes too much arithmetic
func.func @repeated_arithmetic(%x: tensor<1x8x1xf32>) -> tensor<1x6x3xf32> {
  %powers = linalg.exp ins(%x : tensor<1x8x1xf32>) outs(%x : tensor<1x8x1xf32>) -> tensor<1x8x1xf32>
  %y = reblock.extract_patches %powers window [3] valid : tensor<1x8x1xf32> -> tensor<1x6x3xf32>
  return %y : tensor<1x6x3xf32>
}

// -----

// A mirror pad repeats only its border, so this is one kernel.
func.func @repeated_border(%x: tensor<8xf32>) -> tensor<10xf32> {
  %powers = linalg.exp ins(%x : tensor<8xf32>) outs(%x : tensor<8xf32>) -> tensor<8xf32>
  %y = reblock.pad %powers low [1] high [1] mode reflect : tensor<8xf32> -> tensor<10xf32>
  return %y : tensor<10xf32>
}

// -----

// The sum has one user, but that has two.
// CHECK: Reason="'linalg.add' is not fused into its user: each element is used repeatedly, and takes several loads
// CHECK: Reason="'linalg.add' is not fused into its user: a later op needs its result in memory
func.func @shared_through_movement(%x: tensor<4xf32>, %z: tensor<4xf32>) -> (tensor<6xf32>, tensor<7xf32>) {
  %sum = linalg.add ins(%x, %z : tensor<4xf32>, tensor<4xf32>) outs(%x : tensor<4xf32>) -> tensor<4xf32>
  %shared = reblock.pad %sum low [1] high [0] : tensor<4xf32> -> tensor<5xf32>
  %first = reblock.pad %shared low [1] high [0] : tensor<5xf32> -> tensor<6xf32>
  %second = reblock.pad %shared low [0] high [2] : tensor<5xf32> -> tensor<7xf32>
  return %first, %second : tensor<6xf32>, tensor<7xf32>
}
