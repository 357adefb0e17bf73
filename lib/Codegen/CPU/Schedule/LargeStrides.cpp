//===- LargeStrides.cpp - Bounds useless hardware prefetches --------------===//

#include "LargeStrides.h"

#include "../../Tile/Strides.h"

using namespace mlir;
using namespace mlir::reblock;

/// Two iterations gain nothing from another order.
static bool isShortLoop(const InductionVar &loop, int64_t maxTripCount) {
  return provablyLessEqual(loop.extent, maxTripCount) &&
         !provablyLessEqual(loop.extent, 2);
}

std::optional<LoopBlocking>
reblock::blockSmallStrideLoop(const Assignment &assignment,
                              ArrayRef<InductionVar> loops,
                              const CpuModel &model) {
  Strides strides(assignment);
  auto getSourceBytes = [&](const InductionVar &iv) {
    return strides.getLeastSource(iv).value_or(1) *
           getLaneBytes(assignment.scalarExpr);
  };
  while (!loops.empty() &&
         getSourceBytes(loops.back()) < model.largeStrideBytes)
    loops = loops.drop_back();
  // A sum has its own order.
  if (loops.size() < 2 ||
      !isShortLoop(loops.back(), model.maxBlockedTripCount) ||
      assignment.scalarExpr.count(ScalarExpr::Kind::Reduction) != 0)
    return std::nullopt;
  // Threads will share only the other loops.
  loops = loops.drop_back();
  int64_t smallStrideBytes = getSourceBytes(loops.back());
  if (smallStrideBytes >= model.largeStrideBytes ||
      provablyLessEqual(countIterations(loops), model.maxBlockedTripCount))
    return std::nullopt;
  return LoopBlocking{loops.size() - 1,
                      model.getBlockTripCount(smallStrideBytes)};
}

static bool isLargeStride(const Assignment &assignment, Stride stride,
                          const CpuModel &model) {
  return stride.estimate >=
         model.largeStrideBytes / getLaneBytes(assignment.scalarExpr);
}

bool reblock::hasLargeStride(const Assignment &assignment,
                             const InductionVar &loop, const CpuModel &model) {
  Strides strides(assignment);
  SmallVector<Stride> sides = strides.getSources(loop);
  sides.push_back(strides.getDest(loop));
  return provablyLessEqual(loop.extent, model.maxLargeStrideUnrollTripCount) &&
         llvm::any_of(sides, [&](Stride stride) {
           return isLargeStride(assignment, stride, model);
         });
}

SmallVector<unsigned> reblock::findAlternatingOrderLoops(
    const Assignment &assignment, ArrayRef<InductionVar> loops,
    bool keepsWriteOrder, const CpuModel &model) {
  Strides strides(assignment);
  SmallVector<unsigned> alternatingLoops;
  for (const InductionVar &loop : loops) {
    Stride dest = strides.getDest(loop);
    if (isShortLoop(loop, model.maxAlternatingTripCount) &&
        isLargeStride(assignment, dest, model) &&
        (!dest.isStatic || (keepsWriteOrder && &loop != &loops.front()) ||
         &loop == &loops.back()))
      alternatingLoops.push_back(loop.id);
  }
  return alternatingLoops;
}
