//===- ScalarFunctions.cpp - The formulas of elementwise ops --------------===//

#include "ScalarFunctions.h"

#include <numbers>

using namespace mlir;
using namespace mlir::reblock;

Scalar scalar::min(Scalar lhs, Scalar rhs) {
  return Scalar::combine<arith::MinimumFOp, arith::MinSIOp, arith::MinUIOp>(
      lhs, rhs);
}

Scalar scalar::max(Scalar lhs, Scalar rhs) {
  return Scalar::combine<arith::MaximumFOp, arith::MaxSIOp, arith::MaxUIOp>(
      lhs, rhs);
}

Scalar scalar::minByComparison(Scalar lhs, Scalar rhs) {
  lhs = rhs.materialize(lhs);
  rhs = lhs.materialize(rhs);
  return lhs.isFloat() ? (lhs < rhs).select(lhs, rhs) : min(lhs, rhs);
}

Scalar scalar::maxByComparison(Scalar lhs, Scalar rhs) {
  lhs = rhs.materialize(lhs);
  rhs = lhs.materialize(rhs);
  return lhs.isFloat() ? (lhs > rhs).select(lhs, rhs) : max(lhs, rhs);
}

Scalar scalar::clamp(Scalar x, Scalar low, Scalar high) {
  return minByComparison(high, maxByComparison(low, x));
}

/// Whether truncation has rounded the quotient up.
static Scalar hasOtherSign(Scalar remainder, Scalar divisor) {
  Scalar isNegative = remainder < 0;
  Scalar differs = isNegative.apply<arith::XOrIOp>(divisor < 0);
  return differs.apply<arith::AndIOp>(remainder != 0);
}

Scalar scalar::floorDiv(Scalar lhs, Scalar rhs) {
  Scalar quotient = lhs / rhs;
  if (lhs.isFloat())
    return quotient.apply<math::FloorOp>();
  return hasOtherSign(lhs % rhs, rhs).select(quotient - 1, quotient);
}

Scalar scalar::floorMod(Scalar lhs, Scalar rhs) {
  Scalar remainder = lhs % rhs;
  return hasOtherSign(remainder, rhs).select(remainder + rhs, remainder);
}

Scalar scalar::divideOrZero(Scalar lhs, Scalar rhs) {
  return (rhs == 0).select(0, lhs / rhs);
}

Scalar scalar::squaredDifference(Scalar lhs, Scalar rhs) {
  return square(lhs - rhs);
}

Scalar scalar::abs(Scalar x) {
  if (x.isFloat())
    return x.apply<math::AbsFOp>();
  return x.isSigned() ? x.apply<math::AbsIOp>() : x;
}

Scalar scalar::sign(Scalar x) {
  return (x > 0).select(1, (x < 0).select(-1, x));
}

Scalar scalar::square(Scalar x) { return x * x; }

Scalar scalar::reciprocal(Scalar x) { return 1 / x; }

Scalar scalar::rsqrt(Scalar x) { return 1 / x.apply<math::SqrtOp>(); }

Scalar scalar::invert(Scalar x) { return x.apply<arith::XOrIOp>(-1); }

// NOLINTNEXTLINE(misc-redundant-expression): only a NaN differs from itself.
Scalar scalar::isNaN(Scalar x) { return x != x; }

Scalar scalar::isFinite(Scalar x) { return abs(x) < HUGE_VAL; }

Scalar scalar::isInfinite(Scalar x) { return abs(x) == HUGE_VAL; }

Scalar scalar::leakyRelu(Scalar x, Scalar slope) {
  return (x > 0).select(x, x * slope);
}

Scalar scalar::elu(Scalar x, Scalar alpha) {
  Scalar isNegative = x < 0;
  return isNegative.select(
      (isNegative.select(x, 0).apply<math::ExpOp>() - 1) * alpha, x);
}

Scalar scalar::selu(Scalar x, Scalar alpha, Scalar scale) {
  return elu(x, alpha) * scale;
}

Scalar scalar::celu(Scalar x, Scalar alpha) {
  Scalar isNegative = x < 0;
  return isNegative.select(
      ((isNegative.select(x, 0) / alpha).apply<math::ExpOp>() - 1) * alpha, x);
}

Scalar scalar::thresholdedRelu(Scalar x, Scalar threshold) {
  return (x > threshold).select(x, 0);
}

Scalar scalar::sigmoid(Scalar x) {
  Scalar isPositive = x > 0;
  Scalar power = isPositive.select(-x, x).apply<math::ExpOp>();
  Scalar numerator = isPositive.select(1, power);
  return numerator / (power + 1);
}

Scalar scalar::hardSigmoid(Scalar x, Scalar slope, Scalar offset) {
  return clamp(x * slope + offset, 0, 1);
}

Scalar scalar::swish(Scalar x, Scalar alpha) { return x * sigmoid(x * alpha); }

Scalar scalar::hardSwish(Scalar x) { return x * hardSigmoid(x, 1.0 / 6, 0.5); }

Scalar scalar::softplus(Scalar x) {
  Scalar isPositive = x > 0;
  Scalar correction =
      isPositive.select(-x, x).apply<math::ExpOp>().apply<math::Log1pOp>();
  return isPositive.select(x, 0) + correction;
}

Scalar scalar::softsign(Scalar x) { return x / (abs(x) + 1); }

Scalar scalar::mish(Scalar x) { return x * softplus(x).apply<math::TanhOp>(); }

Scalar scalar::gelu(Scalar x) {
  return x * (((x * (std::numbers::sqrt2 / 2)).apply<math::ErfOp>() + 1) * 0.5);
}

Scalar scalar::approximateGelu(Scalar x) {
  Scalar inner = (x + x * x * x * 0.044715) * std::sqrt(2 / std::numbers::pi);
  return x * ((inner.apply<math::TanhOp>() + 1) * 0.5);
}
