//===- Adjoints.h - The gradient rule of each op ----------------*- C++ -*-===//

#ifndef REBLOCK_TRANSFORMS_GRADIENT_ADJOINTS_H
#define REBLOCK_TRANSFORMS_GRADIENT_ADJOINTS_H

#include "Utils/TensorBuilder.h"
#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "reblock/Dialect/MovementOpInterface.h"

namespace mlir::reblock {

// Each function returns the gradient of one operand, given that of the op's
// result, or null after an error.

Value getMovementAdjoint(TensorBuilder &tensors, MovementOpInterface op,
                         Value cotangent);

Value getConcatAdjoint(TensorBuilder &tensors, OpOperand &operand,
                       Value cotangent);
Value getInsertionAdjoint(TensorBuilder &tensors, OpOperand &operand,
                          Value cotangent);

/// For elementwise ops and for sums along dimensions.
Value getLinalgAdjoint(TensorBuilder &tensors, linalg::LinalgOp op,
                       OpOperand &operand, Value cotangent);

/// For contractions, convolutions, pooling and other reductions.
Value getReductionAdjoint(TensorBuilder &tensors, linalg::LinalgOp op,
                          OpOperand &operand, Value cotangent);

/// For the tensor that `read` takes elements from in the body of `op`, as a
/// gather or a resize does.
Value getIndexedReadAdjoint(TensorBuilder &tensors, linalg::LinalgOp op,
                            tensor::ExtractOp read, Value cotangent);

/// For the body of `op`, on the first `scalars` as its arguments.
Value differentiateBody(TensorBuilder &tensors, linalg::LinalgOp op,
                        OpOperand &operand, ValueRange scalars,
                        Value cotangent);
/// The same for any value `input` of a `body` whose clone is in `primal`.
Value differentiateClonedBody(TensorBuilder &tensors, Block &body,
                              const IRMapping &primal, Value input,
                              Value cotangent);

/// For an `arith` or `math` op on scalars.
Value getScalarAdjoint(TensorBuilder &tensors, OpOperand &operand,
                       Value cotangent);

/// Reports that `op` has no gradient rule. Returns null.
Value reportMissingGradient(Operation *op, const Twine &detail = "");

/// False for bools and indices, which are piecewise constant.
bool carriesGradient(Value value);

/// A tensor of `sizes` that holds `part` at `offsets`, and zeros elsewhere.
Value embedInZeros(TensorBuilder &tensors, Value part, ArrayRef<Expr> offsets,
                   ArrayRef<Expr> sizes);

} // namespace mlir::reblock

#endif // REBLOCK_TRANSFORMS_GRADIENT_ADJOINTS_H
