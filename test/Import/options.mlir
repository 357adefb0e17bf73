// RUN: reblock-opt %s --reblock-import | FileCheck %s --check-prefixes=CHECK,ASSERT
// RUN: reblock-opt %s --reblock-import=check-numbers | reblock-opt | FileCheck %s --check-prefixes=CHECK,NUMBERS
// RUN: reblock-opt %s --reblock-import=check-numbers --convert-reblock-to-linalg | FileCheck %s --check-prefix=ASSERT
// RUN: reblock-opt %s --reblock-import=only=onnx.Transpose | FileCheck %s --check-prefix=ONLY

// RUN: %python -c "import numpy; numpy.save('%t.3.npy', numpy.ones(3, 'f4')); numpy.save('%t.4.npy', numpy.ones(4, 'f4'))"
// RUN: not reblock-run %s --entry=broadcast --input=%t.3.npy --input=%t.4.npy 2>&1 | FileCheck %s --check-prefix=ERROR

// ASSERT: cf.assert {{.*}}expected sizes <dynamic> and <dynamic> of dimension 0
// NUMBERS: reblock_check.require {{.*}}expected sizes {} and {} of dimension 0{{.*}}(%{{.*}}, %{{.*}})
// ERROR: 'tf.AddV2' op expected sizes 3 and 4 of dimension 0 to be equal
// ONLY: "tf.AddV2"
func.func @broadcast(%x: tensor<?xf32>, %z: tensor<?xf32>) -> tensor<?xf32> {
  %y = "tf.AddV2"(%x, %z) : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %y : tensor<?xf32>
}

// CHECK: linalg.transpose {{.*}} permutation = [1, 2, 0]
// CHECK: linalg.transpose {{.*}} permutation = [0, 2, 1]
// CHECK: linalg.transpose {{.*}} permutation = [2, 1, 0]
// ONLY-COUNT-3: linalg.transpose
func.func @lists(%x: tensor<2x3x4xf32>) -> tensor<*xf32> {
  %0 = "onnx.Transpose"(%x) {perm = array<i64: 1, 2, 0>} : (tensor<2x3x4xf32>) -> tensor<*xf32>
  %1 = "onnx.Transpose"(%0) {perm = array<i32: 0, 2, 1>} : (tensor<*xf32>) -> tensor<*xf32>
  %2 = "onnx.Transpose"(%1) : (tensor<*xf32>) -> tensor<*xf32>
  return %2 : tensor<*xf32>
}
