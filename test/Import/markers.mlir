// RUN: reblock-opt %s --reblock-import | FileCheck %s --implicit-check-not=tf --implicit-check-not=onnx

// An op that only marks something is erased once it is unused.
// CHECK-LABEL: func.func @main
// CHECK: %[[STORAGE:.*]] = arith.constant dense<[3, -4]> : tensor<2xi8>
// CHECK: quant.scast %[[STORAGE]] : tensor<2xi8> to tensor<2x!quant.uniform<i8:f32, 5.000000e-01:1>>
// CHECK: reblock.pad %arg0 low [1] high [1] : tensor<2xf32> -> tensor<4xf32>
!q = !quant.uniform<i8:f32, 0.5:1>
func.func @main(%x: tensor<2xf32>) -> (tensor<2x!q>, tensor<4xf32>) {
  "tf.NoOp"() : () -> ()
  %weights = "tfl.pseudo_qconst"() {qtype = tensor<2x!q>, value = dense<[3, -4]> : tensor<2xi8>} : () -> tensor<2x!q>
  %none = "tfl.no_value"() {value} : () -> none
  %absent = "onnx.NoValue"() {value} : () -> none
  %pads = arith.constant dense<1> : tensor<2xi64>
  %y = "onnx.Pad"(%x, %pads, %absent, %absent) : (tensor<2xf32>, tensor<2xi64>, none, none) -> tensor<4xf32>
  return %weights, %y : tensor<2x!q>, tensor<4xf32>
}
"onnx.EntryPoint"() {func = @main} : () -> ()
