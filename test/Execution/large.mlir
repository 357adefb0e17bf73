// More than 2^32 elements, whose last ones only 64-bit indices reach.
// REQUIRES: large
// RUN: reblock-run %s | FileCheck %s

// CHECK: [1 2 3 ... 0 0 0]
// CHECK: [0 0 0 ... 1 2 3]
func.func @main(%x: tensor<2x3xi8>) -> (tensor<4294967400xi8>, tensor<65537x65540xi8>) {
  %row = tensor.extract_slice %x[0, 0] [1, 3] [1, 1] : tensor<2x3xi8> to tensor<1x3xi8>
  %flat = tensor.collapse_shape %row [[0, 1]] : tensor<1x3xi8> into tensor<3xi8>
  %0 = reblock.pad %flat low [0] high [4294967397] : tensor<3xi8> -> tensor<4294967400xi8>
  %1 = reblock.pad %row low [65536, 65537] high [0, 0] : tensor<1x3xi8> -> tensor<65537x65540xi8>
  return %0, %1 : tensor<4294967400xi8>, tensor<65537x65540xi8>
}
