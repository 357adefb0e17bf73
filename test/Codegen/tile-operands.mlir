// RUN: reblock-opt %s --split-input-file --reblock-tile-windows='cpu=x86-64-v3 parallel=false' | FileCheck %s

// The 16 columns of a tile are stored together, and the original constant is erased.
// CHECK-NOT: memref.global
// CHECK-LABEL: func.func @constant_filter
// CHECK: memref.global "private" constant {{.*}} : memref<2x2x16xi8>
// CHECK-SAME: [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15], [20, 21,
// CHECK-SAME: [16, 17, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0], [36, 37, 0,
memref.global "private" constant @filter : memref<2x18xi8> = dense<[
    [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17],
    [20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32, 33, 34, 35, 36, 37]]>
func.func @constant_filter(%x: memref<6x2xi8>, %y: memref<6x18xi32>) {
  %filter = memref.get_global @filter : memref<2x18xi8>
  linalg.matmul ins(%x, %filter : memref<6x2xi8>, memref<2x18xi8>) outs(%y : memref<6x18xi32>)
  return
}

// -----

// Eight rows add at once, each in its own order.
// CHECK-LABEL: func.func private @reblock_window
// CHECK: scf.for
// CHECK-COUNT-8: memref.load
// CHECK-NEXT: vector.from_elements
// CHECK: arith.addf {{.*}} : vector<8xf32>
// CHECK-NOT: arith.addf
func.func @row_sums(%x: memref<64x256xf32>, %y: memref<64xf32>) {
  linalg.reduce { arith.addf } ins(%x : memref<64x256xf32>) outs(%y : memref<64xf32>) dimensions = [1]
  return
}
