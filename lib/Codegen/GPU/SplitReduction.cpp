//===- SplitReduction.cpp - A long sum on the whole device ----------------===//

#include "SplitReduction.h"

#include "ThreadTile.h"
#include "reblock/Dialect/ElementTypes.h"

using namespace mlir;
using namespace mlir::reblock;

using Kind = ScalarExpr::Kind;

/// The sum that every element of `scalarExpr` evaluates, or null.
static ScalarExpr *findSum(ScalarExpr &scalarExpr) {
  if (scalarExpr.kind == Kind::Reduction)
    return &scalarExpr;
  if (scalarExpr.kind == Kind::Compute)
    for (ScalarExpr &operand : scalarExpr.operands)
      if (ScalarExpr *sum = findSum(operand))
        return sum;
  return nullptr;
}

/// Adds every `partCount`th addend of `sum`, from addend `part` on.
static ScalarExpr getPartialSum(const ScalarExpr &sum, const Expr &part,
                                const Expr &partCount,
                                InductionVarFactory &factory) {
  InductionVar round = factory.create(
      ceilDiv(max(countIterations(sum.reductions) - part, 0), partCount));
  Assignment addend{
      {llvm::to_vector(sum.reductions), {}}, 0, sum.operands.front()};
  flattenDomain(addend, part + round.getValue() * partCount);
  ScalarExpr partial =
      ScalarExpr::getReduction(round, std::move(addend.scalarExpr));
  partial.type = getAccumulatorType(sum.type);
  return partial;
}

std::optional<SplitReduction>
reblock::splitReduction(const Assignment &assignment,
                        InductionVarFactory &factory) {
  Assignment last = assignment;
  ScalarExpr *sum = findSum(last.scalarExpr);
  if (!sum || sum->sumOrder != SumOrder::RowMajor ||
      last.scalarExpr.count(Kind::Reduction) != 1 ||
      llvm::any_of(sum->reductions, [&](const InductionVar &iv) {
        return sum->isInReductionExtent(iv.id);
      }))
    return std::nullopt;
  std::optional<Expr> maxAddendCount =
      countIterations(sum->reductions).getUpperBound();
  Expr resultCount = countIterations(last.domain.ivs);
  if (!maxAddendCount ||
      provablyLess(*maxAddendCount, GpuModel::kMinSplitAddendCount) ||
      provablyLessEqual(GpuModel::kMaxSplitResultCount, resultCount))
    return std::nullopt;

  SplitReduction split{{}, {}, getAccumulatorType(sum->type), 0};
  for (const RangeCheck &rangeCheck :
       {RangeCheck{*maxAddendCount - GpuModel::kMinSplitAddendCount, kMaxInt},
        {resultCount, GpuModel::kMaxSplitResultCount}})
    if (!provablyInside(rangeCheck.value, rangeCheck.size))
      split.predicate.push_back(rangeCheck);

  Expr result = getRowMajorIndex(last.domain.ivs);
  Expr partCount =
      min(ceilDiv(*maxAddendCount, GpuModel::kSplitAddendCount),
          floorDiv(Expr(GpuModel::kMaxPartialSumCount), max(resultCount, 1)));
  for (int64_t limit = GpuModel::kMaxPartialSumCount;
       limit >= GpuModel::kSplitAddendCount && !provablyLessEqual(partCount, 1);
       limit /= GpuModel::kSplitAddendCount) {
    InductionVar part = factory.create(partCount);
    Assignment stage{last.domain,
                     split.laneCount + part.getValue() * resultCount + result,
                     getPartialSum(*sum, part.getValue(), partCount, factory)};
    stage.domain.ivs.insert(stage.domain.ivs.begin(), part);
    Type type = sum->type;
    *sum = ScalarExpr::getReduction(
        part, ScalarExpr::getScratchLoad(split.laneType, stage.dest));
    sum->type = type;
    split.stages.push_back(std::move(stage));
    split.laneCount = split.laneCount + partCount * resultCount;
    partCount = ceilDiv(partCount, GpuModel::kSplitAddendCount);
  }
  split.stages.push_back(std::move(last));
  return split;
}
