//===- Entry.h - The function that is compiled ------------------*- C++ -*-===//

#ifndef REBLOCK_DRIVER_ENTRY_H
#define REBLOCK_DRIVER_ENTRY_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace mlir::reblock {

/// The function `name`, or for an empty `name` the only public one.
FailureOr<func::FuncOp> findEntry(ModuleOp module, StringRef name);

/// Makes `entry` the only public function, and erases the private symbols that
/// are then unused.
void isolateEntry(ModuleOp module, func::FuncOp entry);

/// What an unranked argument is compiled for, given an input of `shape`: its
/// rank, and the length of a list of parameters, which is a rank too.
SmallVector<int64_t> getRefinedShape(Type elementType, ArrayRef<int64_t> shape);

/// Gives each unranked argument that shape, for inputs of `shapes`.
void refineArguments(func::FuncOp function, ArrayRef<ArrayRef<int64_t>> shapes);

/// Removes the unranked types whose rank the program itself gives.
LogicalResult resolveRanks(func::FuncOp function);

} // namespace mlir::reblock

#endif // REBLOCK_DRIVER_ENTRY_H
