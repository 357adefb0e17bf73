//===- Schedule.h - Chooses the nest of a CPU kernel ------------*- C++ -*-===//

#ifndef REBLOCK_CODEGEN_CPU_SCHEDULE_SCHEDULE_H
#define REBLOCK_CODEGEN_CPU_SCHEDULE_SCHEDULE_H

#include "LoopNest.h"
#include "MemoryFootprint.h"

namespace mlir::reblock {

/// Past the cache, the nest has only tiles, whose stores can be non-temporal.
LoopNest scheduleLoopNest(const KernelEmitContext &emitContext,
                          const MemoryFootprint &footprint,
                          const CpuModel &model);

} // namespace mlir::reblock

#endif // REBLOCK_CODEGEN_CPU_SCHEDULE_SCHEDULE_H
