//===- StorePolicy.cpp - Chooses non-temporal stores ----------------------===//

#include "StorePolicy.h"

using namespace mlir;
using namespace mlir::reblock;

static bool writesWholeLines(const LoopNest &nest, const CpuModel &model) {
  if (const auto *body = nest.getIf<TiledAssignment>())
    return body->tile.writesWholeLines(model.cacheLineBytes);
  ArrayRef<LoopNest> writers =
      nest.getParts().drop_front(nest.getIf<PromotedPair>() ? 1 : 0);
  return !writers.empty() && llvm::all_of(writers, [&](const LoopNest &part) {
    return writesWholeLines(part, model);
  });
}

/// Write combining takes a call for each range, and fills the window in which
/// the processor would wait for several sources at once. It does not pay on top
/// of a promotion.
static bool isWorthCombining(const LoopNest &version,
                             const MemoryFootprint &footprint,
                             const CpuModel &model) {
  bool isSimple = version.getBufferBytes() == 0, hasLongRange = false;
  version.walk([&](const Tile &tile) {
    isSimple &=
        footprint.repeatsReads || tile.countLoadedBlocks(model.pageBytes) <=
                                      model.maxCombinedSourcePageCount;
  });
  version.walkSegments([&](const WriteSegment &segment) {
    hasLongRange |= segment.maxRangeBytes >= model.minCombinedRangeBytes;
  });
  return isSimple && hasLongRange;
}

bool reblock::chooseStorePolicies(LoopNest &nest,
                                  const MemoryFootprint &footprint,
                                  const CpuModel &model) {
  if (!nest.getIf<Versioning>()) {
    planWriteSegments(nest, model);
    nest.stores = {writesWholeLines(nest, model),
                   isWorthCombining(nest, footprint, model)};
    if (!nest.stores.isCombined)
      nest.clearSegments();
    return nest.stores.isDirect || nest.stores.isCombined;
  }
  bool isNonTemporal = false;
  for (LoopNest &version : nest.getParts())
    isNonTemporal |= chooseStorePolicies(version, footprint, model);
  return isNonTemporal;
}
