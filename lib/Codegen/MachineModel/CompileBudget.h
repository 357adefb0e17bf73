//===- CompileBudget.h - Limits that bound compile time ---------*- C++ -*-===//

#ifndef REBLOCK_MACHINEMODEL_COMPILEBUDGET_H
#define REBLOCK_MACHINEMODEL_COMPILEBUDGET_H

#include <cstddef>
#include <cstdint>

namespace mlir::reblock {

/// These hold on every target, and keep compile time linear in the program.
struct CompileBudget {
  /// The addresses that a tile computes for its prefetches of the next block.
  static constexpr int64_t kMaxPrefetchGroupCount = 4;

  /// Of one kernel. For long chains of ops.
  static constexpr unsigned kMaxFusionStepCount = 64;
  /// Of one element, and of all branches together.
  static constexpr unsigned kMaxLoadCount = 12;
  static constexpr unsigned kMaxNodeCount = 64;
  static constexpr unsigned kMaxTotalLoadCount = 32;
  static constexpr unsigned kMaxTotalNodeCount = 160;
  /// A longer concat, or chain of insertions, is several kernels that write
  /// slices of one buffer.
  static constexpr size_t kMaxConcatOperandCount = 16;
  static constexpr unsigned kMaxInsertionCount = 8;
  /// Of one coordinate. For chains of reshapes, and of mirror pads.
  static constexpr unsigned kMaxCoordinateComplexity = 400;
  static constexpr unsigned kMaxMirrorDepth = 3;
  static constexpr unsigned kMaxSplitsWithoutProgress = 4;
  /// Of a linalg payload.
  static constexpr size_t kMaxPayloadOpCount = 1024;

  /// Of one tile. For odd channel counts, and for windows.
  static constexpr int64_t kMaxTileVectorCount = 52;
  static constexpr unsigned kMaxAddendCount = 8;
  /// The shapes that are tried have this many vectors in a range, or up to this
  /// many if they take a whole loop.
  static constexpr int64_t kRangeVectorCount = 4;
  static constexpr int64_t kMaxWholeLoopVectorCount = 16;
  /// Tiles for short dynamic rows, and partial source vectors, are narrower by
  /// this factor.
  static constexpr int64_t kNarrowingFactor = 4;
  /// The latest partial vectors that a shuffle tries to share. For transposes.
  static constexpr size_t kMaxSearchedBinCount = 8;

  /// The ranges that are searched for contiguous ones. For patches.
  static constexpr int64_t kMaxMergedRangeCount = 128;

  /// The splits of loops at which the source changes. For concats.
  static constexpr unsigned kMaxSourceSplitCount = 32;
  /// Of the bounds of such a split, which repeat those of the splits before it.
  static constexpr unsigned kMaxSplitComplexity = 24;
  /// For pads of many dimensions.
  static constexpr unsigned kMaxPeeledLoopCount = 2;
  static constexpr unsigned kMaxPeeledCheckCount = 8;
  /// A loop of up to this many iterations is not peeled or versioned, and a
  /// border up to this wide is unrolled.
  static constexpr int64_t kMaxBorderWidth = 8;
  /// The greatest size that is assumed in order to make a border static, and
  /// the widest tile for smaller sizes.
  static constexpr int64_t kMaxAssumedSize = 64;
  /// The instructions of all versions for one channel count.
  static constexpr int64_t kMaxChannelVersionSize = 32;

  /// For programs with many results, ops or in-place updates.
  static constexpr unsigned kMaxInlinedTensorCheckCount = 8;
  static constexpr unsigned kMaxBlockLength = 256;
  static constexpr unsigned kMaxInPlaceChainLength = 8;
};

/// What plans take an unknown size to be.
struct SizeEstimates {
  /// It has many divisors, so that strides compare as they would if static.
  static constexpr int64_t kDimension = 240;
  /// A row is odd, so that every tile size pays for a remainder.
  static constexpr int64_t kRowLength = 999;
  static constexpr int64_t kMaxReductionTripCount = 16;
};

} // namespace mlir::reblock

#endif // REBLOCK_MACHINEMODEL_COMPILEBUDGET_H
