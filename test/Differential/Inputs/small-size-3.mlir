// A size below a version's bound must not reach its divisions.
func.func @main(%arg0: tensor<?x?x?x?xi8>, %arg1: tensor<i64>, %arg2: tensor<i64>, %arg3: tensor<i64>) -> (tensor<?x?x?x?xi8>) {
  %0 = tensor.extract %arg1[] : tensor<i64>
  %1 = arith.index_cast %0 : i64 to index
  %2 = tensor.extract %arg2[] : tensor<i64>
  %3 = arith.index_cast %2 : i64 to index
  %4 = tensor.extract %arg3[] : tensor<i64>
  %5 = arith.index_cast %4 : i64 to index
  %6 = reblock.batch_to_space %arg0 block [%1, %3, 1] low [2, 0, 0] high [0, 0, %5] : tensor<?x?x?x?xi8> -> tensor<?x?x?x?xi8>
  return %6 : tensor<?x?x?x?xi8>
}
