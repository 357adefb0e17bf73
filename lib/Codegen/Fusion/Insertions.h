//===- Insertions.h - Concats and insertions in kernels ---------*- C++ -*-===//

#ifndef REBLOCK_FUSION_INSERTIONS_H
#define REBLOCK_FUSION_INSERTIONS_H

#include "ScalarExpr.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "reblock/Dialect/SymbolScope.h"

namespace mlir::reblock {

/// Whether `value` is a tensor that a kernel can read or write.
bool isKernelTensor(Value value);

/// The element at `coordinates`, as selects among the operands.
ScalarExpr convertConcat(tensor::ConcatOp op, ArrayRef<Expr> coordinates,
                         SymbolScope &scope);
ScalarExprOrReason convertInsertion(tensor::InsertSliceOp op,
                                    ArrayRef<Expr> coordinates,
                                    SymbolScope &scope);

/// Rewrites the insertions in `root` that are better done in place, and the
/// concats that are too long for one kernel, as copies into slices of a buffer.
/// Each copy then becomes the root of a kernel. Without `allOps`, an op
/// stays unless it takes the result of an op that `needsLowering`.
void convertToSliceWrites(Operation *root, bool allOps);

} // namespace mlir::reblock

#endif // REBLOCK_FUSION_INSERTIONS_H
