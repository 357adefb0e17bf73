// RUN: reblock-opt %s --reblock-check-allocations | FileCheck %s

// CHECK-LABEL: func.func @temporary
// CHECK: %[[BUFFER:.*]] = memref.alloc
// CHECK: reblock_check.require %{{.*}}, "out of memory for a temporary of shape [{}]"(%arg0)
// CHECK: scf.if %arg1
// CHECK-NEXT: else
// CHECK-NEXT: memref.dealloc %[[BUFFER]]
// CHECK: cf.assert %arg1, "before"
// CHECK-NEXT: memref.dealloc %[[BUFFER]]
// CHECK-NEXT: cf.assert %arg1, "after"
func.func @temporary(%size: index, %holds: i1) attributes {reblock_check.returns_message} {
  %buffer = memref.alloc(%size) : memref<?xf32>
  cf.assert %holds, "before"
  memref.dealloc %buffer : memref<?xf32>
  cf.assert %holds, "after"
  return
}

// CHECK-LABEL: func.func @check_in_thread
// CHECK-NOT: scf.parallel
// CHECK: cf.assert
func.func @check_in_thread(%count: index, %holds: i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.parallel (%i) = (%c0) to (%count) step (%c1) {
    cf.assert %holds, "inside"
  }
  return
}
