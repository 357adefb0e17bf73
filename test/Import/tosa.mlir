// RUN: reblock-opt %s --reblock-import | FileCheck %s --implicit-check-not=tosa.
// RUN: reblock-run %s | FileCheck %s --check-prefix=VALUES

// The movement ops keep their index maps, and upstream lowers the rest.
// CHECK: reblock.pad %arg0 low [0, 1] high [0, 0]
// CHECK: tensor.extract_slice {{.*}} [1, -1]
// CHECK: tensor.concat dim(0)
// CHECK: linalg.reduce
// The rows are 9 1 2, 9 3 4, 2 1 9 and 4 3 9.
// VALUES{LITERAL}: [[24.  8. 24.]]
func.func @main(%x: tensor<2x2xf32>) -> tensor<1x3xf32> {
  %amounts = tosa.const_shape {values = dense<[0, 0, 1, 0]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %fill = "tosa.const"() {values = dense<9.0> : tensor<1xf32>} : () -> tensor<1xf32>
  %0 = "tosa.pad"(%x, %amounts, %fill) : (tensor<2x2xf32>, !tosa.shape<4>, tensor<1xf32>) -> tensor<2x3xf32>
  %1 = "tosa.reverse"(%0) {axis = 1 : i32} : (tensor<2x3xf32>) -> tensor<2x3xf32>
  %2 = "tosa.concat"(%0, %1) {axis = 0 : i32} : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<4x3xf32>
  %3 = tosa.reduce_sum %2 {axis = 0 : i32} : (tensor<4x3xf32>) -> tensor<1x3xf32>
  return %3 : tensor<1x3xf32>
}
