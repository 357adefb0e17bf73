//===- TransposeBlocking.h - Long writes for large transposes ---*- C++ -*-===//
//
// A tile that stores parts of lines in many rows is best repeated along those
// rows, so that its stores can be combined. It does so for a block of the
// source's rows, which stays cached while the next columns are read.
//
//===----------------------------------------------------------------------===//

#ifndef REBLOCK_CPU_SCHEDULE_TRANSPOSEBLOCKING_H
#define REBLOCK_CPU_SCHEDULE_TRANSPOSEBLOCKING_H

#include "LargeStrides.h"
#include "TileSearch.h"

namespace mlir::reblock {

/// If `loops` scatter the stores of `body`, reorders them for a blocking.
std::optional<LoopBlocking> blockTranspose(const TiledAssignment &body,
                                           MutableArrayRef<InductionVar> loops,
                                           const CpuModel &model);

} // namespace mlir::reblock

#endif // REBLOCK_CPU_SCHEDULE_TRANSPOSEBLOCKING_H
