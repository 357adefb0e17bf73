//===- Calls.h - Inlines calls, whatever ops they hold ----------*- C++ -*-===//

#ifndef REBLOCK_UTILS_CALLS_H
#define REBLOCK_UTILS_CALLS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::reblock {

// Only the calls of functions with one block and no recursion are inlined. It
// is an error if those of one function would expand to over `maxOpCount` ops.

/// Also erases the private functions that this leaves unused.
LogicalResult inlineCalls(ModuleOp module, uint64_t maxOpCount);
LogicalResult inlineCalls(func::FuncOp function, uint64_t maxOpCount);

} // namespace mlir::reblock

#endif // REBLOCK_UTILS_CALLS_H
