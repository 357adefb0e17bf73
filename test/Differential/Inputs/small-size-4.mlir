// A size below a version's bound must not reach its divisions.
func.func @main(%arg0: tensor<?x?x31xf16>, %arg1: tensor<i64>, %arg2: tensor<f16>) -> (tensor<?x?x?xf16>) {
  %0 = tensor.extract %arg1[] : tensor<i64>
  %1 = arith.index_cast %0 : i64 to index
  %2 = tensor.extract %arg2[] : tensor<f16>
  %3 = reblock.space_to_batch %arg0 block [%1, 2] low [0, 0] high [1, 1] value %2 : f16 : tensor<?x?x31xf16> -> tensor<?x?x?xf16>
  return %3 : tensor<?x?x?xf16>
}
