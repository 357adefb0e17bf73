// A size that is 0 only at run time. The bools are true and false, so the slices are empty.
// RUN: reblock-run %s --explain | FileCheck %s --check-prefixes=PLAN,CHECK
// RUN: reblock-run %s --backend=gpu-emulator | FileCheck %s

// PLAN: fallback,
func.func @main(%x: tensor<2x4xi32>, %bools: tensor<2xi1>) -> (tensor<?x2xi32>, tensor<*xi32>, tensor<3xi32>, tensor<2xi32>) {
  %c1 = arith.constant 1 : index
  %false = tensor.extract %bools[%c1] : tensor<2xi1>
  %zero = arith.index_castui %false : i1 to index
  %empty = tensor.extract_slice %x[0, 0] [%zero, 4] [1, 1] : tensor<2x4xi32> to tensor<?x4xi32>
  %seven = arith.constant 7 : i32

  // CHECK: {{\[\[}}7 7]]
  %blocks = reblock.space_to_batch %empty block [2] low [0] high [0] : tensor<?x4xi32> -> tensor<?x2xi32>
  %0 = reblock.pad %blocks low [0, 0] high [1, 0] value %seven : i32 : tensor<?x2xi32> -> tensor<?x2xi32>

  // CHECK-NEXT: [7 7 7]
  %permutation = arith.constant dense<[1, 0]> : tensor<2xi32>
  %transposed = "tf.Transpose"(%empty, %permutation) : (tensor<?x4xi32>, tensor<2xi32>) -> tensor<4x?xi32>
  %flat = tensor.collapse_shape %transposed [[0, 1]] : tensor<4x?xi32> into tensor<?xi32>
  %padded = reblock.pad %flat low [0] high [3] value %seven : i32 : tensor<?xi32> -> tensor<?xi32>
  %1 = tensor.cast %padded : tensor<?xi32> to tensor<*xi32>

  // TensorFlow leaves sizes of 0 out of the quotient that replaces a -1.
  // CHECK-NEXT: [0 2 2]
  %sizes = arith.constant dense<[0, -1, 2]> : tensor<3xi32>
  %reshaped = "tf.Reshape"(%empty, %sizes) : (tensor<?x4xi32>, tensor<3xi32>) -> tensor<?x?x?xi32>
  %2 = "tf.Shape"(%reshaped) : (tensor<?x?x?xi32>) -> tensor<3xi32>

  // From [0, 0] to [0, -1], both products are empty.
  // CHECK-NEXT: [0 1]
  %twice = tensor.extract_slice %x[0, 0] [%zero, %zero] [1, 1] : tensor<2x4xi32> to tensor<?x?xi32>
  %rows = arith.index_cast %zero : index to i32
  %rest = arith.constant -1 : i32
  %shape = tensor.from_elements %rows, %rest : tensor<2xi32>
  %again = "tf.Reshape"(%twice, %shape) : (tensor<?x?xi32>, tensor<2xi32>) -> tensor<?x?xi32>
  %3 = "tf.Shape"(%again) : (tensor<?x?xi32>) -> tensor<2xi32>
  return %0, %1, %2, %3 : tensor<?x2xi32>, tensor<*xi32>, tensor<3xi32>, tensor<2xi32>
}
