// RUN: reblock-opt %s --reblock-generate-checks --reblock-c-interface='entry=mirror name=run' \
// RUN:   | FileCheck %s --implicit-check-not=@unused
// RUN: not reblock-opt %s --reblock-c-interface=entry=absent 2>&1 | FileCheck %s --check-prefix=ABSENT
// ABSENT: error: {{.*}}absent

// The shape rules are checked before anything is written.
// CHECK-LABEL: func.func @run_shapes(%arg0: !llvm.ptr, %arg1: !llvm.ptr) -> !llvm.ptr
// CHECK: reblock_check.require {{.*}} expected reflect padding 1 of dimension 0 to be less than its size {}"

// CHECK-LABEL: func.func private @run.body(%arg0: memref<?xf32>, %arg1: memref<?xf32>,
// CHECK-NOT: reblock_check.require
// CHECK: %[[PADDED:.*]] = reblock.pad
// CHECK: bufferization.materialize_in_destination %[[PADDED]] in restrict writable %arg1

// CHECK-LABEL: func.func @run(%arg0: !llvm.ptr, %arg1: !llvm.ptr, %arg2: !llvm.ptr) -> !llvm.ptr
// CHECK: call @run_shapes
// CHECK: overlaps input
// CHECK: call @run.body
func.func @mirror(%x: tensor<?xf32>) -> tensor<?xf32> {
  %y = reblock.pad %x low [1] high [1] mode reflect : tensor<?xf32> -> tensor<?xf32>
  return %y : tensor<?xf32>
}

func.func @unused() {
  return
}
