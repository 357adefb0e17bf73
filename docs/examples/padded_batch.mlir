func.func @main(%x: tensor<3x999xf32>) -> tensor<6x500xf32> {
  %0 = "tf.Relu"(%x) : (tensor<3x999xf32>) -> tensor<3x999xf32>
  %y = reblock.space_to_batch %0 block [2] low [1] high [0] : tensor<3x999xf32> -> tensor<6x500xf32>
  return %y : tensor<6x500xf32>
}
