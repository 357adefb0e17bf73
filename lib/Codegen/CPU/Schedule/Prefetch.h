//===- Prefetch.h - Asks early for what later tiles need --------*- C++ -*-===//

#ifndef REBLOCK_CODEGEN_CPU_SCHEDULE_PREFETCH_H
#define REBLOCK_CODEGEN_CPU_SCHEDULE_PREFETCH_H

#include "LoopNest.h"
#include "MemoryFootprint.h"

namespace mlir::reblock {

/// Makes each tile of `nest` prefetch the lines that it will need a few
/// kilobytes later, if they are likely to miss the cache. The processor
/// prefetches only long sequential accesses by itself.
void planPrefetches(LoopNest &nest, const MemoryFootprint &footprint,
                    const CpuModel &model);

} // namespace mlir::reblock

#endif // REBLOCK_CODEGEN_CPU_SCHEDULE_PREFETCH_H
