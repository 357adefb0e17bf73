//===- Rewrites.h - The parts of --reblock-rewrite --------------*- C++ -*-===//

#ifndef REBLOCK_REWRITE_REWRITES_H
#define REBLOCK_REWRITE_REWRITES_H

#include "Transaction.h"

namespace mlir::reblock {

// Each goes through the function once.

// Simplify.cpp
void foldDilations(RewriteContext &context);
/// Folds shape arithmetic, shortens chains, rejoins concats and absorbs pads.
void simplifyMovement(RewriteContext &context);
void mergeEqualOps(RewriteContext &context);

// Layouts.cpp
/// Gives each region of pointwise ops the layout that needs the least movement.
void chooseLayouts(RewriteContext &context);

// Limits.cpp
/// Replaces the ops that the target's limits exclude, where it can.
void replaceExcludedOps(RewriteContext &context);
/// Reports an op that the limits exclude.
LogicalResult verifyLimits(RewriteContext &context);

/// Whether `op` is a framework's op that moves data or computes a shape.
bool isMovementOp(Operation *op);

} // namespace mlir::reblock

#endif // REBLOCK_REWRITE_REWRITES_H
