// LLVM must not meet a constant with poison lanes.
func.func @main(%arg0: tensor<4x28x8x4xi8>) -> (tensor<4x28x12x10xi8>) {
  %0 = reblock.pad %arg0 low [0, 0, 0, 0] high [0, 0, 4, 6] mode wrap : tensor<4x28x8x4xi8> -> tensor<4x28x12x10xi8>
  %1 = "tf.Relu"(%0) {} : (tensor<4x28x12x10xi8>) -> tensor<4x28x12x10xi8>
  return %1 : tensor<4x28x12x10xi8>
}
