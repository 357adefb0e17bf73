//===- TransposeBlocking.cpp - Long writes for large transposes -----------===//

#include "TransposeBlocking.h"

#include "../../Tile/Strides.h"
#include "reblock/Dialect/ElementTypes.h"

using namespace mlir;
using namespace mlir::reblock;

std::optional<LoopBlocking>
reblock::blockTranspose(const TiledAssignment &body,
                        MutableArrayRef<InductionVar> loops,
                        const CpuModel &model) {
  const Tile &tile = body.tile;
  if (loops.size() < 2 || tile.ranges.size() < 2 ||
      std::ssize(tile.ranges) > model.maxCombinedRangeCount ||
      tile.writesWholeLines(model.cacheLineBytes) ||

      body.assignment.scalarExpr.count(ScalarExpr::Kind::Reduction) != 0)
    return std::nullopt;
  Strides strides(body.assignment);
  int64_t length = tile.ranges.front().length;
  int64_t rangeBytes = length * getElementBytes(tile.root.scalarExpr.type);
  InductionVar *alongDest = std::ranges::min_element(
      loops, {}, [&](auto &iv) { return strides.getDest(iv).estimate; });
  if (alongDest == &loops.back() || !alongDest->extent.isConstant() ||
      strides.getDest(*alongDest).estimate > length)
    return std::nullopt;
  int64_t innerCount =
      estimate(countIterations(ArrayRef(alongDest + 1, loops.end())));
  if (innerCount <= model.maxCombinedRangeCount / std::ssize(tile.ranges))
    return std::nullopt;

  int64_t extent = alongDest->extent.getConstantTerm();
  int64_t blockCount = std::max<int64_t>(
      llvm::divideNearest(extent * rangeBytes, model.combiningBatchBytes), 1);
  int64_t tripCount = llvm::divideCeilSigned(extent, blockCount);
  if (tripCount * rangeBytes <= model.minCombinedSequenceBytes)
    return std::nullopt;
  std::rotate(alongDest, alongDest + 1, loops.end() - 1);
  return LoopBlocking{loops.size() - 2, tripCount};
}
