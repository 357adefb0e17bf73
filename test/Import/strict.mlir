// RUN: reblock-opt %s --reblock-import=strict --split-input-file --verify-diagnostics

func.func @variable() {
  // expected-error @below {{cannot be compiled: the model has variables; freeze it}}
  %handle = "tf.VarHandleOp"() : () -> tensor<!tf_type.resource>
  return
}

// -----

func.func @unknown_op(%x: tensor<2xf32>) -> tensor<2xf32> {
  // expected-error @below {{cannot be compiled: reblock does not know this op}}
  %y = "onnx.Hardmax"(%x) : (tensor<2xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}

// -----

func.func @unsupported_form(%x: tensor<2x3xf32>, %order: tensor<2xi32>) -> tensor<?x?xf32> {
  // expected-error @below {{cannot be compiled: perm must be a constant}}
  %y = "tfl.transpose"(%x, %order) : (tensor<2x3xf32>, tensor<2xi32>) -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// -----

func.func @unknown_op_with_region(%x: tensor<2xf32>) -> tensor<2xf32> {
  // expected-error-re @below {{lower it to tensor and linalg ops first{{$}}}}
  %y = "stablehlo.sort"(%x) ({
  ^bb0(%is_less: tensor<i1>):
    "stablehlo.return"(%is_less) : (tensor<i1>) -> ()
  }) : (tensor<2xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}
