//===- Access.h - An access as named movement ops ---------------*- C++ -*-===//

#ifndef REBLOCK_TRANSFORMS_OPTIMIZE_ACCESS_H
#define REBLOCK_TRANSFORMS_OPTIMIZE_ACCESS_H

#include "Utils/TensorBuilder.h"

namespace mlir::reblock {

/// At each iteration of `loops`, the next element of a result is the element of
/// `source` at `coordinates`.
struct Access {
  Value source;
  SmallVector<InductionVar> loops;
  SmallVector<Expr> coordinates;
};

/// Applies `access` to the operand of its source's producer instead, if that is
/// a `linalg` op that only copies elements.
LogicalResult readThroughGather(Access &access, SymbolScope &scope);

/// Builds a result of `sizes` from slices, reshapes, a transpose or a
/// broadcast, or else from patches. Returns null if `access` is neither.
Value buildAccess(TensorBuilder &tensors, Access access, ArrayRef<Expr> sizes,
                  InductionVarFactory &factory);

} // namespace mlir::reblock

#endif // REBLOCK_TRANSFORMS_OPTIMIZE_ACCESS_H
