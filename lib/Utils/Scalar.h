//===- Scalar.h - Arithmetic on one element ---------------------*- C++ -*-===//

#ifndef REBLOCK_UTILS_SCALAR_H
#define REBLOCK_UTILS_SCALAR_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"

namespace mlir::reblock {

/// An integer or a float in the body of a `linalg` op, so that a formula can be
/// written as one. A number takes the type of the operand that it meets.
class Scalar {
public:
  Scalar(double number) : number(number) {}
  Scalar(OpBuilder &builder, Location loc, Value value, bool isUnsigned = false)
      : builder(&builder), loc(loc), value(value), isUnsigned(isUnsigned) {}

  Value getValue() const { return value; }
  bool isFloat() const { return isa<FloatType>(value.getType()); }
  bool isSigned() const { return !isUnsigned; }

  /// `other`, which gets this type if it is a number.
  Scalar materialize(Scalar other) const;

  /// Creates an `OpTy` on this operand and on `rest`.
  template <typename OpTy>
  Scalar apply(auto... rest) const {
    return wrap(OpTy::create(*builder, loc, value, materialize(rest).value...));
  }
  /// Creates the cast `OpTy`.
  template <typename OpTy>
  Scalar convert(Type type) const {
    return wrap(OpTy::create(*builder, loc, type, value));
  }

  /// Creates the op that fits the operands' type.
  template <typename FloatOp, typename SignedOp, typename UnsignedOp = SignedOp>
  static Scalar combine(Scalar lhs, Scalar rhs) {
    lhs = rhs.materialize(lhs);
    if (lhs.isFloat())
      return lhs.apply<FloatOp>(rhs);
    return lhs.isUnsigned ? lhs.apply<UnsignedOp>(rhs)
                          : lhs.apply<SignedOp>(rhs);
  }

  friend Scalar operator+(Scalar lhs, Scalar rhs) {
    return combine<arith::AddFOp, arith::AddIOp>(lhs, rhs);
  }
  friend Scalar operator-(Scalar lhs, Scalar rhs) {
    return combine<arith::SubFOp, arith::SubIOp>(lhs, rhs);
  }
  friend Scalar operator*(Scalar lhs, Scalar rhs) {
    return combine<arith::MulFOp, arith::MulIOp>(lhs, rhs);
  }
  /// These two truncate, as in C.
  friend Scalar operator/(Scalar lhs, Scalar rhs) {
    return combine<arith::DivFOp, arith::DivSIOp, arith::DivUIOp>(lhs, rhs);
  }
  friend Scalar operator%(Scalar lhs, Scalar rhs) {
    return combine<arith::RemFOp, arith::RemSIOp, arith::RemUIOp>(lhs, rhs);
  }
  Scalar operator-() const {
    return isFloat() ? apply<arith::NegFOp>() : 0 - *this;
  }

  /// With a NaN, only `!=` holds.
  enum class Comparison : uint8_t {
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual
  };
  Scalar compare(Comparison comparison, Scalar other) const;
  Scalar operator==(Scalar other) const {
    return compare(Comparison::Equal, other);
  }
  Scalar operator!=(Scalar other) const {
    return compare(Comparison::NotEqual, other);
  }
  Scalar operator<(Scalar other) const {
    return compare(Comparison::Less, other);
  }
  Scalar operator<=(Scalar other) const {
    return compare(Comparison::LessEqual, other);
  }
  Scalar operator>(Scalar other) const {
    return compare(Comparison::Greater, other);
  }
  Scalar operator>=(Scalar other) const {
    return compare(Comparison::GreaterEqual, other);
  }

  /// On a condition. One of the operands may be a number.
  Scalar select(Scalar whenTrue, Scalar whenFalse) const;

private:
  Scalar wrap(Value result) const {
    return {*builder, loc, result, isUnsigned};
  }

  OpBuilder *builder = nullptr;
  LocationAttr loc;
  Value value;
  double number = 0;
  bool isUnsigned = false;
};

} // namespace mlir::reblock

#endif // REBLOCK_UTILS_SCALAR_H
