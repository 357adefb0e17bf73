//===- ScalarFunctions.h - The formulas of elementwise ops ------*- C++ -*-===//
//
// No intermediate value overflows where the result does not, so that the
// gradients of these formulas are finite too.
//
//===----------------------------------------------------------------------===//

#ifndef REBLOCK_IMPORT_BUILDERS_SCALARFUNCTIONS_H
#define REBLOCK_IMPORT_BUILDERS_SCALARFUNCTIONS_H

#include "Utils/Scalar.h"

namespace mlir::reblock::scalar {

/// An `arith` or `math` op, as a function.
template <typename OpTy>
Scalar unary(Scalar x) {
  return x.apply<OpTy>();
}
template <typename OpTy>
Scalar binary(Scalar lhs, Scalar rhs) {
  return lhs.apply<OpTy>(rhs);
}

/// A NaN propagates, and -0 is less than 0.
Scalar min(Scalar lhs, Scalar rhs);
Scalar max(Scalar lhs, Scalar rhs);
/// The second operand is the result unless the first compares beyond it.
Scalar minByComparison(Scalar lhs, Scalar rhs);
Scalar maxByComparison(Scalar lhs, Scalar rhs);
/// Keeps a NaN and -0. `high` wins if the bounds cross.
Scalar clamp(Scalar x, Scalar low, Scalar high);

Scalar floorDiv(Scalar lhs, Scalar rhs);
/// Has the sign of `rhs`.
Scalar floorMod(Scalar lhs, Scalar rhs);
Scalar divideOrZero(Scalar lhs, Scalar rhs);
Scalar squaredDifference(Scalar lhs, Scalar rhs);
Scalar abs(Scalar x);
/// Keeps a NaN and a zero.
Scalar sign(Scalar x);
Scalar square(Scalar x);
Scalar reciprocal(Scalar x);
Scalar rsqrt(Scalar x);
Scalar invert(Scalar x);
Scalar isNaN(Scalar x);
Scalar isFinite(Scalar x);
Scalar isInfinite(Scalar x);

Scalar leakyRelu(Scalar x, Scalar slope);
Scalar elu(Scalar x, Scalar alpha);
Scalar selu(Scalar x, Scalar alpha, Scalar scale);
Scalar celu(Scalar x, Scalar alpha);
Scalar thresholdedRelu(Scalar x, Scalar threshold);
Scalar sigmoid(Scalar x);
Scalar hardSigmoid(Scalar x, Scalar slope, Scalar offset);
Scalar swish(Scalar x, Scalar alpha);
Scalar hardSwish(Scalar x);
Scalar softplus(Scalar x);
Scalar softsign(Scalar x);
Scalar mish(Scalar x);
Scalar gelu(Scalar x);
Scalar approximateGelu(Scalar x);

} // namespace mlir::reblock::scalar

#endif // REBLOCK_IMPORT_BUILDERS_SCALARFUNCTIONS_H
