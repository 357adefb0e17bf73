//===- WriteSegments.h - Loops that write contiguous ranges -----*- C++ -*-===//
//
// Reserving a range in the write-combining buffer takes a call. A segment makes
// one call serve as many tiles as write that range without a gap.
//
//===----------------------------------------------------------------------===//

#ifndef REBLOCK_CPU_SCHEDULE_WRITESEGMENTS_H
#define REBLOCK_CPU_SCHEDULE_WRITESEGMENTS_H

#include "../../MachineModel/CpuModel.h"
#include "../../Tile/Tile.h"

namespace mlir::reblock {

struct LoopNest;

/// Elements of the result, all of which are written if `predicate` holds.
struct WrittenRange {
  Expr begin;
  int64_t length;
  Predicate predicate;
};

/// Iterations that write each of `ranges` to the buffer's slot of that index.
struct WriteSegment {
  bool isStartedBy(const InductionVar &iv) const {
    return loop && loop->id == iv.id;
  }

  /// Each block of `tripCount` iterations of this loop is a segment. Without
  /// one, the whole nest is.
  std::optional<InductionVar> loop;
  int64_t tripCount;
  /// Of one iteration. The next continues each of them.
  std::vector<WrittenRange> ranges;
  int64_t elementBytes;
  /// The longest range of a whole block, and what a slot collects of them.
  int64_t maxRangeBytes, batchBytes;
};

/// Sets the segments in `nest`, whose loops must be partitioned already. A tile
/// with too many ranges is left out.
void planWriteSegments(LoopNest &nest, const CpuModel &model);

} // namespace mlir::reblock

#endif // REBLOCK_CPU_SCHEDULE_WRITESEGMENTS_H
