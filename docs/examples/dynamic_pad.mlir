func.func @main(%x: tensor<?x3xf32>) -> tensor<?x3xf32> {
  %y = reblock.pad %x low [1, 0] high [0, 0] mode reflect : tensor<?x3xf32> -> tensor<?x3xf32>
  return %y : tensor<?x3xf32>
}
