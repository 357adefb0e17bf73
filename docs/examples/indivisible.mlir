func.func @main(%x: tensor<1x4xf32>) -> tensor<2x?xf32> {
  %y = reblock.space_to_batch %x block [2] low [1] high [2] : tensor<1x4xf32> -> tensor<2x?xf32>
  return %y : tensor<2x?xf32>
}
