// The inputs and cotangents count from 1.
// RUN: reblock-run %s --entry=joins | FileCheck %s
// RUN: reblock-run %s --entry=joins --backend=gpu-emulator | FileCheck %s
// RUN: reblock-opt %s --reblock-import --reblock-vjp | reblock-run --entry=joins_vjp | FileCheck %s --check-prefix=VJP

!row = tensor<2xf32>

// CHECK: [ 1. 2. -1. -2. 1. 2.]
// CHECK-NEXT: [ 1. -1.]
// CHECK-NEXT: [ 2. -2.]
// CHECK-NEXT: [0. 0. 1. 2.]
// The first result gives [1 - 3 + 5, 2 - 4 + 6], the second [1 - 2, 3 - 4] and the third [3, 4].
// VJP: [5. 7.]
func.func @joins(%x: !row) -> (tensor<6xf32>, tensor<2x2xf32>, tensor<4xf32>) {
  %axis = "tf.Const"() {value = dense<-1> : tensor<i32>} : () -> tensor<i32>
  %negated = "tf.Neg"(%x) : (!row) -> !row
  %0 = "tf.ConcatV2"(%x, %negated, %x, %axis) : (!row, !row, !row, tensor<i32>) -> tensor<6xf32>
  %1 = "tf.Pack"(%x, %negated) {axis = 1} : (!row, !row) -> tensor<2x2xf32>
  %2 = "tfl.concatenation"(%negated, %x) {axis = 0 : i32, fused_activation_function = "RELU"} : (!row, !row) -> tensor<4xf32>
  return %0, %1, %2 : tensor<6xf32>, tensor<2x2xf32>, tensor<4xf32>
}
