//===- DeadOps.h - Erasing what a pass left unused --------------*- C++ -*-===//

#ifndef REBLOCK_UTILS_DEADOPS_H
#define REBLOCK_UTILS_DEADOPS_H

#include "Utils/TensorBuilder.h"

namespace mlir::reblock {

/// The uses of `tensor` that need its elements, rather than only its sizes.
SmallVector<OpOperand *> getElementUses(Value tensor);

/// False if `op` is pure and leads to nothing that is used.
bool isLive(Operation *op);

/// Whether more than one use of the elements of `tensor` is live.
bool isShared(Value tensor);

/// Every op nested in `root`, in program order.
SmallVector<Operation *> getOpsWithin(Operation *root);

/// Lets `build` make a replacement for the one result of `op`, before `op`, or
/// return null. Nothing is erased: the ops that may now be dead join `touched`.
void replaceWithin(Operation *op, SymbolScope &scope,
                   SmallVectorImpl<Operation *> &touched,
                   function_ref<Value(TensorBuilder &)> build);

/// Erases the pure ops among `ops` whose elements nobody needs, and those that
/// die as a result. Their sizes are computed from their operands instead.
/// Passes erase last, since a `SymbolScope` remembers values.
void eraseDeadOps(ArrayRef<Operation *> ops);

/// Emits, as `cf.assert`, the undecided constraints of those of `ops` that
/// `eraseDeadOps` would erase. `ops` are in program order.
void keepChecksOfDeadOps(ArrayRef<Operation *> ops,
                         OpBuilder::Listener *listener = nullptr);

} // namespace mlir::reblock

#endif // REBLOCK_UTILS_DEADOPS_H
