// A size below a version's bound must not reach its divisions.
func.func @main(%arg0: tensor<3x?xi8>) -> (tensor<?x?xi8>) {
  %0 = reblock.space_to_batch %arg0 block [2] low [1] high [0] : tensor<3x?xi8> -> tensor<?x?xi8>
  return %0 : tensor<?x?xi8>
}
