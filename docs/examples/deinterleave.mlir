func.func @main(%x: tensor<1x512x512xf32>) -> tensor<4x256x256xf32> {
  %y = reblock.space_to_batch %x block [2, 2] low [0, 0] high [0, 0]
      : tensor<1x512x512xf32> -> tensor<4x256x256xf32>
  return %y : tensor<4x256x256xf32>
}
