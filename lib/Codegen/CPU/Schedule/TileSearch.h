//===- TileSearch.h - Chooses the loops that become lanes -------*- C++ -*-===//

#ifndef REBLOCK_CODEGEN_CPU_SCHEDULE_TILESEARCH_H
#define REBLOCK_CODEGEN_CPU_SCHEDULE_TILESEARCH_H

#include "../../MachineModel/CpuModel.h"
#include "../../Tile/Tile.h"

namespace mlir::reblock {

/// What all tiles of one kernel are planned with.
struct TileContext {
  const CpuModel &model;
  InductionVarFactory &factory;
  /// Whether the result is known to be large enough for non-temporal stores.
  bool isLarge;
  /// Whether the order of the writes matters far more than that of the reads.
  bool keepsWriteOrder;
};

/// Lines that later tiles will need, to be requested if `predicate` holds.
struct Prefetches {
  /// Null for the result.
  Value tensor;
  RangeCheck predicate;
  /// The node that they precede, in the order of `Tile::walk`. Without one,
  /// they precede the tile.
  std::optional<unsigned> nodeIndex = {};
  std::vector<Expr> addresses = {};
};

struct TiledAssignment {
  /// For each induction variable of the given domain, how many of its values a
  /// tile takes.
  SmallVector<int64_t> shape;
  /// In terms of the tile's lanes. The domain has one induction variable for
  /// each of the given ones, which counts tiles.
  Assignment assignment;
  Tile tile;
  std::vector<Prefetches> prefetches = {};
  /// In a `WriteSegment`: the slot of each of the tile's ranges.
  std::vector<Expr> slots = {};
};

/// Plans a few tiles that are contiguous in the destination and in the sources,
/// and returns the one that costs least for each element. A tile takes at most
/// `limits[i]` values of induction variable i, and needs that induction
/// variable to have as many as it takes: the last tile of a loop overlaps the
/// one before.
TiledAssignment chooseTile(const Assignment &assignment,
                           ArrayRef<int64_t> limits,
                           const TileContext &context);

} // namespace mlir::reblock

#endif // REBLOCK_CODEGEN_CPU_SCHEDULE_TILESEARCH_H
