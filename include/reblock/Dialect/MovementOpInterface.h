//===- MovementOpInterface.h - Ops that only move data ----------*- C++ -*-===//

#ifndef REBLOCK_DIALECT_MOVEMENTOPINTERFACE_H
#define REBLOCK_DIALECT_MOVEMENTOPINTERFACE_H

#include "mlir/IR/OpDefinition.h"
#include "reblock/Algebra/IndexMap.h"
#include "reblock/Dialect/ShapeRule.h"

namespace mlir::reblock::detail {
LogicalResult verifyMovementOp(Operation *op);
} // namespace mlir::reblock::detail

#include "reblock/Dialect/MovementOpInterface.h.inc"

namespace mlir::reblock {

/// Returns null unless `op` has a shape rule and an index map.
MovementOpInterface getMovement(Operation *op);

/// Whether `op` is a movement that upstream cannot lower: one of the eight ops,
/// or an embedder's.
bool needsLowering(Operation *op);

/// Applies the op's shape rule, and the demands of its result type.
void applyAllRules(MovementOpInterface op, ShapeRule &rule);

/// Whether `op` is a movement that breaks its shape rule for every input.
bool isSureToFail(Operation *op, SymbolScope &scope);

/// What the verifier has against `op`, if anything.
std::optional<std::string> findViolation(MovementOpInterface op);

/// `file:line:column: 'name' op `, as far as that is known.
std::string getMessagePrefix(Operation *op);

} // namespace mlir::reblock

#endif // REBLOCK_DIALECT_MOVEMENTOPINTERFACE_H
