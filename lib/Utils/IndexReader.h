//===- IndexReader.h - Index arithmetic in a linalg body --------*- C++ -*-===//

#ifndef REBLOCK_UTILS_INDEXREADER_H
#define REBLOCK_UTILS_INDEXREADER_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "reblock/Algebra/IndexMap.h"
#include "reblock/Dialect/SymbolScope.h"

namespace mlir::reblock {

/// Describes the index values in the body of `op`, where its loops are at
/// `coordinates`.
class IndexReader {
public:
  IndexReader(linalg::LinalgOp op, ArrayRef<Expr> coordinates,
              SymbolScope &scope)
      : op(op), coordinates(coordinates), scope(scope) {}

  bool isOutside(Value value) const {
    return !op->getRegion(0).isAncestor(value.getParentRegion());
  }
  /// Gives a value to the induction variable of a loop in the body.
  void define(Value value, const Expr &expr) { indices[value] = expr; }

  std::optional<Expr> read(Value value);
  /// Appends `predicate` to `rangeChecks`, if it is a conjunction of range
  /// checks.
  bool readRangeChecks(Value predicate,
                       SmallVectorImpl<RangeCheck> &rangeChecks);

private:
  std::optional<Expr> readOutside(arith::SelectOp select);

  linalg::LinalgOp op;
  ArrayRef<Expr> coordinates;
  SymbolScope &scope;
  DenseMap<Value, Expr> indices;
};

} // namespace mlir::reblock

#endif // REBLOCK_UTILS_INDEXREADER_H
