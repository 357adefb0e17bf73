//===- HostCaches.h - The caches of the compiling machine -------*- C++ -*-===//

#ifndef REBLOCK_MACHINEMODEL_HOSTCACHES_H
#define REBLOCK_MACHINEMODEL_HOSTCACHES_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/SmallVector.h"

namespace mlir::reblock {

struct HostCache {
  int64_t bytes, wayCount;
};

/// The data caches of one core, from L1 outward. It is empty where Linux does
/// not list them.
SmallVector<HostCache> readHostCaches();

} // namespace mlir::reblock

#endif // REBLOCK_MACHINEMODEL_HOSTCACHES_H
