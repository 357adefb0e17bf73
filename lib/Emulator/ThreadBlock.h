//===- ThreadBlock.h - Runs the blocks of a launch --------------*- C++ -*-===//
//
// Threads run one after another, each up to its next barrier. A byte of shared
// memory that one thread writes and another reads, with no barrier in between,
// is a fault.
//
//===----------------------------------------------------------------------===//

#ifndef REBLOCK_EMULATOR_THREADBLOCK_H
#define REBLOCK_EMULATOR_THREADBLOCK_H

#include "Device.h"
#include "HostKernels.h"
#include "Statistics.h"

namespace mlir::reblock {

struct LaunchConfig {
  static constexpr unsigned kMaxSharedBytes = 48 << 10;

  int device;
  unsigned gridSize, blockSize, sharedBytes;
};

/// What kernels must be compiled with.
const KernelHooks &getKernelHooks();

/// Runs `kernel`, and adds its instructions to `statistics`. With
/// `countsTraffic`, it adds its sectors too. Only one call may run at a time.
CudaResult runKernel(const HostKernel &kernel, void **parameters,
                     const LaunchConfig &config, const DeviceMemory &memory,
                     EmulatorStatistics &statistics, bool countsTraffic);

} // namespace mlir::reblock

#endif // REBLOCK_EMULATOR_THREADBLOCK_H
