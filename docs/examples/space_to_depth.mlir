func.func @main(%x: tensor<1x4x4x1xi32>) -> tensor<1x2x2x4xi32> {
  %y = "tf.SpaceToDepth"(%x) {block_size = 2}
      : (tensor<1x4x4x1xi32>) -> tensor<1x2x2x4xi32>
  return %y : tensor<1x2x2x4xi32>
}
