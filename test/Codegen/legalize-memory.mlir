// RUN: reblock-opt %s --reblock-legalize-memory | FileCheck %s

// CHECK: @table(dense<[1, 2, 3, 4]> : tensor<4xi32>) {{.*}} !llvm.array<4 x i32>
llvm.mlir.global private constant @table(dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>) : !llvm.array<2 x array<2 x i32>>

// CHECK-LABEL: llvm.func @copy_bool
// CHECK: %[[BYTE:.*]] = llvm.load %arg0 : !llvm.ptr -> i8
// CHECK: %[[BOOL:.*]] = llvm.icmp "ne" %[[BYTE]]
// CHECK: %[[STORED:.*]] = llvm.zext %[[BOOL]] : i1 to i8
// CHECK: llvm.store %[[STORED]], %arg1
llvm.func @copy_bool(%from: !llvm.ptr, %to: !llvm.ptr) {
  %bool = llvm.load %from : !llvm.ptr -> i1
  llvm.store %bool, %to : i1, !llvm.ptr
  llvm.return
}
