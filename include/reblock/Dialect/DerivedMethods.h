//===- DerivedMethods.h - What every op derives -----------------*- C++ -*-===//
//
// The methods that follow from an op's shape rule and index map. Only the code
// generated from ODS calls them.
//
//===----------------------------------------------------------------------===//

#ifndef REBLOCK_DIALECT_DERIVEDMETHODS_H
#define REBLOCK_DIALECT_DERIVEDMETHODS_H

#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "reblock/Dialect/MovementOpInterface.h"

namespace mlir {
class PatternRewriter;
class ValueBoundsConstraintSet;
} // namespace mlir

namespace mlir::reblock::detail {

struct MixedList {
  StringAttr constantsName;
  MutableOperandRange values;
};

LogicalResult inferType(std::optional<Location> loc, Value source,
                        SmallVectorImpl<Type> &types,
                        function_ref<SmallVector<Expr>(ShapeRule &)> shapeRule);
bool areCompatible(TypeRange lhs, TypeRange rhs);
SmallVector<OpFoldResult> reifySizes(MovementOpInterface op,
                                     OpBuilder &builder);
void generateChecks(MovementOpInterface op, OpBuilder &builder, Location loc,
                    function_ref<std::string(Operation *, StringRef)> describe);
void populateBounds(MovementOpInterface op, int64_t dim,
                    ValueBoundsConstraintSet &bounds);
Speculation::Speculatability getSpeculatability(MovementOpInterface op);
OpFoldResult foldIdentity(MovementOpInterface op);
/// Moves constants into the static lists, and makes the types as static as
/// they can be.
LogicalResult sharpen(MovementOpInterface op, SmallVector<MixedList> lists,
                      PatternRewriter &rewriter);

} // namespace mlir::reblock::detail

#endif // REBLOCK_DIALECT_DERIVEDMETHODS_H
