//===- Preconditions.h - The indices and divisors of an op ------*- C++ -*-===//

#ifndef REBLOCK_CODEGEN_CHECKS_PRECONDITIONS_H
#define REBLOCK_CODEGEN_CHECKS_PRECONDITIONS_H

#include "reblock/Dialect/ExprEmitter.h"

namespace mlir::reblock {

/// An operand without whose check an op could fault: an index into dimension
/// `dim` of `container`, or without a container a divisor.
struct Precondition {
  Operation *getOp() const { return operand->getOwner(); }

  OpOperand *operand;
  Value container = {};
  int64_t dim = 0;
};

SmallVector<Precondition> getPreconditions(Operation *op);

/// Whether `op` faults on the least integer divided by -1.
bool isSignedDivision(Operation *op);

/// Whether each element of the integer `value` is known to differ from
/// `number`, which is not positive.
bool provablyDiffers(Value value, int64_t number, SymbolScope &scope);

/// The constant tensor whose elements the linalg block argument `value` takes,
/// or the constant that `value` is. Null if there is none.
Attribute getConstantElements(Value value);

/// The sizes of a ranked tensor or memref.
SmallVector<Expr> getShapedSizes(OpBuilder &builder, SymbolScope &scope,
                                 Value shaped);

/// An `i1`, or a vector of them, that says whether `value` is 0.
Value emitIsZero(OpBuilder &builder, Location loc, Value value);

/// Emit checks whose messages name `op`.
void emitIndexCheck(OpBuilder &builder, Operation *op, Value index, Value size,
                    const Twine &dimName);
void emitDivisorCheck(OpBuilder &builder, Operation *op, Value divisor);

} // namespace mlir::reblock

#endif // REBLOCK_CODEGEN_CHECKS_PRECONDITIONS_H
