//===- MemcpyIdiom.cpp - Leaves long ranges to the C library --------------===//

#include "MemcpyIdiom.h"

#include "../../Tile/Strides.h"
#include "reblock/Dialect/ElementTypes.h"

using namespace mlir;
using namespace mlir::reblock;

const ScalarExpr &MemcpyIdiom::getLoad() const {
  const ScalarExpr &scalarExpr = assignment.scalarExpr;
  return scalarExpr.kind == ScalarExpr::Kind::Select &&
                 scalarExpr.operands[1].isZero()
             ? scalarExpr.operands[0]
             : scalarExpr;
}

std::optional<MemcpyIdiom> MemcpyIdiom::match(const Assignment &assignment) {
  MemcpyIdiom idiom{assignment};
  const ScalarExpr &load = idiom.getLoad();
  if (!load.tensor || assignment.domain.ivs.empty())
    return std::nullopt;
  const InductionVar &range = assignment.domain.ivs.back();
  auto cutsRange = [&](const RangeCheck &rangeCheck) {
    return dependsOnAny(rangeCheck, range);
  };
  if (assignment.dest.getStride(range.id) != 1 ||
      load.coordinates.front().getStride(range.id) != 1 ||
      llvm::any_of(assignment.domain.rangeChecks, cutsRange) ||
      llvm::any_of(assignment.scalarExpr.rangeChecks, cutsRange))
    return std::nullopt;
  return idiom;
}

RangeCheck MemcpyIdiom::isWorthCall(const CpuModel &model) const {
  int64_t laneBytes = getElementBytes(assignment.scalarExpr.type);
  return {assignment.domain.ivs.back().extent -
              model.minMemcpyBytes / laneBytes,
          std::max<int64_t>(model.maxMemcpyBytes - model.minMemcpyBytes, 0) /
              laneBytes};
}

SmallVector<InductionVar> MemcpyIdiom::getLoops() const {
  // Only reads gain from following on one another.
  Strides strides(assignment);
  auto getStrides = [&](const InductionVar &iv) {
    return std::pair(strides.getLeastSource(iv), strides.getDest(iv).estimate);
  };
  auto loops = llvm::to_vector(ArrayRef(assignment.domain.ivs).drop_back());
  llvm::sort(loops, [&](const InductionVar &lhs, const InductionVar &rhs) {
    return getStrides(lhs) > getStrides(rhs);
  });
  return loops;
}
