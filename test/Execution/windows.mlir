// The inputs are 1, 2, 3 and so on. The results were worked out by hand.
// RUN: reblock-run %s --entry=channels_first | FileCheck %s
// RUN: reblock-run %s --entry=channels_first --backend=gpu-emulator | FileCheck %s
// RUN: reblock-compile %s --entry=layer --explain -o %t.so | FileCheck %s --check-prefix=PLAN

// The stride is along the dimension that vectors take.
func.func @channels_first(%x: tensor<1x1x8xi32>, %w: tensor<1x1x2xi32>, %start: tensor<1x1x4xi32>)
    -> (tensor<1x1x4xi32>, tensor<1x1x4xi32>, tensor<1x1x4xi32>) {
  // CHECK: [ 5 11 17 23]
  %zero = arith.constant 0 : i32
  %zeros = linalg.fill ins(%zero : i32) outs(%start : tensor<1x1x4xi32>) -> tensor<1x1x4xi32>
  %0 = linalg.conv_1d_ncw_fcw {strides = dense<2> : tensor<1xi64>}
      ins(%x, %w : tensor<1x1x8xi32>, tensor<1x1x2xi32>) outs(%zeros : tensor<1x1x4xi32>) -> tensor<1x1x4xi32>
  // CHECK-NEXT: [ 6 13 20 27]
  %1 = linalg.conv_1d_ncw_fcw {strides = dense<2> : tensor<1xi64>}
      ins(%x, %w : tensor<1x1x8xi32>, tensor<1x1x2xi32>) outs(%start : tensor<1x1x4xi32>) -> tensor<1x1x4xi32>
  // CHECK-NEXT: [ 4 9 14 19]
  %pair = tensor.empty() : tensor<2xi32>
  %2 = linalg.pooling_ncw_sum {strides = dense<2> : tensor<1xi64>}
      ins(%x, %pair : tensor<1x1x8xi32>, tensor<2xi32>) outs(%start : tensor<1x1x4xi32>) -> tensor<1x1x4xi32>
  return %0, %1, %2 : tensor<1x1x4xi32>, tensor<1x1x4xi32>, tensor<1x1x4xi32>
}

// A depthwise layer is one pass, with its padding and its activation.
// PLAN: kernel 0
// PLAN: = maximumf(sum[{{.*}}](mulf((in0{{.*}} else 0.0
// PLAN-NOT: kernel 1
func.func @layer(%x: tensor<1x32x32x16xf32>, %w: tensor<3x3x16x1xf32>) -> tensor<1x32x32x16xf32> {
  %0 = "tf.DepthwiseConv2dNative"(%x, %w) {strides = [1, 1, 1, 1], dilations = [1, 2, 2, 1], padding = "SAME"}
      : (tensor<1x32x32x16xf32>, tensor<3x3x16x1xf32>) -> tensor<1x32x32x16xf32>
  %1 = "tf.Relu"(%0) : (tensor<1x32x32x16xf32>) -> tensor<1x32x32x16xf32>
  return %1 : tensor<1x32x32x16xf32>
}
