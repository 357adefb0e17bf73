// RUN: reblock-opt %s --reblock-import | FileCheck %s

// The paddings tell the rank, and the op the sizes.
// CHECK-LABEL: @inference
// CHECK: reblock.pad {{.*}} low [1, 0] high [2, 3] mode reflect : tensor<?x?xf32> -> tensor<?x?xf32>
// CHECK: reblock.space_to_batch %arg1 block [2, 2] low [0, 1] high [0, 0] : tensor<3x?x5x7xf32> -> tensor<12x?x3x7xf32>
func.func @inference(%x: tensor<*xf32>, %z: tensor<3x?x5x7xf32>) -> (tensor<*xf32>, tensor<*xf32>) {
  %p = "tf.Const"() <{value = dense<[[1, 2], [0, 3]]> : tensor<2x2xi32>}> : () -> tensor<2x2xi32>
  %0 = "tf.MirrorPad"(%x, %p) <{mode = "REFLECT"}> : (tensor<*xf32>, tensor<2x2xi32>) -> tensor<*xf32>
  %q = arith.constant dense<[[0, 0], [1, 0]]> : tensor<2x2xi64>
  %1 = "tf.SpaceToBatch"(%z, %q) {block_size = 2} : (tensor<3x?x5x7xf32>, tensor<2x2xi64>) -> tensor<*xf32>
  return %0, %1 : tensor<*xf32>, tensor<*xf32>
}

// CHECK-LABEL: @shape_arithmetic
// CHECK-NOT: tensor<{{.*}}i32>
// CHECK: %[[REST:.*]] = arith.remui
// CHECK-NOT: tensor<{{.*}}i32>
// CHECK: reblock.pad %arg0 low [0] high [%[[REST]]]
func.func @shape_arithmetic(%x: tensor<?xf32>) -> tensor<?xf32> {
  %zero = "tf.Const"() {value = dense<0> : tensor<1xi32>} : () -> tensor<1xi32>
  %four = "tf.Const"() {value = dense<4> : tensor<i32>} : () -> tensor<i32>
  %shape = "tf.Shape"(%x) : (tensor<?xf32>) -> tensor<1xi32>
  %rest = "tf.FloorMod"(%shape, %four) : (tensor<1xi32>, tensor<i32>) -> tensor<1xi32>
  %p = "tf.Pack"(%zero, %rest) {axis = 1} : (tensor<1xi32>, tensor<1xi32>) -> tensor<1x2xi32>
  %y = "tf.Pad"(%x, %p) : (tensor<?xf32>, tensor<1x2xi32>) -> tensor<?xf32>
  return %y : tensor<?xf32>
}

// TensorFlow prints rank 4 here, and computes rank 5.
// CHECK-LABEL: @wrong_rank
// CHECK-SAME: -> tensor<?x?x?x?x8xf32>
func.func @wrong_rank(%x: tensor<?x?x?x?x1xf32>) -> tensor<?x?x?x8xf32> {
  %0 = "tf.ExtractVolumePatches"(%x) {ksizes = [1, 2, 2, 2, 1], strides = [1, 1, 1, 1, 1], padding = "SAME"} : (tensor<?x?x?x?x1xf32>) -> tensor<?x?x?x8xf32>
  %1 = "tf.Identity"(%0) : (tensor<?x?x?x8xf32>) -> tensor<?x?x?x8xf32>
  return %1 : tensor<?x?x?x8xf32>
}

// CHECK-LABEL: @others_stay
// CHECK: "tf.Tanh"(%arg0) {mine}
// CHECK: "tf.Pad"
func.func @others_stay(%x: tensor<*xf32>, %p: tensor<*xi32>) -> tensor<*xf32> {
  %0 = "tf.Tanh"(%x) {mine} : (tensor<*xf32>) -> tensor<*xf32>
  %1 = "tf.Pad"(%0, %p) : (tensor<*xf32>, tensor<*xi32>) -> tensor<*xf32>
  return %1 : tensor<*xf32>
}
