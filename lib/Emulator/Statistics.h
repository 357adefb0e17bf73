//===- Statistics.h - What the emulator counts ------------------*- C++ -*-===//

#ifndef REBLOCK_EMULATOR_STATISTICS_H
#define REBLOCK_EMULATOR_STATISTICS_H

#include <cstdint>

namespace mlir::reblock {

struct EmulatorStatistics {
  /// The distinct bytes and sectors of global memory that each thread block
  /// touched, summed over all blocks.
  struct Traffic {
    uint64_t byteCount, sectorCount;
  };

  /// These count from the last call of `reblockEmulatorTakeStatistics`. Traffic
  /// is counted only once there has been such a call, since that is slow.
  Traffic read, written;
  uint64_t instructionCount;
  /// Libraries, pools, allocations and references to contexts that exist.
  int64_t resourceCount;
};

} // namespace mlir::reblock

extern "C" [[gnu::visibility("default")]] void
reblockEmulatorTakeStatistics(mlir::reblock::EmulatorStatistics *statistics);

#endif // REBLOCK_EMULATOR_STATISTICS_H
