// Each result was worked out by hand from the framework's definition.
// RUN: reblock-run %s | FileCheck %s --strict-whitespace
// RUN: reblock-opt %s --reblock-import --convert-reblock-to-linalg | reblock-run | FileCheck %s
// RUN: reblock-run %s --backend=gpu-emulator | FileCheck %s

!q = !quant.uniform<u8:f32, 0.5:200>
!axis = !quant.uniform<i8:f32:0, {0.5:-7, 0.25:9}>

func.func @main(%row: tensor<1x1x1x4x1xi32>, %planes: tensor<1x8x1x1xi32>, %bytes: tensor<1x3x!q>,
                %rows: tensor<2x2x!axis>, %image: tensor<1x2x3x1xf32>)
    -> (tensor<*xi32>, tensor<*xi32>, tensor<*xi32>, tensor<*x!q>, tensor<2x3x!axis>, tensor<*xf32>, tensor<*xf32>) {
  // ExtractVolumePatches skips half of the gap.
  // CHECK: {{^}}{{\[+}}2{{\]+}}
  %0 = "tf.ExtractVolumePatches"(%row) {ksizes = [1, 1, 1, 1, 1], strides = [1, 1, 1, 4, 1], padding = "SAME"} : (tensor<1x1x1x4x1xi32>) -> tensor<*xi32>

  // CHECK-NEXT: [1 2]
  // CHECK-NEXT: [3 4]
  // CHECK: [5 6]
  // CHECK-NEXT: [7 8]
  %1 = "onnx.DepthToSpace"(%planes) {blocksize = 2 : si64, mode = "CRD"} : (tensor<1x8x1x1xi32>) -> tensor<*xi32>

  // A negative amount crops, before the mirror.
  // CHECK-NEXT: [2 3 4 3 2]
  %flat = tensor.collapse_shape %row [[0, 1, 2, 3, 4]] : tensor<1x1x1x4x1xi32> into tensor<4xi32>
  %pads = "onnx.Constant"() {value = dense<[-1, 2]> : tensor<2xi64>} : () -> tensor<2xi64>
  %none = "onnx.NoValue"() {value} : () -> none
  %2 = "onnx.Pad"(%flat, %pads, %none, %none) {mode = "reflect"} : (tensor<4xi32>, tensor<2xi64>, none, none) -> tensor<*xi32>

  // Quantized tensors pad with their zero points.
  // CHECK-NEXT: [200   2]
  // CHECK-NEXT: [  1   3]
  %block = "tfl.pseudo_const"() {value = dense<2> : tensor<1xi32>} : () -> tensor<1xi32>
  %before = "tfl.pseudo_const"() {value = dense<[[1, 0]]> : tensor<1x2xi32>} : () -> tensor<1x2xi32>
  %3 = "tfl.space_to_batch_nd"(%bytes, %block, %before) : (tensor<1x3x!q>, tensor<1xi32>, tensor<1x2xi32>) -> tensor<*x!q>
  // CHECK-NEXT: [ 1  2 -7]
  // CHECK-NEXT: [ 3  4  9]
  %4 = reblock.pad %rows low [0, 0] high [0, 1] : tensor<2x2x!axis> -> tensor<2x3x!axis>

  // An average does not count the padding.
  // CHECK-NEXT: [3. ]
  // CHECK-NEXT: [4. ]
  // CHECK-NEXT: [4.5]
  // CHECK: [4.5]
  // CHECK-NEXT: [5.5]
  // CHECK-NEXT: [6. ]
  %5 = "tf.AvgPool"(%image) {ksize = [1, 2, 2, 1], strides = [1, 1, 1, 1], padding = "SAME"} : (tensor<1x2x3x1xf32>) -> tensor<*xf32>

  // 1 - 2*2 + 6, 2 - 2*3 + 6, and so on, under ReLU.
  // CHECK-NEXT: [3.]
  // CHECK-NEXT: [2.]
  // CHECK: [0.]
  // CHECK-NEXT: [0.]
  %filter = "tfl.pseudo_const"() {value = dense<[[[[1.0], [-2.0]]]]> : tensor<1x1x2x1xf32>} : () -> tensor<1x1x2x1xf32>
  %bias = "tfl.pseudo_const"() {value = dense<6.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %6 = "tfl.conv_2d"(%image, %filter, %bias) {fused_activation_function = "RELU", padding = "VALID", stride_h = 1 : i32, stride_w = 1 : i32} : (tensor<1x2x3x1xf32>, tensor<1x1x2x1xf32>, tensor<1xf32>) -> tensor<*xf32>
  return %0, %1, %2, %3, %4, %5, %6 : tensor<*xi32>, tensor<*xi32>, tensor<*xi32>, tensor<*x!q>, tensor<2x3x!axis>, tensor<*xf32>, tensor<*xf32>
}
