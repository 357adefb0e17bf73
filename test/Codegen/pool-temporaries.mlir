// RUN: reblock-opt %s --split-input-file --reblock-pool-temporaries=tune=minPooledBytes=1000 | FileCheck %s

// CHECK-LABEL: llvm.func @allocates
// CHECK: %[[MIN:.*]] = llvm.mlir.constant(1000 : i64)
// CHECK: %[[BLOCK:.*]] = llvm.call @reblock.pool.acquire(%arg0, %[[MIN]])
// CHECK: llvm.call @reblock.pool.release(%[[BLOCK]],
// CHECK: llvm.mlir.global_dtors dtors = [@reblock.pool.clear]
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)
llvm.func @allocates(%size: i64) {
  %block = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  llvm.call @free(%block) : (!llvm.ptr) -> ()
  llvm.return
}

// -----

// CHECK-LABEL: llvm.func @has_no_temporary
// CHECK-NOT: reblock.pool
llvm.func @has_no_temporary() {
  llvm.return
}
