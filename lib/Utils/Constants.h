//===- Constants.h - Evaluates ops on constants -----------------*- C++ -*-===//

#ifndef REBLOCK_UTILS_CONSTANTS_H
#define REBLOCK_UTILS_CONSTANTS_H

#include "Utils/TensorBuilder.h"

namespace mlir::reblock {

/// The value of `tensor`, if a few movement and elementwise ops compute it from
/// constants, or else null. A result of over `maxElementCount` elements must be
/// a splat, or a reshape, a transpose or a widening, as of weights.
DenseElementsAttr evaluateConstant(Value tensor, SymbolScope &scope,
                                   int64_t maxElementCount);

/// A constant for the result of `op`, if its operands are constants, or else
/// null.
Value foldConstant(Operation *op, TensorBuilder &tensors,
                   int64_t maxElementCount);

} // namespace mlir::reblock

#endif // REBLOCK_UTILS_CONSTANTS_H
