// Subnormals and NaNs keep their bits beside a bf16 fill value.
func.func @main(%arg0: tensor<?x?x14x?xbf16>, %arg1: tensor<i64>, %arg2: tensor<i64>, %arg3: tensor<i64>, %arg4: tensor<bf16>) -> (tensor<?x?x?x?xbf16>) {
  %0 = tensor.extract %arg1[] : tensor<i64>
  %1 = arith.index_cast %0 : i64 to index
  %2 = tensor.extract %arg2[] : tensor<i64>
  %3 = arith.index_cast %2 : i64 to index
  %4 = tensor.extract %arg3[] : tensor<i64>
  %5 = arith.index_cast %4 : i64 to index
  %6 = tensor.extract %arg4[] : tensor<bf16>
  %7 = reblock.space_to_batch %arg0 block [%1, 3] low [0, 3] high [%3, %5] value %6 : bf16 : tensor<?x?x14x?xbf16> -> tensor<?x?x?x?xbf16>
  return %7 : tensor<?x?x?x?xbf16>
}
