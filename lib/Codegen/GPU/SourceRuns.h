//===- SourceRuns.h - The contiguous reads of a tile ------------*- C++ -*-===//

#ifndef REBLOCK_CODEGEN_GPU_SOURCERUNS_H
#define REBLOCK_CODEGEN_GPU_SOURCERUNS_H

#include "../Fusion/ScalarExpr.h"

namespace mlir::reblock {

/// How far the loads of a rectangular tile read on, with no gap of a sector.
class SourceRuns {
public:
  struct Run {
    int64_t bytes;
    /// The position of the loop along which a larger tile has a longer run.
    size_t limit;
  };

  explicit SourceRuns(const Assignment &assignment);

  /// The shortest run that could be longer, for a tile of `shape`.
  std::optional<Run> findShortest(ArrayRef<int64_t> shape) const;

private:
  struct Source {
    int64_t laneBytes;
    /// Each loop that moves the address, as a stride in bytes and a position.
    SmallVector<std::pair<int64_t, size_t>> loops;
  };

  SmallVector<int64_t> extents;
  SmallVector<Source, 1> sources;
};

} // namespace mlir::reblock

#endif // REBLOCK_CODEGEN_GPU_SOURCERUNS_H
