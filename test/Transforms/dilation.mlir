// RUN: reblock-opt %s --reblock-import --reblock-optimize | FileCheck %s
// RUN: reblock-opt %s --reblock-import --reblock-optimize --remarks-filter=reblock 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: reblock-opt %s --reblock-import --reblock-expand-dilation | FileCheck %s --check-prefix=EXPAND

// The remainder that fills the last block cancels against the crop.
// CHECK-LABEL: @dynamic_width
// CHECK-NOT: {{div|rem}}
// CHECK: reblock.pad %arg0 low [0, 0, 3, 0] high [0, 0, 3, 0]
// CHECK-NOT: {{div|rem}}
// CHECK: linalg.conv_2d_nhwc_hwcf {dilations = dense<[1, 3]>
// CHECK-NEXT: return
func.func @dynamic_width(%x: tensor<?x1x?x2xf32>, %w: tensor<1x3x2x2xf32>) -> tensor<?x1x?x2xf32> {
  %two = arith.constant 2 : index
  %three = arith.constant 3 : index
  %width = tensor.dim %x, %two : tensor<?x1x?x2xf32>
  %over = arith.remui %width, %three : index
  %lack = arith.subi %three, %over : index
  %spare = arith.remui %lack, %three : index
  %high = arith.addi %spare, %three : index
  %0 = reblock.space_to_batch %x block [1, 3] low [0, 3] high [0, %high] : tensor<?x1x?x2xf32> -> tensor<?x1x?x2xf32>
  %1 = "tf.Conv2D"(%0, %w) {strides = [1, 1, 1, 1], padding = "VALID"} : (tensor<?x1x?x2xf32>, tensor<1x3x2x2xf32>) -> tensor<?x1x?x2xf32>
  %2 = reblock.batch_to_space %1 block [1, 3] low [0, 0] high [0, %spare] : tensor<?x1x?x2xf32> -> tensor<?x1x?x2xf32>
  return %2 : tensor<?x1x?x2xf32>
}

// CHECK-LABEL: @quantized
// CHECK: reblock.pad %arg0 low [0, 2, 2, 0] high [0, 2, 2, 0] value %arg2
// CHECK: linalg.conv_2d_nhwc_hwcf_q {dilations = dense<2>
// CHECK-NEXT: return
func.func @quantized(%x: tensor<1x4x4x1xi8>, %w: tensor<3x3x1x1xi8>, %fill: i8, %zero: i32) -> tensor<1x4x4x1xi32> {
  %0 = reblock.space_to_batch %x block [2, 2] low [2, 2] high [2, 2] value %fill : i8 : tensor<1x4x4x1xi8> -> tensor<4x4x4x1xi8>
  %init = arith.constant dense<0> : tensor<4x2x2x1xi32>
  %1 = linalg.conv_2d_nhwc_hwcf_q ins(%0, %w, %zero, %zero : tensor<4x4x4x1xi8>, tensor<3x3x1x1xi8>, i32, i32) outs(%init : tensor<4x2x2x1xi32>) -> tensor<4x2x2x1xi32>
  %2 = reblock.batch_to_space %1 block [2, 2] low [0, 0] high [0, 0] : tensor<4x2x2x1xi32> -> tensor<1x4x4x1xi32>
  return %2 : tensor<1x4x4x1xi32>
}

// CHECK-LABEL: @strided
// CHECK: reblock.batch_to_space
// REMARK: remark: [Missed] FoldDilation {{.*}} has a stride other than 1
func.func @strided(%x: tensor<1x8x8x1xf32>, %w: tensor<2x2x1x1xf32>) -> tensor<1x4x4x1xf32> {
  %0 = reblock.space_to_batch %x block [2, 2] low [0, 0] high [0, 0] : tensor<1x8x8x1xf32> -> tensor<4x4x4x1xf32>
  %1 = "tf.Conv2D"(%0, %w) {strides = [1, 2, 2, 1], padding = "VALID"} : (tensor<4x4x4x1xf32>, tensor<2x2x1x1xf32>) -> tensor<4x2x2x1xf32>
  %2 = reblock.batch_to_space %1 block [2, 2] low [0, 0] high [0, 0] : tensor<4x2x2x1xf32> -> tensor<1x4x4x1xf32>
  return %2 : tensor<1x4x4x1xf32>
}

// Five positions do not fill three blocks, so the sixth is reset between layers.
// EXPAND-LABEL: @two_layers
// EXPAND: reblock.space_to_batch %arg0 block [1, 2] low [0, 2] high [0, 3]
// EXPAND-NOT: reblock.{{.*}}batch
// EXPAND: dilations = dense<1>
// EXPAND-NOT: reblock.{{.*}}batch
// EXPAND: arith.select
// EXPAND-NOT: reblock.{{.*}}batch
// EXPAND: dilations = dense<1>
// EXPAND-NEXT: reblock.batch_to_space {{.*}} low [0, 0] high [0, 1]
func.func @two_layers(%x: tensor<1x1x5x1xf32>, %w: tensor<1x3x1x1xf32>) -> tensor<1x1x5x1xf32> {
  %0 = "tf.Conv2D"(%x, %w) {strides = [1, 1, 1, 1], dilations = [1, 1, 2, 1], padding = "SAME"} : (tensor<1x1x5x1xf32>, tensor<1x3x1x1xf32>) -> tensor<1x1x5x1xf32>
  %1 = "tf.Conv2D"(%0, %w) {strides = [1, 1, 1, 1], dilations = [1, 1, 2, 1], padding = "SAME"} : (tensor<1x1x5x1xf32>, tensor<1x3x1x1xf32>) -> tensor<1x1x5x1xf32>
  return %1 : tensor<1x1x5x1xf32>
}
