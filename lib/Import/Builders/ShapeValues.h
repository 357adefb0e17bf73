//===- ShapeValues.h - Builds constants and shape values --------*- C++ -*-===//
//
// Frameworks compute sizes and paddings in tiny integer tensors. Those are
// imported element by element, so that the ops that use them see scalars.
//
//===----------------------------------------------------------------------===//

#ifndef REBLOCK_BUILDERS_SHAPEVALUES_H
#define REBLOCK_BUILDERS_SHAPEVALUES_H

#include "Importer.h"

namespace mlir::reblock {

/// The divisions come last. `Div` and `Rem` truncate, as in C.
enum class Arithmetic : uint8_t {
  Add,
  Sub,
  Mul,
  Min,
  Max,
  Div,
  Rem,
  FloorDiv,
  FloorMod
};

Value buildConstant(Importer &importer, Attribute value);
Value buildShape(Importer &importer, Value source);
Value buildElementCount(Importer &importer, Value source);

/// These return null, with no failure, unless the operands are shape values.
Value foldJoin(Importer &importer, ValueRange operands, int64_t axis,
               bool isNewAxis);
Value mapShapeValue(Importer &importer, Value tensor,
                    function_ref<Expr(const Expr &)> map);
Value foldShapeArithmetic(Importer &importer, Arithmetic kind, Value lhsTensor,
                          Value rhsTensor);
Value foldShapeComparison(Importer &importer, Scalar::Comparison comparison,
                          Value lhsTensor, Value rhsTensor);
Value foldShapeSelect(Importer &importer, Value condition, Value whenTrue,
                      Value whenFalse);
/// Reduces a vector to one element.
Value foldShapeReduction(Importer &importer, Arithmetic kind, Value vector,
                         bool keepsDim);
/// Gathers from a vector by constant indices, of which a negative one counts
/// from the end.
Value foldShapeGather(Importer &importer, Value vector, Value indices);

} // namespace mlir::reblock

#endif // REBLOCK_BUILDERS_SHAPEVALUES_H
