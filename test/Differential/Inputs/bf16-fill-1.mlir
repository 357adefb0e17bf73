// Subnormals and NaNs keep their bits beside a bf16 fill value.
func.func @main(%arg0: tensor<1x?x?x?xbf16>, %arg1: tensor<bf16>) -> (tensor<?x?x?x?xbf16>) {
  %0 = tensor.extract %arg1[] : tensor<bf16>
  %1 = reblock.extract_patches %arg0 window [3, 5] strides [4, 2] dilations [3, 1] same value %0 : bf16 : tensor<1x?x?x?xbf16> -> tensor<?x?x?x?xbf16>
  return %1 : tensor<?x?x?x?xbf16>
}
