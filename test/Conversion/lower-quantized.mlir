// RUN: reblock-opt %s --reblock-lower-quantized=mark-signed | FileCheck %s

!signed = !quant.uniform<i8:f32, 0.5:-3>
!unsigned = !quant.uniform<u8:f32, 0.5:200>

// CHECK-LABEL: func.func @zero_point(%arg0: tensor<2xi8> {reblock.signed}) -> tensor<4xi8>
// CHECK: %[[FILL:.*]] = arith.constant -3 : i8
// CHECK: reblock.pad %arg0 low [1] high [1] value %[[FILL]] : i8
func.func @zero_point(%x: tensor<2x!signed>) -> tensor<4x!signed> {
  %y = reblock.pad %x low [1] high [1] : tensor<2x!signed> -> tensor<4x!signed>
  return %y : tensor<4x!signed>
}

// CHECK-LABEL: func.func @no_fill
// CHECK-NOT: reblock.signed
// CHECK: reblock.pad %arg0 low [1] high [1] mode edge :
func.func @no_fill(%x: tensor<2x!unsigned>) -> tensor<4x!unsigned> {
  %y = reblock.pad %x low [1] high [1] mode edge : tensor<2x!unsigned> -> tensor<4x!unsigned>
  return %y : tensor<4x!unsigned>
}

// CHECK-LABEL: func.func @other_op
// CHECK: %[[QUANTIZED:.*]] = quant.scast %arg0 : tensor<2xi8> to tensor<2x!quant
// CHECK: quant.dcast %[[QUANTIZED]]
func.func @other_op(%x: tensor<2x!signed>) -> tensor<2xf32> {
  %y = quant.dcast %x : tensor<2x!signed> to tensor<2xf32>
  return %y : tensor<2xf32>
}
