//===- CpuModel.h - What CPU code is tuned for ------------------*- C++ -*-===//

#ifndef REBLOCK_MACHINEMODEL_CPUMODEL_H
#define REBLOCK_MACHINEMODEL_CPUMODEL_H

#include "mlir/IR/Location.h"

namespace mlir::reblock {

/// The parameters of CpuModel.def, and what is derived from them.
struct CpuModel {
  /// Byte shuffles before AVX-512 stay within this size.
  static constexpr int64_t kNarrowVectorBytes = 16;

  /// The model of the processor `cpu`. Each of `overrides` is `name=value`.
  static FailureOr<CpuModel> get(StringRef cpu, ArrayRef<std::string> overrides,
                                 Location loc);

  /// Roughly the instructions that it takes to shuffle two vectors of
  /// `operandBytes` in units of `unitBytes`.
  double getShuffleCost(int64_t operandBytes, int64_t unitBytes) const;

  /// A buffer on the stack leaves room in L1 for the lines that pass through.
  int64_t getScratchBytes() const { return l1CacheBytes / 2; }
  /// What a loop may touch before it returns to a line.
  int64_t getReuseDistanceBytes() const { return l1CacheBytes / 3; }
  /// What the rows of a window may take, if each line is to be fetched once.
  int64_t getCachedWindowBytes() const { return l1CacheBytes * 2 / 3; }
  /// A window's worth of shorter rows stays in L1 without blocking.
  int64_t getMinBlockedRowBytes() const { return l1CacheBytes / 8; }
  /// The other registers hold operands.
  int64_t getAccumulatorCount() const { return vectorRegisterCount * 3 / 4; }
  /// The iterations of a loop with `strideBytes` that form a block.
  int64_t getBlockTripCount(int64_t strideBytes) const {
    return std::max(2 * largeStrideBytes / strideBytes,
                    2 * maxBlockedTripCount);
  }

#define REBLOCK_PARAMETER(TYPE, NAME, DEFAULT, MINIMUM, MAXIMUM)               \
  TYPE NAME = DEFAULT;
#include "CpuModel.def"

  bool hasNonTemporalStores = false;
};

} // namespace mlir::reblock

#endif // REBLOCK_MACHINEMODEL_CPUMODEL_H
