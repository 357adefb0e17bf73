//===- TileSizes.cpp - Tiles for long and short extents -------------------===//

#include "TileSizes.h"

#include "../../MachineModel/CompileBudget.h"
#include "LoopOrder.h"
#include "TransposeBlocking.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::reblock;

static bool isPlainRange(const Tile &tile) {
  return tile.ranges.size() == 1 && tile.lanes.size() == 1 &&
         tile.countInstructions() <=
             2 * static_cast<int64_t>(tile.stores.size());
}

/// Covers a range of up to twice `width` with one tile from each end, as
/// `memcpy` does, and a shorter one likewise with narrower tiles.
static LoopNest tileShortRange(const Assignment &assignment, size_t position,
                               int64_t width, const TileContext &context) {

  SmallVector<int64_t> limits(assignment.domain.ivs.size(), 1);
  if (width < context.model.minOverlappedLaneCount)
    return tileForAnySize(assignment, limits, context);

  Expr spare = assignment.domain.ivs[position].extent - width;
  Assignment ends = assignment;
  InductionVar end = context.factory.create(2),
               lane = context.factory.create(width);
  ends.domain.replace(position, {end, lane},
                      end.getValue() * spare + lane.getValue(),
                      ends.getExprs());
  limits.insert(limits.begin() + position + 1, width);
  LoopNest nest = tileForAnySize(ends, limits, context);
  return LoopNest::getVersioned(
      {{spare, kMaxInt}}, std::move(nest),
      tileShortRange(assignment, position, width / 2, context));
}

LoopNest reblock::tileForAnySize(Assignment assignment,
                                 SmallVector<int64_t> limits,
                                 const TileContext &context) {
  TiledAssignment choice = chooseTile(assignment, limits, context);
  Predicate isLong;
  size_t position = 0;
  for (auto [i, iv, count] :
       llvm::enumerate(assignment.domain.ivs, choice.shape)) {
    if (count == 1 || provablyLessEqual(count, iv.extent))
      continue;
    isLong.push_back({iv.extent - count, kMaxInt});
    limits[i] = std::max<int64_t>(count / CompileBudget::kNarrowingFactor, 1);
    position = i;
  }

  LoopNest shorter;
  if (isLong.size() == 1 && isPlainRange(choice.tile)) {
    shorter = tileShortRange(assignment, position, choice.shape[position] / 2,
                             context);
  } else if (!isLong.empty()) {
    // The loop order and the threads' shares gain from knowing the bound.
    if (isLong.size() == 1) {
      InductionVar bounded = context.factory.create(min(
          assignment.domain.ivs[position].extent, choice.shape[position] - 1));
      assignment.domain.replace(position, bounded, bounded.getValue(),
                                assignment.getExprs());
    }
    shorter = tileForAnySize(assignment, limits, context);
  }
  LoopNest nest{orderLoops(choice.assignment, computeProduct(choice.shape),
                           context.keepsWriteOrder, context.model)};
  if (context.isLarge && context.model.hasNonTemporalStores)
    nest.blocking = blockTranspose(choice, nest.loops, context.model);
  if (!nest.blocking) {
    if (!context.keepsWriteOrder)
      nest.blocking =
          blockSmallStrideLoop(choice.assignment, nest.loops, context.model);
    nest.alternatingLoops = findAlternatingOrderLoops(
        choice.assignment, nest.loops, context.keepsWriteOrder, context.model);
  }
  nest.body = std::move(choice);
  if (isLong.empty())
    return nest;
  return LoopNest::getVersioned(isLong, std::move(nest), std::move(shorter));
}
