// LLVM must not vectorise a guarded division.
func.func @main(%arg0: tensor<?x?x?x?xi64>, %arg1: tensor<?x?xi64>, %arg2: tensor<i64>, %arg3: tensor<i64>, %arg4: tensor<i64>, %arg5: tensor<i64>) -> (tensor<?x2x?x507xi64>) {
  %0 = "tf.Mul"(%arg0, %arg1) {} : (tensor<?x?x?x?xi64>, tensor<?x?xi64>) -> tensor<?x2x?x507xi64>
  %1 = tensor.extract %arg2[] : tensor<i64>
  %2 = arith.index_cast %1 : i64 to index
  %3 = reblock.batch_to_space %0 block [2, 1, 1] low [0, 0, 4] high [0, 0, %2] : tensor<?x2x?x507xi64> -> tensor<?x?x?x?xi64>
  %4 = tensor.extract %arg3[] : tensor<i64>
  %5 = arith.index_cast %4 : i64 to index
  %6 = tensor.extract %arg4[] : tensor<i64>
  %7 = arith.index_cast %6 : i64 to index
  %8 = tensor.extract %arg5[] : tensor<i64>
  %9 = arith.index_cast %8 : i64 to index
  %10 = reblock.space_to_batch %3 block [2, %5, 1] low [0, 0, %7] high [%9, 0, 1] : tensor<?x?x?x?xi64> -> tensor<2x?x?x?xi64>
  %11 = "tf.Relu"(%10) {} : (tensor<2x?x?x?xi64>) -> tensor<?x2x?x507xi64>
  return %11 : tensor<?x2x?x507xi64>
}
