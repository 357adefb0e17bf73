//===- Partition.h - Divides loops among threads ----------------*- C++ -*-===//

#ifndef REBLOCK_CPU_SCHEDULE_PARTITION_H
#define REBLOCK_CPU_SCHEDULE_PARTITION_H

#include "LoopNest.h"

namespace mlir::reblock {

/// Chooses the outer loops of `nest` whose iterations threads divide.
void partitionLoops(LoopNest &nest, const CpuModel &model);

} // namespace mlir::reblock

#endif // REBLOCK_CPU_SCHEDULE_PARTITION_H
