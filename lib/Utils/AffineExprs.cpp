//===- AffineExprs.cpp - From affine expressions to Exprs -----------------===//

#include "Utils/AffineExprs.h"

using namespace mlir;
using namespace mlir::reblock;

bool reblock::hasPositiveDivisors(AffineMap map) {
  bool result = true;
  for (AffineExpr index : map.getResults())
    index.walk([&](AffineExpr part) {
      auto binary = dyn_cast<AffineBinaryOpExpr>(part);
      if (!binary || part.getKind() == AffineExprKind::Add ||
          part.getKind() == AffineExprKind::Mul)
        return;
      auto divisor = dyn_cast<AffineConstantExpr>(binary.getRHS());
      result &= divisor && divisor.getValue() > 0;
    });
  return result;
}

Expr reblock::convertAffineExpr(AffineExpr index, ArrayRef<Expr> dims,
                                ArrayRef<Expr> symbols) {
  if (auto dim = dyn_cast<AffineDimExpr>(index))
    return dims[dim.getPosition()];
  if (auto symbol = dyn_cast<AffineSymbolExpr>(index))
    return symbols[symbol.getPosition()];
  if (auto constant = dyn_cast<AffineConstantExpr>(index))
    return constant.getValue();
  auto binary = cast<AffineBinaryOpExpr>(index);
  Expr lhs = convertAffineExpr(binary.getLHS(), dims, symbols);
  Expr rhs = convertAffineExpr(binary.getRHS(), dims, symbols);
  switch (index.getKind()) {
  case AffineExprKind::Add:
    return lhs + rhs;
  case AffineExprKind::Mul:
    return lhs * rhs;
  case AffineExprKind::FloorDiv:
    return floorDiv(lhs, rhs);
  case AffineExprKind::CeilDiv:
    return ceilDiv(lhs, rhs);
  default:
    return mod(lhs, rhs);
  }
}
