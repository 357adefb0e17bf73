// RUN: reblock-opt %s --reblock-rewrite | FileCheck %s
// RUN: reblock-opt %s --reblock-rewrite=without=tf.DepthToSpace | FileCheck %s --check-prefix=WITHOUT
// RUN: not reblock-opt %s --reblock-rewrite=without=tf.Relu 2>&1 | FileCheck %s --check-prefix=ERROR
// RUN: reblock-opt %s --reblock-rewrite --remarks-filter=reblock 2>&1 | FileCheck %s --check-prefix=REMARK

// ERROR: 'tf.Relu' op is excluded, and cannot be replaced
// REMARK: FoldDilation{{.*}}1 tf.Conv2D instead of 1 tf.SpaceToBatchND

// CHECK-LABEL: @dilation
// CHECK-NEXT: "tf.Conv2D"(%arg0, %arg1) {dilations = [1, 2, 2, 1], note = "kept", padding = "SAME"
// CHECK-NEXT: return
func.func @dilation(%x: tensor<1x8x8x1xf32>, %w: tensor<3x3x1x1xf32>) -> tensor<1x8x8x1xf32> {
  %block = "tf.Const"() {value = dense<2> : tensor<2xi32>} : () -> tensor<2xi32>
  %pads = "tf.Const"() {value = dense<2> : tensor<2x2xi32>} : () -> tensor<2x2xi32>
  %crops = "tf.Const"() {value = dense<0> : tensor<2x2xi32>} : () -> tensor<2x2xi32>
  %a = "tf.SpaceToBatchND"(%x, %block, %pads) : (tensor<1x8x8x1xf32>, tensor<2xi32>, tensor<2x2xi32>) -> tensor<4x6x6x1xf32>
  %b = "tf.Conv2D"(%a, %w) {note = "kept", padding = "VALID", strides = [1, 1, 1, 1]}
      : (tensor<4x6x6x1xf32>, tensor<3x3x1x1xf32>) -> tensor<4x4x4x1xf32>
  %c = "tf.BatchToSpaceND"(%b, %block, %crops) : (tensor<4x4x4x1xf32>, tensor<2xi32>, tensor<2x2xi32>) -> tensor<1x8x8x1xf32>
  return %c : tensor<1x8x8x1xf32>
}

// CHECK-LABEL: @transposes_meet
// CHECK-NEXT: "tf.Relu"(%arg0)
// CHECK-NEXT: return
func.func @transposes_meet(%x: tensor<?x3xf32>) -> tensor<?x3xf32> {
  %order = "tf.Const"() {value = dense<[1, 0]> : tensor<2xi32>} : () -> tensor<2xi32>
  %a = "tf.Transpose"(%x, %order) : (tensor<?x3xf32>, tensor<2xi32>) -> tensor<3x?xf32>
  %b = "tf.Relu"(%a) : (tensor<3x?xf32>) -> tensor<3x?xf32>
  %c = "tf.Transpose"(%b, %order) : (tensor<3x?xf32>, tensor<2xi32>) -> tensor<?x3xf32>
  return %c : tensor<?x3xf32>
}

// CHECK-LABEL: @unknown_op
// CHECK-NEXT: "onnx.Transpose"
// CHECK-NEXT: "onnx.Hardmax"
// CHECK-NEXT: "onnx.Transpose"
func.func @unknown_op(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %a = "onnx.Transpose"(%x) : (tensor<2x3xf32>) -> tensor<3x2xf32>
  %b = "onnx.Hardmax"(%a) : (tensor<3x2xf32>) -> tensor<3x2xf32>
  %c = "onnx.Transpose"(%b) : (tensor<3x2xf32>) -> tensor<2x3xf32>
  return %c : tensor<2x3xf32>
}

// CHECK-LABEL: @depth
// CHECK-NEXT: "tf.DepthToSpace"
// WITHOUT-LABEL: @depth
// WITHOUT-NOT: DepthToSpace
// WITHOUT: "tf.Transpose"
// WITHOUT-NOT: DepthToSpace
func.func @depth(%x: tensor<1x3x3x8xf32>) -> tensor<1x6x6x2xf32> {
  %y = "tf.DepthToSpace"(%x) {block_size = 2} : (tensor<1x3x3x8xf32>) -> tensor<1x6x6x2xf32>
  return %y : tensor<1x6x6x2xf32>
}
