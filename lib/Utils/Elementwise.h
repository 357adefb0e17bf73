//===- Elementwise.h - Recognising elementwise linalg ops -------*- C++ -*-===//

#ifndef REBLOCK_UTILS_ELEMENTWISE_H
#define REBLOCK_UTILS_ELEMENTWISE_H

#include "Utils/TensorBuilder.h"
#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"

namespace mlir::reblock {

/// Returns `op` if it computes each element of its one tensor result on its
/// own, in the result's order, without reading its init.
linalg::LinalgOp getPointwise(Operation *op);

/// The same, if moreover its body does not know its position, and its inputs
/// are only permuted or broadcast.
linalg::LinalgOp getElementwise(Operation *op);

/// Whether `op` chooses one of two tensors whose sizes may differ.
bool isSelectOfDynamicTensors(Operation *op);

/// Whether `op` may leave elements of its output `init` as they were.
bool writesPartially(linalg::LinalgOp op, OpOperand &init);

/// Marks a `tensor.extract` whose indices are in range by construction.
constexpr StringLiteral kInBoundsAttr = "in_bounds";

/// Clones the body of `op` on `scalars` of arithmetic types. Returns the result
/// in its arithmetic type.
Value cloneBody(OpBuilder &builder, linalg::LinalgOp op, ValueRange scalars,
                IRMapping &mapping);

/// Applies the elementwise `op` to other inputs, for a result of `sizes`.
Value cloneElementwise(TensorBuilder &tensors, linalg::LinalgOp op,
                       ValueRange inputs, ArrayRef<Expr> sizes);

} // namespace mlir::reblock

#endif // REBLOCK_UTILS_ELEMENTWISE_H
