// RUN: reblock-opt %s --reblock-lower-kernels='all-ops threads=1' --reblock-merge-kernels | FileCheck %s

// CHECK-LABEL: func.func @two_equal_pads
// CHECK: call @[[FIRST:[a-z_0-9]+]](
// CHECK: call @[[FIRST]](
// CHECK-NOT: call @[[FIRST]](
// CHECK: call @[[SECOND:[a-z_0-9]+]](
// CHECK: func.func private @[[FIRST]](
// CHECK-NOT: func.func
// CHECK: func.func private @[[SECOND]](
// CHECK-NOT: func.func
func.func @two_equal_pads(%a: tensor<8xf32>, %b: tensor<8xf32>) -> (tensor<9xf32>, tensor<9xf32>, tensor<9xf32>) {
  %0 = reblock.pad %a low [1] high [0] : tensor<8xf32> -> tensor<9xf32>
  %1 = reblock.pad %b low [1] high [0] : tensor<8xf32> -> tensor<9xf32>
  %2 = reblock.pad %b low [0] high [1] : tensor<8xf32> -> tensor<9xf32>
  return %0, %1, %2 : tensor<9xf32>, tensor<9xf32>, tensor<9xf32>
}
