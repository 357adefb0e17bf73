//===- MemoryFootprint.h - Bytes moved versus cache size --------*- C++ -*-===//

#ifndef REBLOCK_CPU_SCHEDULE_MEMORYFOOTPRINT_H
#define REBLOCK_CPU_SCHEDULE_MEMORYFOOTPRINT_H

#include "../../Emit/KernelRewriter.h"
#include "../../MachineModel/CpuModel.h"

namespace mlir::reblock {

/// With dynamic sizes, these range checks are left to run time.
struct MemoryFootprint {
  MemoryFootprint(const KernelEmitContext &emitContext, const CpuModel &model);

  /// Whether the same few rows are likely to be read repeatedly, from the
  /// cache.
  bool repeatsReads;
  /// Reads are cheap in any order. What costs is two threads writing lines that
  /// are near each other.
  RangeCheck isSmall;
  /// They are likely to go to memory.
  RangeCheck loadsMiss, storesMiss;
  /// Most of the result would leave the cache anyway, or the opposite.
  RangeCheck exceedsCache, fitsInCache;
};

} // namespace mlir::reblock

#endif // REBLOCK_CPU_SCHEDULE_MEMORYFOOTPRINT_H
