//===- IndexReader.cpp - Index arithmetic in a linalg body ----------------===//

#include "Utils/IndexReader.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/Matchers.h"
#include "reblock/Dialect/ShapeRule.h"

using namespace mlir;
using namespace mlir::reblock;

std::optional<Expr> IndexReader::read(Value value) {
  if (isOutside(value) || matchPattern(value, m_Constant()))
    return scope.getIndex(value);
  if (auto it = indices.find(value); it != indices.end())
    return it->second;
  Operation *producer = value.getDefiningOp();
  if (auto index = dyn_cast_if_present<linalg::IndexOp>(producer))
    return coordinates[index.getDim()];
  if (auto select = dyn_cast_if_present<arith::SelectOp>(producer))
    return readOutside(select);
  std::optional<Expr> lhs, rhs, result;
  if (!producer || !isIndexArithmetic(producer) ||
      !(lhs = read(producer->getOperand(0))) ||
      !(rhs = read(producer->getOperand(1))))
    return std::nullopt;
  result = applyIndexArithmetic(producer, *lhs, *rhs);
  constexpr unsigned kMaxComplexity = 256;
  if (!result || result->getComplexity() > kMaxComplexity)
    return std::nullopt;
  return indices[value] = *result;
}

std::optional<Expr> IndexReader::readOutside(arith::SelectOp select) {
  SmallVector<RangeCheck> rangeChecks;
  if (!isZeroInteger(select.getTrueValue()) ||
      !isOneInteger(select.getFalseValue()) ||
      !readRangeChecks(select.getCondition(), rangeChecks) ||
      rangeChecks.size() != 1)
    return std::nullopt;
  return indices[select] = outside(rangeChecks[0].value, rangeChecks[0].size);
}

bool IndexReader::readRangeChecks(Value predicate,
                                  SmallVectorImpl<RangeCheck> &rangeChecks) {
  if (auto both = predicate.getDefiningOp<arith::AndIOp>())
    return rangeChecks.size() < static_cast<size_t>(2 * kMaxRank) &&
           readRangeChecks(both.getLhs(), rangeChecks) &&
           readRangeChecks(both.getRhs(), rangeChecks);
  auto compare = predicate.getDefiningOp<arith::CmpIOp>();
  std::optional<Expr> value, size;
  if (!compare || compare.getPredicate() != arith::CmpIPredicate::ult ||
      !compare.getLhs().getType().isIndex() ||
      !(value = read(compare.getLhs())) || !(size = read(compare.getRhs())) ||
      size->hasInductionVars() || !provablyLessEqual(0, *size))
    return false;
  rangeChecks.push_back({*value, *size});
  return true;
}
