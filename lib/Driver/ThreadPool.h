//===- ThreadPool.h - The threads of loaded code ----------------*- C++ -*-===//

#ifndef REBLOCK_DRIVER_THREADPOOL_H
#define REBLOCK_DRIVER_THREADPOOL_H

#include "reblock-c/ThreadPool.h"

namespace mlir::reblock {

constexpr unsigned kMaxThreadCount = 4096;

/// Returns the process's pool, limited to `threadCount` threads. 0 stands for
/// `OMP_NUM_THREADS`, or else for the processors that the process may use.
///
/// Unlike OpenMP, it works beside another library's runtime and after `fork`.
ReblockThreadPool getThreadPool(unsigned threadCount = 0);

} // namespace mlir::reblock

#endif // REBLOCK_DRIVER_THREADPOOL_H
