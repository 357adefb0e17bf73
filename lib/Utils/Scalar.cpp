//===- Scalar.cpp - Arithmetic on one element -----------------------------===//

#include "Utils/Scalar.h"

using namespace mlir;
using namespace mlir::reblock;

Scalar Scalar::materialize(Scalar other) const {
  if (other.value)
    return other;
  Type type = value.getType();
  return wrap(arith::ConstantOp::create(
      *builder, loc,
      isFloat()
          ? TypedAttr(builder->getFloatAttr(type, other.number))
          : builder->getIntegerAttr(type, static_cast<int64_t>(other.number))));
}

Scalar Scalar::compare(Comparison comparison, Scalar other) const {
  using enum arith::CmpFPredicate;
  using enum arith::CmpIPredicate;
  constexpr arith::CmpFPredicate kFloat[] = {OEQ, UNE, OLT, OLE, OGT, OGE};
  constexpr arith::CmpIPredicate kSigned[] = {eq, ne, slt, sle, sgt, sge},
                                 kUnsigned[] = {eq, ne, ult, ule, ugt, uge};
  auto index = std::to_underlying(comparison);
  Value rhs = materialize(other).value;
  if (isFloat())
    return wrap(
        arith::CmpFOp::create(*builder, loc, kFloat[index], value, rhs));
  return wrap(arith::CmpIOp::create(
      *builder, loc, (isUnsigned ? kUnsigned : kSigned)[index], value, rhs));
}

Scalar Scalar::select(Scalar whenTrue, Scalar whenFalse) const {
  whenTrue = whenFalse.materialize(whenTrue);
  whenFalse = whenTrue.materialize(whenFalse);
  return whenTrue.wrap(arith::SelectOp::create(
      *builder, loc, value, whenTrue.value, whenFalse.value));
}
