// RUN: reblock-opt %s --reblock-linalg-loops | FileCheck %s --implicit-check-not=linalg. --implicit-check-not=scf.parallel
// RUN: reblock-opt %s --reblock-linalg-loops=parallel=false | not grep scf.parallel

// CHECK-LABEL: func.func @large
// CHECK: scf.parallel
// CHECK-NEXT: scf.for
// CHECK: arith.addf
func.func @large(%x: memref<512x512xf32>, %y: memref<512x512xf32>) {
  linalg.add ins(%x, %x : memref<512x512xf32>, memref<512x512xf32>) outs(%y : memref<512x512xf32>)
  return
}

// CHECK-LABEL: func.func @small
// CHECK: scf.for
// CHECK: memref.store
func.func @small(%x: memref<8xf32>, %y: memref<8xf32>) {
  linalg.add ins(%x, %x : memref<8xf32>, memref<8xf32>) outs(%y : memref<8xf32>)
  return
}

// Threads would race on the sums.
// CHECK-LABEL: func.func @outer_reduction
// CHECK: scf.for
// CHECK-NEXT: scf.for
func.func @outer_reduction(%x: memref<512x512xf32>, %y: memref<512xf32>) {
  linalg.reduce {arith.addf} ins(%x : memref<512x512xf32>) outs(%y : memref<512xf32>) dimensions = [0]
  return
}
