// RUN: reblock-opt %s --reblock-call-thread-pool | FileCheck %s --implicit-check-not=omp_get_max_threads

// CHECK-LABEL: func.func private @body
// CHECK: call @launch(%arg0, %arg1)
func.func private @body(%buffer: memref<8x8xf32>, %stream: !llvm.ptr) -> !llvm.ptr attributes {reblock_check.returns_message} {
  func.call @launch(%buffer) : (memref<8x8xf32>) -> ()
  return %stream : !llvm.ptr
}

// CHECK-LABEL: func.func private @launch(%arg0: memref<8x8xf32>, %arg1: !llvm.ptr)
// CHECK: llvm.icmp "eq" %arg1
// CHECK: llvm.call %{{.*}} : !llvm.ptr, (!llvm.ptr, !llvm.ptr, !llvm.ptr, i32) -> ()

// A task does not wait for the pool.
// CHECK-LABEL: func.func private @reblock_iteration
// CHECK-NOT: llvm.call
// CHECK: scf.parallel
func.func private @launch(%buffer: memref<8x8xf32>) attributes {reblock.outlined} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %threads = func.call @omp_get_max_threads() : () -> i32
  %count = arith.index_cast %threads : i32 to index
  scf.parallel (%i) = (%c0) to (%count) step (%c1) {
    scf.parallel (%j) = (%c0) to (%count) step (%c1) {
      memref.store %zero, %buffer[%i, %j] : memref<8x8xf32>
    }
  }
  return
}

func.func private @omp_get_max_threads() -> i32
