// RUN: reblock-opt %s | FileCheck %s
// RUN: reblock-run %s | FileCheck %s --check-prefix=RESULT

// TensorFlow and JAX print a byte for each element, and MLIR 22 a bit.
// CHECK-COUNT-2: dense<{{\[}}[true, false, false, true, true], [false, false, false, true, false]]> : tensor<2x5xi1>
// CHECK: dense<[1, 0]> : tensor<2xi8>
// RESULT{LITERAL}: [[ True False False True True]
// RESULT-NEXT:      [False False False True False]]
func.func @main() -> (tensor<2x5xi1>, tensor<2x5xi1>, tensor<2xi8>) {
  %bytes = "tf.Const"() <{value = dense<"0x01000001010000000100"> : tensor<2x5xi1>}> : () -> tensor<2x5xi1>
  %bits = "tf.Const"() <{value = dense<"0x1901"> : tensor<2x5xi1>}> : () -> tensor<2x5xi1>
  %integers = "tf.Const"() <{value = dense<"0x0100"> : tensor<2xi8>}> : () -> tensor<2xi8>
  return %bytes, %bits, %integers : tensor<2x5xi1>, tensor<2x5xi1>, tensor<2xi8>
}
