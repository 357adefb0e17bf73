// RUN: reblock-opt %s --reblock-generate-checks --reblock-lower-checks | FileCheck %s

// CHECK-LABEL: func.func @aborts
// CHECK: cf.cond_br %{{.*}}, ^{{.*}}, ^[[FAILURE:bb[0-9]+]]
// CHECK: ^[[FAILURE]]:
// CHECK: llvm.call @dprintf
// CHECK-NEXT: llvm.call @abort
func.func @aborts(%x: tensor<4xf32>, %index: index) -> f32 {
  %y = tensor.extract %x[%index] : tensor<4xf32>
  return %y : f32
}

// CHECK-LABEL: func.func @returns_message
// CHECK: cf.cond_br %arg0
// CHECK: %[[BUFFER:.*]] = llvm.mlir.addressof @reblock_message
// CHECK: llvm.call @snprintf(%[[BUFFER]],
// CHECK-NEXT: return %[[BUFFER]]
func.func @returns_message(%holds: i1) -> !llvm.ptr attributes {reblock_check.returns_message} {
  cf.assert %holds, "100% of {}"
  %null = llvm.mlir.zero : !llvm.ptr
  return %null : !llvm.ptr
}

// A message stays text, and only its numbers become conversions.
// CHECK-DAG: llvm.mlir.global private thread_local @reblock_message
// CHECK-DAG: "100%% of {}\00"
// CHECK-DAG: expected index %lld to be inside size 4 of dimension 0
