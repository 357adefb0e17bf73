//===- GpuModel.h - What GPU code is tuned for ------------------*- C++ -*-===//

#ifndef REBLOCK_MACHINEMODEL_GPUMODEL_H
#define REBLOCK_MACHINEMODEL_GPUMODEL_H

#include <cstdint>

namespace mlir::reblock {

struct GpuModel {
  /// The unit in which the device reads memory.
  static constexpr int64_t kSectorBytes = 32;
  /// The widest access of one thread.
  static constexpr int64_t kAccessBytes = 16;
  static constexpr int64_t kBlockThreadCount = 256;
  /// Of a temporary buffer.
  static constexpr int64_t kBufferAlignment = 64;

  static constexpr int64_t kMaxGridSize = (int64_t{1} << 31) - 1;
  /// What every CUDA 12 driver passes to a kernel.
  static constexpr int64_t kMaxParameterBytes = 4096;
  /// A larger constant is copied to the device, rather than printed in the PTX.
  static constexpr int64_t kMaxInlineConstantBytes = 4096;

  /// These bound a thread's registers. For transposes and col2im.
  static constexpr int64_t kMaxTileBytes = 128;
  static constexpr int64_t kMaxLaneCount = 64;
  static constexpr unsigned kMaxAddendCount = 4;
  /// Where a vector crosses rows, each lane computes its own address, which
  /// limits how many pay. For short dynamic rows.
  static constexpr int64_t kMaxRangeLaneCount = 8;

  /// A thread block that reads shorter runs of the source goes through shared
  /// memory. For transposes, and for space-to-batch with short rows.
  static constexpr int64_t kMinSourceRunBytes = 128;
  /// A block tile grows to the first size, and on to the second while its runs
  /// are short. Eight such blocks fit in a multiprocessor's shared memory.
  static constexpr int64_t kBlockTileBytes = 8 << 10;
  static constexpr int64_t kMaxBlockTileBytes = 16 << 10;
  /// A run of the result should be this many times one of the source, since its
  /// ends are written element by element.
  static constexpr int64_t kDestRunWeight = 2;
  /// A smaller result takes no longer than its launch.
  static constexpr int64_t kMinPromotedBytes = 1024;
  /// Dynamic sizes must fill this fraction of a block tile.
  static constexpr int64_t kMinOccupancyDivisor = 8;

  /// The instructions of a thread tile's indices, and of a load that is shifted
  /// into place. They choose a tile's shape.
  static constexpr int64_t kThreadTileCost = 30;
  static constexpr int64_t kRealignedLoadCost = 24;

  /// A sum of this many addends is split, if there are too few results to fill
  /// the device. For the gradient of a wide edge pad.
  static constexpr int64_t kMinSplitAddendCount = 512;
  static constexpr int64_t kMaxSplitResultCount = 1 << 16;
  /// Of one thread in such a split, and of all results together.
  static constexpr int64_t kSplitAddendCount = 64;
  static constexpr int64_t kMaxPartialSumCount = 1 << 20;
};

} // namespace mlir::reblock

#endif // REBLOCK_MACHINEMODEL_GPUMODEL_H
