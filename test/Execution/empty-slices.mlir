// A part with no elements may start at the end of a dimension, which upstream's slices cannot express.
// RUN: reblock-run %s | FileCheck %s

func.func @main(%x: tensor<2xi32>, %none: tensor<0xi32>, %flat: tensor<1x0xi32>)
    -> (tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>) {
  // CHECK: [1 2]
  %0 = tensor.concat dim(0) %none, %x, %none : (tensor<0xi32>, tensor<2xi32>, tensor<0xi32>) -> tensor<2xi32>

  // CHECK-NEXT: [1 2]
  %unknown = tensor.cast %none : tensor<0xi32> to tensor<?xi32>
  %1 = tensor.concat dim(0) %x, %unknown : (tensor<2xi32>, tensor<?xi32>) -> tensor<2xi32>

  // CHECK-NEXT: [2 0]
  %rows = tensor.concat dim(0) %flat, %flat : (tensor<1x0xi32>, tensor<1x0xi32>) -> tensor<2x0xi32>
  %2 = "tf.Shape"(%rows) : (tensor<2x0xi32>) -> tensor<2xi32>

  // CHECK-NEXT: [0 1]
  %3 = tensor.pad %none low [2] high [0] {
  ^bb0(%index: index):
    %value = arith.index_cast %index : index to i32
    tensor.yield %value : i32
  } : tensor<0xi32> to tensor<2xi32>
  return %0, %1, %2, %3 : tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>
}
