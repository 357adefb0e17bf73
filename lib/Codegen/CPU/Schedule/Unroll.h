//===- Unroll.h - Chooses the loops to unroll -------------------*- C++ -*-===//

#ifndef REBLOCK_CPU_SCHEDULE_UNROLL_H
#define REBLOCK_CPU_SCHEDULE_UNROLL_H

#include "LoopNest.h"

namespace mlir::reblock {

/// Unrolls short loops around each tile, unless they are partitioned or
/// blocked.
void unrollLoops(LoopNest &nest, const CpuModel &model);

} // namespace mlir::reblock

#endif // REBLOCK_CPU_SCHEDULE_UNROLL_H
