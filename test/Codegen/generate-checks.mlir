// RUN: reblock-opt %s --reblock-generate-checks | FileCheck %s --check-prefixes=CHECK,EARLY
// RUN: reblock-opt %s --reblock-check-data | FileCheck %s --check-prefixes=CHECK,LATE
// RUN: reblock-opt %s --reblock-check-data=clamp | FileCheck %s --check-prefixes=CHECK,CLAMP

#id = affine_map<(i) -> (i)>

// A range that is proved costs nothing.
// CHECK-LABEL: @proved
// CHECK-NOT: reblock_check.require
// CHECK-NOT: arith.select
// CHECK: return
func.func @proved(%x: tensor<?xi32>, %table: tensor<4xi32>) -> (tensor<?xi32>, tensor<2xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = tensor.dim %x, %c0 : tensor<?xi32>
  %last = arith.subi %size, %c1 : index
  %reversed = linalg.generic {indexing_maps = [#id], iterator_types = ["parallel"]} outs(%x : tensor<?xi32>) {
  ^bb0(%old: i32):
    %i = linalg.index 0 : index
    %index = arith.subi %last, %i : index
    %element = tensor.extract %x[%index] : tensor<?xi32>
    linalg.yield %element : i32
  } -> tensor<?xi32>
  %constants = arith.constant dense<[3, 1]> : tensor<2xi32>
  %gathered = linalg.generic {indexing_maps = [#id, #id], iterator_types = ["parallel"]}
      ins(%constants : tensor<2xi32>) outs(%constants : tensor<2xi32>) {
  ^bb0(%bits: i32, %old: i32):
    %index = arith.index_cast %bits : i32 to index
    %element = tensor.extract %table[%index] : tensor<4xi32>
    %quotient = arith.divsi %element, %bits : i32
    linalg.yield %quotient : i32
  } -> tensor<2xi32>
  return %reversed, %gathered : tensor<?xi32>, tensor<2xi32>
}

// A lookup is checked once for each row, outside the op.
// CHECK-LABEL: @lookup
// EARLY-NOT: reblock_check.require
// LATE: scf.for
// LATE-NOT: scf.for
// LATE: reblock_check.require {{.*}} expected index {} to be inside size {} of dimension 0
// CHECK: linalg.generic
// CLAMP: arith.maxsi
// CLAMP: arith.minsi
// CHECK-NOT: reblock_check.require
func.func @lookup(%table: tensor<9x64xf32>, %rows: tensor<5xi64>, %init: tensor<5x64xf32>) -> tensor<5x64xf32> {
  %y = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%rows : tensor<5xi64>) outs(%init : tensor<5x64xf32>) {
  ^bb0(%bits: i64, %old: f32):
    %row = arith.index_cast %bits : i64 to index
    %column = linalg.index 1 : index
    %element = tensor.extract %table[%row, %column] : tensor<9x64xf32>
    linalg.yield %element : f32
  } -> tensor<5x64xf32>
  return %y : tensor<5x64xf32>
}
