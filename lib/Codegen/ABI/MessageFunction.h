//===- MessageFunction.h - Builds a function that can fail ------*- C++ -*-===//

#ifndef REBLOCK_CODEGEN_ABI_MESSAGEFUNCTION_H
#define REBLOCK_CODEGEN_ABI_MESSAGEFUNCTION_H

#include "DLTensorView.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace mlir::reblock {

/// A new function that returns null or a message, and the means to fill it.
struct MessageFunction {
  /// The function goes before `neighbor`.
  MessageFunction(func::FuncOp neighbor, const Twine &name,
                  TypeRange parameters);

  void makeInternal();
  /// Calls another such function, and returns its message if it has one.
  void emitCall(func::FuncOp callee, ValueRange arguments);
  void emitSuccess();
  /// Requires that `array` is not null, unless it is empty.
  void requireArray(Value array, StringRef name, size_t length);
  DLTensorView getView(Value array, const Expr &index, Type type,
                       StringRef noun) {
    return {emitter, scope, array, index, cast<RankedTensorType>(type), noun};
  }

  Location loc;
  OpBuilder builder;
  func::FuncOp op;
  SymbolScope scope{SymbolScope::Reach::Local, SymbolScope::Rules::Unchecked};
  ExprEmitter emitter;

private:
  Value emitNull();
  Value compareWithNull(Value pointer, LLVM::ICmpPredicate predicate);
};

} // namespace mlir::reblock

#endif // REBLOCK_CODEGEN_ABI_MESSAGEFUNCTION_H
