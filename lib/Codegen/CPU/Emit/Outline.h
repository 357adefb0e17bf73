//===- Outline.h - Moves generated code into a function ---------*- C++ -*-===//

#ifndef REBLOCK_CODEGEN_CPU_EMIT_OUTLINE_H
#define REBLOCK_CODEGEN_CPU_EMIT_OUTLINE_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::reblock {

/// Marks a function that `outline` made.
constexpr StringLiteral kOutlinedAttr = "reblock.outlined";

/// A function that takes some indices, and then `captured`.
struct Outlined {
  void call(OpBuilder &builder, ValueRange indices) const;

  func::FuncOp function;
  SmallVector<Value> captured;
};

/// Lets `emit` write a function of `numIndices` indices. It writes in place at
/// first, so it can use, and hoist to, what surrounds the insertion point.
Outlined outline(OpBuilder &builder, Location loc, SymbolTable &symbols,
                 StringRef name, unsigned numIndices,
                 function_ref<void(ValueRange)> emit);

} // namespace mlir::reblock

#endif // REBLOCK_CODEGEN_CPU_EMIT_OUTLINE_H
