//===- Elementwise.h - Builds arithmetic and activations --------*- C++ -*-===//

#ifndef REBLOCK_IMPORT_BUILDERS_ELEMENTWISE_H
#define REBLOCK_IMPORT_BUILDERS_ELEMENTWISE_H

#include "ScalarFunctions.h"
#include "ShapeValues.h"

namespace mlir::reblock {

/// The element types of an op's operands, which are all the same.
enum class Domain : uint8_t {
  /// Narrow ones are computed on as `f32`.
  Floats,
  /// Integers and floats.
  Reals,
  /// Integers and bools.
  Bits,
  /// Integers, floats and bools. The result is a bool.
  Comparison,
  /// Floats. The result is a bool.
  FloatTest,
};

/// What the minimum and maximum of floats do with a NaN and the sign of 0.
enum class Extremum : uint8_t {
  /// A NaN propagates, and -0 is less than 0.
  Propagating,
  /// The second operand is the result unless the first compares beyond it.
  Comparing,
};

/// These all broadcast as NumPy does.
Value buildPointwise(Importer &importer, Domain domain, ValueRange operands,
                     function_ref<Scalar(ArrayRef<Scalar>)> compute);
Value buildBinary(Importer &importer, Arithmetic kind, Value lhs, Value rhs,
                  Extremum extremum = Extremum::Propagating);
Value buildComparison(Importer &importer, Scalar::Comparison comparison,
                      Value lhs, Value rhs);
Value buildSelect(Importer &importer, Value condition, Value whenTrue,
                  Value whenFalse);

Value buildNeg(Importer &importer, Value source);
Value buildAbs(Importer &importer, Value source);
/// Raises elements to `low`, and lowers them to `high` if it is given.
Value buildClamp(Importer &importer, Value tensor, int64_t low,
                 std::optional<int64_t> high,
                 Extremum extremum = Extremum::Propagating);

/// These return false once the import has failed.
bool requireSameElements(Importer &importer, ValueRange operands);
/// `vector` must have an element for each index along `axis` of `tensor`.
bool requireChannelVector(Importer &importer, Value vector, StringRef name,
                          Value tensor, int64_t axis);

/// Adds `bias` along dimension `axis`.
Value buildBiasAdd(Importer &importer, Value tensor, Value bias, int64_t axis);

Scalar applyArithmetic(Arithmetic kind, Scalar lhs, Scalar rhs,
                       Extremum extremum = Extremum::Propagating);

} // namespace mlir::reblock

#endif // REBLOCK_IMPORT_BUILDERS_ELEMENTWISE_H
