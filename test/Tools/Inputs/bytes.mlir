!quantized = tensor<2x!quant.uniform<i8:f32, 0.5>>
func.func @main(%x: tensor<2xi8>, %y: !quantized) -> (tensor<2xi8>, !quantized) {
  return %x, %y : tensor<2xi8>, !quantized
}
