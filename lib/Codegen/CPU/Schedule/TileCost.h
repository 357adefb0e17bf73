//===- TileCost.h - Estimates the time of a tile ----------------*- C++ -*-===//

#ifndef REBLOCK_CPU_SCHEDULE_TILECOST_H
#define REBLOCK_CPU_SCHEDULE_TILECOST_H

#include "TileSearch.h"

namespace mlir::reblock {

/// Roughly the issue slots that one run of `plan` takes, with lanes of
/// `laneBytes`.
double getCost(const ShufflePlan &plan, int64_t laneBytes,
               const CpuModel &model);

/// The same for `tile`.
double getCost(const Tile &tile, const TileContext &context);

} // namespace mlir::reblock

#endif // REBLOCK_CPU_SCHEDULE_TILECOST_H
