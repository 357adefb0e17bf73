//===- CacheBlocking.h - Large transposes, a block at a time ----*- C++ -*-===//
//
// Memory is fast only for long runs, and no one order of a transpose has them
// on both sides. So the kernel takes a box of iterations that fits in the L2
// cache. It writes that in the order of the result, and meanwhile prefetches
// the next box in the order of the source.
//
//===----------------------------------------------------------------------===//

#ifndef REBLOCK_CODEGEN_CPU_SCHEDULE_CACHEBLOCKING_H
#define REBLOCK_CODEGEN_CPU_SCHEDULE_CACHEBLOCKING_H

#include "LoopNest.h"

namespace mlir::reblock {

/// Fails unless `assignment` has static sizes and one source, which the order
/// of the result reads in short runs. The source is prefetched if `loadsMiss`
/// holds.
std::optional<LoopNest> blockForCache(const Assignment &assignment,
                                      const RangeCheck &loadsMiss,
                                      const TileContext &context);

} // namespace mlir::reblock

#endif // REBLOCK_CODEGEN_CPU_SCHEDULE_CACHEBLOCKING_H
