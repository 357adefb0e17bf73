//===- StorePolicy.h - Chooses non-temporal stores --------------*- C++ -*-===//
//
// An ordinary store reads its cache line first. A non-temporal store does not,
// but needs a whole aligned line. Tiles that write such lines store them
// directly. Others may write to a buffer that joins their ranges into lines.
//
//===----------------------------------------------------------------------===//

#ifndef REBLOCK_CPU_SCHEDULE_STOREPOLICY_H
#define REBLOCK_CPU_SCHEDULE_STOREPOLICY_H

#include "LoopNest.h"
#include "MemoryFootprint.h"

namespace mlir::reblock {

/// Sets the store policy of each outermost version of `nest`, and returns
/// whether any has non-temporal stores.
bool chooseStorePolicies(LoopNest &nest, const MemoryFootprint &footprint,
                         const CpuModel &model);

} // namespace mlir::reblock

#endif // REBLOCK_CPU_SCHEDULE_STOREPOLICY_H
