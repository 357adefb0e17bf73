// A size below a version's bound must not reach its divisions.
func.func @main(%arg0: tensor<?x?x?x45xi8>, %arg1: tensor<i64>, %arg2: tensor<i64>, %arg3: tensor<i64>, %arg4: tensor<i8>) -> (tensor<?x?x?x?xi8>) {
  %0 = tensor.extract %arg1[] : tensor<i64>
  %1 = arith.index_cast %0 : i64 to index
  %2 = tensor.extract %arg2[] : tensor<i64>
  %3 = arith.index_cast %2 : i64 to index
  %4 = tensor.extract %arg3[] : tensor<i64>
  %5 = arith.index_cast %4 : i64 to index
  %6 = tensor.extract %arg4[] : tensor<i8>
  %7 = reblock.space_to_batch %arg0 block [2, %1, %3] low [0, %5, 4] high [3, 2, 1] value %6 : i8 : tensor<?x?x?x45xi8> -> tensor<?x?x?x?xi8>
  return %7 : tensor<?x?x?x?xi8>
}
