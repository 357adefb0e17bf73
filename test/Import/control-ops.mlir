// RUN: reblock-run %s --entry=calls | FileCheck %s --check-prefix=CALLS
// RUN: reblock-run %s --entry=passing_assertion | FileCheck %s --check-prefix=PASSING
// RUN: not reblock-run %s --entry=failing_assertion 2>&1 | FileCheck %s --check-prefix=FAILING

// The callee's permutation must be a constant, which it is only after inlining.
// CALLS{LITERAL}: [[1 4]
// CALLS-NEXT:      [2 5]
// CALLS-NEXT:      [3 6]]
func.func @calls(%x: tensor<2x3xi32>) -> tensor<3x2xi32> {
  %order = "tf.Const"() <{value = dense<[1, 0]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %y = "tf.StatefulPartitionedCall"(%x, %order) <{f = @transpose}> : (tensor<2x3xi32>, tensor<2xi32>) -> tensor<3x2xi32>
  return %y : tensor<3x2xi32>
}

func.func private @transpose(%x: tensor<*xi32>, %order: tensor<2xi32>) -> tensor<*xi32> {
  %y = "tf.Transpose"(%x, %order) : (tensor<*xi32>, tensor<2xi32>) -> tensor<*xi32>
  return %y : tensor<*xi32>
}

func.func private @require_less(%x: tensor<i32>, %y: tensor<i32>) {
  %message = "tf.Const"() <{value = dense<"x is {} too large"> : tensor<!tf_type.string>}> : () -> tensor<!tf_type.string>
  %is_less = "tf.Less"(%x, %y) : (tensor<i32>, tensor<i32>) -> tensor<i1>
  "tf.Assert"(%is_less, %message, %x) : (tensor<i1>, tensor<!tf_type.string>, tensor<i32>) -> ()
  return
}

// PASSING: 1
func.func @passing_assertion(%x: tensor<i32>) -> tensor<i32> {
  %limit = "tf.Const"() <{value = dense<2> : tensor<i32>}> : () -> tensor<i32>
  "tf.PartitionedCall"(%x, %limit) <{f = @require_less}> : (tensor<i32>, tensor<i32>) -> ()
  return %x : tensor<i32>
}

// FAILING: 'tf.Assert' op failed: x is {} too large
func.func @failing_assertion(%x: tensor<i32>) -> tensor<i32> {
  "tf.PartitionedCall"(%x, %x) <{f = @require_less}> : (tensor<i32>, tensor<i32>) -> ()
  return %x : tensor<i32>
}
