// Dynamic loops whose extents have a constant product stay loops.
func.func @main(%arg0: tensor<1x?x?x1xcomplex<f64>>, %arg1: tensor<i64>) -> (tensor<?x?x?x?xcomplex<f64>>) {
  %0 = tensor.extract %arg1[] : tensor<i64>
  %1 = arith.index_cast %0 : i64 to index
  %2 = reblock.depth_to_space %arg0 block [1, %1] layout channels_last order crd : tensor<1x?x?x1xcomplex<f64>> -> tensor<?x?x?x?xcomplex<f64>>
  return %2 : tensor<?x?x?x?xcomplex<f64>>
}
