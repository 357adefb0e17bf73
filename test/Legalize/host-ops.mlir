// The ops that only a program without an entry may have.
// RUN: reblock-opt %s --reblock-to-llvm | mlir-runner --entry-point-result=void \
// RUN:   --shared-libs=%llvm_libraries/libmlir_c_runner_utils.so | FileCheck %s
// RUN: not reblock-run %s --entry=main 2>&1 | FileCheck %s --check-prefix=BLOCKS
// RUN: not reblock-run %s --entry=count 2>&1 | FileCheck %s --check-prefix=STATE

// BLOCKS: error: cannot compile a function of several blocks
builtin.module {
  memref.global "private" @counter : memref<i32> = dense<5>

  // STATE: error: 'memref.get_global' op cannot be compiled: a library keeps no state
  func.func @count() {
    %counter = memref.get_global @counter : memref<i32>
    %one = arith.constant 1 : i32
    %old = memref.atomic_rmw addi %one, %counter[] : (i32, memref<i32>) -> i32
    vector.print %old : i32
    func.return
  }

  // CHECK: 5
  // CHECK-NEXT: 6
  func.func @main() {
    %true = arith.constant true
    %two = arith.constant 2 : i32
    %callee = func.constant @count : () -> ()
    cf.assert %true, "never fails"
    cf.cond_br %true, ^choose, ^exit
  ^choose:
    func.call @count() : () -> ()
    cf.switch %two : i32, [default: ^exit, 2: ^again]
  ^again:
    func.call_indirect %callee() : () -> ()
    cf.br ^exit
  ^exit:
    func.return
  }
}
