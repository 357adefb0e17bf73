// RUN: reblock-opt %s --reblock-import --reblock-optimize=sink-transposes | FileCheck %s

// Each result has two users, so no chain joins the transposes.
// CHECK-LABEL: @shared_value
// CHECK-NOT: linalg.transpose
// CHECK: tensor.concat dim(3)
// CHECK-NOT: linalg.transpose
// CHECK: return
func.func @shared_value(%x: tensor<?x4x5x6xf32>, %bias: tensor<6x1x1xf32>) -> (tensor<?x4x5x12xf32>, tensor<?x6xf32>) {
  %planes = "onnx.Transpose"(%x) {perm = [0, 3, 1, 2]} : (tensor<?x4x5x6xf32>) -> tensor<?x6x4x5xf32>
  %sum = "onnx.Add"(%planes, %bias) : (tensor<?x6x4x5xf32>, tensor<6x1x1xf32>) -> tensor<?x6x4x5xf32>
  %active = "onnx.Relu"(%sum) : (tensor<?x6x4x5xf32>) -> tensor<?x6x4x5xf32>
  %both = "onnx.Concat"(%active, %sum) {axis = 1} : (tensor<?x6x4x5xf32>, tensor<?x6x4x5xf32>) -> tensor<?x12x4x5xf32>
  %y = "onnx.Transpose"(%both) {perm = [0, 2, 3, 1]} : (tensor<?x12x4x5xf32>) -> tensor<?x4x5x12xf32>
  %totals = "onnx.ReduceSum"(%active) {axes = [2, 3], keepdims = 0} : (tensor<?x6x4x5xf32>) -> tensor<?x6xf32>
  return %y, %totals : tensor<?x4x5x12xf32>, tensor<?x6xf32>
}

// CHECK-LABEL: @different_layouts
// CHECK: linalg.transpose
// CHECK: linalg.generic
// CHECK-NOT: linalg.transpose
func.func @different_layouts(%x: tensor<4x5xf32>, %z: tensor<5x4xf32>) -> tensor<5x4xf32> {
  %transposed = "onnx.Transpose"(%x) : (tensor<4x5xf32>) -> tensor<5x4xf32>
  %y = "onnx.Add"(%transposed, %z) : (tensor<5x4xf32>, tensor<5x4xf32>) -> tensor<5x4xf32>
  return %y : tensor<5x4xf32>
}
