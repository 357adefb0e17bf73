//===- Numerics.h - Thresholds that decide rounding -------------*- C++ -*-===//

#ifndef REBLOCK_MACHINEMODEL_NUMERICS_H
#define REBLOCK_MACHINEMODEL_NUMERICS_H

#include <cstdint>

namespace mlir::reblock {

/// These decide the order of additions or the use of FMA, and so a result's
/// bits. They must not vary with the target.
struct Numerics {
  /// A convolution is fused, without FMA, if it has this few taps or channels.
  /// For depthwise layers, and filters on images.
  static constexpr int64_t kMaxFusedTapCount = 32;
  static constexpr int64_t kMaxFusedChannelCount = 4;
  /// For pooling other than sums.
  static constexpr int64_t kMaxUnrolledTapCount = 9;
};

} // namespace mlir::reblock

#endif // REBLOCK_MACHINEMODEL_NUMERICS_H
