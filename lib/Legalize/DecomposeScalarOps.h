//===- DecomposeScalarOps.h - Decomposes ops on scalars ---------*- C++ -*-===//

#ifndef REBLOCK_LEGALIZE_DECOMPOSESCALAROPS_H
#define REBLOCK_LEGALIZE_DECOMPOSESCALAROPS_H

#include "mlir/IR/PatternMatch.h"

namespace mlir::reblock {

/// Replaces `op` by simpler ones if a back end lacks it or miscompiles it.
void decomposeScalarOp(RewriterBase &rewriter, Operation *op);

/// Lowers the `affine` ops in `root`.
LogicalResult lowerAffineOps(Operation *root);

} // namespace mlir::reblock

#endif // REBLOCK_LEGALIZE_DECOMPOSESCALAROPS_H
