// RUN: reblock-opt %s --reblock-inline-calls | FileCheck %s --implicit-check-not=@pad
// RUN: not reblock-opt %s --reblock-inline-calls=max-op-count=3 2>&1 | FileCheck %s --check-prefix=LIMIT
// RUN: reblock-run %s --entry=main | FileCheck %s --check-prefix=VALUE
// RUN: not reblock-run %s --entry=recursive 2>&1 | FileCheck %s --check-prefix=RECURSIVE

func.func private @pad(%x: tensor<2xi32>, %paddings: tensor<1x2xi32>) -> tensor<*xi32> {
  %y = "tf.Pad"(%x, %paddings) : (tensor<2xi32>, tensor<1x2xi32>) -> tensor<*xi32>
  return %y : tensor<*xi32>
}

func.func private @padTwice(%x: tensor<2xi32>) -> (tensor<*xi32>, tensor<*xi32>) {
  %low = "tf.Const"() {value = dense<[[1, 0]]> : tensor<1x2xi32>} : () -> tensor<1x2xi32>
  %high = "tf.Const"() {value = dense<[[0, 2]]> : tensor<1x2xi32>} : () -> tensor<1x2xi32>
  %0 = call @pad(%x, %low) : (tensor<2xi32>, tensor<1x2xi32>) -> tensor<*xi32>
  %1 = call @pad(%x, %high) : (tensor<2xi32>, tensor<1x2xi32>) -> tensor<*xi32>
  return %0, %1 : tensor<*xi32>, tensor<*xi32>
}

// CHECK-LABEL: @main
// CHECK-COUNT-2: "tf.Pad"(%arg0,
// LIMIT: error: 'func.func' op expected its calls to expand to at most 3 ops, but got 12
// VALUE: [0 1 2]
// VALUE-NEXT: [1 2 0 0]
func.func @main(%x: tensor<2xi32>) -> (tensor<*xi32>, tensor<*xi32>) {
  %y:2 = call @padTwice(%x) : (tensor<2xi32>) -> (tensor<*xi32>, tensor<*xi32>)
  return %y#0, %y#1 : tensor<*xi32>, tensor<*xi32>
}

// CHECK-LABEL: func.func @recursive
// CHECK: call @recursive
// RECURSIVE: error: 'func.call' op cannot be compiled: its callee must be in the module, have one block, and not be recursive
func.func @recursive(%x: tensor<2xi32>) -> tensor<2xi32> {
  %y = call @recursive(%x) : (tensor<2xi32>) -> tensor<2xi32>
  return %y : tensor<2xi32>
}
