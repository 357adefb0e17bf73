// The inputs and cotangents count from 1. The gradients were worked out by hand.
// RUN: reblock-opt %s --reblock-import --reblock-vjp -o %t.mlir
// RUN: reblock-run %t.mlir --entry=scalar_vjp | FileCheck %s --check-prefix=SCALAR
// RUN: reblock-run %t.mlir --entry=nan_vjp | FileCheck %s --check-prefix=NAN
// RUN: reblock-run %t.mlir --entry=select_vjp | FileCheck %s --check-prefix=SELECT
// RUN: reblock-run %t.mlir --entry=choice_vjp | FileCheck %s --check-prefix=CHOICE
// RUN: reblock-run %t.mlir --entry=relu_vjp | FileCheck %s --check-prefix=RELU
// RUN: reblock-run %t.mlir --entry=broadcast_vjp | FileCheck %s --check-prefix=BROADCAST
// RUN: reblock-run %t.mlir --entry=row_vjp | FileCheck %s --check-prefix=ROW
// RUN: reblock-run %t.mlir --entry=empty_vjp | FileCheck %s --check-prefix=EMPTY

!t = tensor<3xf32>

// Each element of the result is x[1] squared.
// SCALAR: [ 0. 24. 0.]
func.func @scalar(%x: !t) -> !t {
  %c1 = arith.constant 1 : index
  %element = tensor.extract %x[%c1] : !t
  %square = arith.mulf %element, %element : f32
  %y = linalg.fill ins(%square : f32) outs(%x : !t) -> !t
  return %y : !t
}

// NAN: [2. 2. 3.]
func.func @nan(%x: !t) -> (!t, !t) {
  %other = arith.constant dense<[0x7FC00000, 0.0, 9.0]> : !t
  %0 = arith.maxnumf %x, %other : !t
  %1 = arith.minnumf %other, %x : !t
  return %0, %1 : !t, !t
}

// SELECT: [0.5 1. 3. ]
func.func @select(%x: !t) -> !t {
  %two = arith.constant dense<2.0> : !t
  %isLarge = arith.cmpf ogt, %x, %two : !t
  %half = arith.divf %x, %two : !t
  %y = arith.select %isLarge, %x, %half : tensor<3xi1>, !t
  return %y : !t
}

// CHOICE: [2. 3. 4.]
func.func @choice(%static: !t, %true: tensor<i1>) -> tensor<4xf32> {
  %x = tensor.cast %static : !t to tensor<?xf32>
  %condition = tensor.extract %true[] : tensor<i1>
  %longer = reblock.pad %x low [1] high [0] : tensor<?xf32> -> tensor<?xf32>
  %chosen = arith.select %condition, %longer, %x : tensor<?xf32>
  %y = tensor.cast %chosen : tensor<?xf32> to tensor<4xf32>
  return %y : tensor<4xf32>
}

// RELU: [0. 0. 3.]
func.func @relu(%x: !t) -> !t {
  %two = arith.constant dense<2.0> : !t
  %y = "tfl.sub"(%x, %two) {fused_activation_function = "RELU"} : (!t, !t) -> !t
  return %y : !t
}

// BROADCAST: [5. 7. 9.]
func.func @broadcast(%static: !t) -> tensor<2x3xf32> {
  %c0 = arith.constant 0 : index
  %x = tensor.cast %static : !t to tensor<?xf32>
  %size = tensor.dim %x, %c0 : tensor<?xf32>
  %empty = tensor.empty(%size) : tensor<2x?xf32>
  %rows = linalg.broadcast ins(%x : tensor<?xf32>) outs(%empty : tensor<2x?xf32>) dimensions = [0]
  %y = tensor.cast %rows : tensor<2x?xf32> to tensor<2x3xf32>
  return %y : tensor<2x3xf32>
}

// ROW: [ 0. 0.]
// ROW-NEXT: [ 9. 12.]
// ROW-NEXT: [ 0. 0.]
func.func @row(%x: tensor<3x2xf32>) -> tensor<3x2xf32> {
  %y = linalg.generic {indexing_maps = [affine_map<(i, j) -> (1, j)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<3x2xf32>) outs(%x : tensor<3x2xf32>) {
  ^bb0(%element: f32, %old: f32):
    linalg.yield %element : f32
  } -> tensor<3x2xf32>
  return %y : tensor<3x2xf32>
}

// An op with an empty result needs no rule.
// EMPTY: [0. 0. 0.]
func.func @empty(%x: !t) -> tensor<0x3xf32> {
  %init = tensor.empty() : tensor<0x3xf32>
  %y = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      outs(%init : tensor<0x3xf32>) {
  ^bb0(%old: f32):
    %j = linalg.index 1 : index
    %element = tensor.extract %x[%j] : !t
    linalg.yield %element : f32
  } -> tensor<0x3xf32>
  return %y : tensor<0x3xf32>
}
