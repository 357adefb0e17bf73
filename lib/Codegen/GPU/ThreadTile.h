//===- ThreadTile.h - What one GPU thread does at a time --------*- C++ -*-===//

#ifndef REBLOCK_CODEGEN_GPU_THREADTILE_H
#define REBLOCK_CODEGEN_GPU_THREADTILE_H

#include "../MachineModel/GpuModel.h"
#include "../Tile/Tile.h"

namespace mlir::reblock {

/// One tile for each iteration of `loops`, which threads take in row-major
/// order.
struct ThreadTile {
  struct Variant {
    Predicate predicate;
    Assignment assignment;
    Tile tile;
  };

  /// Plans `assignment` over `lanes`. With `isInBlock`, `loops` are those of
  /// one thread block, and a block without a border skips the tests for it.
  ThreadTile(ArrayRef<InductionVar> loops, const Assignment &assignment,
             ArrayRef<InductionVar> lanes, bool isInBlock = false);

  SmallVector<InductionVar> loops;
  /// The first whose predicate holds runs. The last has none.
  std::vector<Variant> variants;
};

/// Replaces all induction variables of the domain by those of the row-major
/// position `iteration`.
void flattenDomain(Assignment &assignment, const Expr &iteration);

/// The most lanes of `scalarExpr` in one access.
int64_t getVectorWidth(const ScalarExpr &scalarExpr);

/// Whether a tile of `shape` fits in a thread's registers.
bool fitsInThread(ArrayRef<int64_t> shape, const ScalarExpr &scalarExpr);

/// The greatest power of 2, up to `laneCount`, that provably divides `address`.
int64_t getAlignedLaneCount(const Expr &address, int64_t laneCount);

} // namespace mlir::reblock

#endif // REBLOCK_CODEGEN_GPU_THREADTILE_H
