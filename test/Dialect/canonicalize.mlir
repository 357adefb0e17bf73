// RUN: reblock-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @constants_sharpen_types
// CHECK: %[[Y:.*]] = reblock.space_to_batch %arg0 block [2] low [2] high [0] : tensor<1x4xf32> -> tensor<2x3xf32>
// CHECK: tensor.cast %[[Y]] : tensor<2x3xf32> to tensor<?x?xf32>
func.func @constants_sharpen_types(%x: tensor<1x4xf32>) -> tensor<?x?xf32> {
  %two = arith.constant 2 : index
  %any = tensor.cast %x : tensor<1x4xf32> to tensor<?x?xf32>
  %y = reblock.space_to_batch %any block [%two] low [%two] high [0] : tensor<?x?xf32> -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// CHECK-LABEL: @identity
// CHECK-NEXT: return %arg0
func.func @identity(%x: tensor<?x4x?xf32>) -> tensor<?x4x?xf32> {
  %y = reblock.space_to_depth %x block [1] : tensor<?x4x?xf32> -> tensor<?x4x?xf32>
  return %y : tensor<?x4x?xf32>
}

// Folding this constant would give an op that does not verify.
// CHECK-LABEL: @sure_to_fail
// CHECK: block [%c3]
func.func @sure_to_fail(%x: tensor<1x4x1xf32>) -> tensor<1x?x?xf32> {
  %three = arith.constant 3 : index
  %y = reblock.space_to_depth %x block [%three] : tensor<1x4x1xf32> -> tensor<1x?x?xf32>
  return %y : tensor<1x?x?xf32>
}

// CHECK-LABEL: @only_sizes
// CHECK-NOT: reblock.pad
// CHECK: arith.addi %{{.*}}, %c3
func.func @only_sizes(%x: tensor<?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %y = reblock.pad %x low [1] high [2] : tensor<?xf32> -> tensor<?xf32>
  %size = tensor.dim %y, %c0 : tensor<?xf32>
  return %size : index
}
