//===- AffineExprs.h - From affine expressions to Exprs ---------*- C++ -*-===//

#ifndef REBLOCK_UTILS_AFFINEEXPRS_H
#define REBLOCK_UTILS_AFFINEEXPRS_H

#include "mlir/IR/AffineMap.h"
#include "reblock/Algebra/Expr.h"

namespace mlir::reblock {

/// Whether each divisor in `map` is a positive constant.
bool hasPositiveDivisors(AffineMap map);

/// The value of `index` at `dims` and `symbols`. Its divisors must be positive.
Expr convertAffineExpr(AffineExpr index, ArrayRef<Expr> dims,
                       ArrayRef<Expr> symbols = {});

} // namespace mlir::reblock

#endif // REBLOCK_UTILS_AFFINEEXPRS_H
