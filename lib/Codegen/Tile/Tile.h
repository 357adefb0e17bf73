//===- Tile.h - The vector code for a block of iterations -------*- C++ -*-===//
//
// A tile is the innermost part of a kernel: a few induction variables with
// static extents, unrolled into vector lanes. Every index is evaluated at every
// lane at compile time. Lanes whose addresses differ by a constant, and whose
// range checks agree, form an access group and move as vectors. The same
// analysis thus gives plain copies, shuffles, transposes, borders and, at
// worst, scalar moves.
//
//===----------------------------------------------------------------------===//

#ifndef REBLOCK_CODEGEN_TILE_TILE_H
#define REBLOCK_CODEGEN_TILE_TILE_H

#include "../Fusion/ScalarExpr.h"
#include "ShufflePlan.h"

namespace mlir::reblock {

/// Range checks that are left to run time. None means true.
using Predicate = SmallVector<RangeCheck, 0>;

/// Memory at constant offsets from `base`, to be touched only if `predicate`.
struct MemoryAccessGroup {
  Expr base;
  Predicate predicate;
};

/// How a node of a scalar expression gives a list of vectors.
struct TileNode {
  /// Lanes of a vector that take a range check's fill, unless `predicate` is
  /// given and holds.
  struct Blend {
    std::optional<Predicate> predicate;
    SmallVector<unsigned, 0> lanes;
  };

  /// Whether vector `index` of a select is that of its second operand.
  bool takesWholeFill(unsigned index) const {
    return blends[index].size() == 1 && !blends[index][0].predicate &&
           blends[index][0].lanes.size() == widths[index];
  }
  bool hasBlends() const {
    return llvm::any_of(blends, [](auto &each) { return !each.empty(); });
  }

  /// The scalar expression's node, without its operands. Here `rangeChecks` are
  /// only those that all lanes share, and `reductions` only those that stay
  /// loops.
  ScalarExpr scalarExpr;
  std::vector<TileNode> operands = {};
  std::vector<unsigned> widths = {};

  /// For a load. Its operand, if it has one, is the scalar for fill lanes and
  /// for access groups whose predicate fails.
  ShufflePlan shufflePlan = {};
  std::vector<MemoryAccessGroup> accessGroups = {};
  /// For a range check, by vector.
  std::vector<SmallVector<Blend, 0>> blends = {};
  /// For a sum: its operand has this many vectors for each of its own.
  unsigned numAddends = 1;
  /// The extents of the unrolled loops, whose product that is.
  SmallVector<unsigned, 2> addendShape = {};
  /// Whether the other loops are emitted as a copy of the body for each
  /// iteration.
  bool repeatsBody = false;
};

struct Tile {
  /// Consecutive stores that cover `length` elements with no gap.
  struct ContiguousRange {
    unsigned firstStore, numStores;
    int64_t length;
  };

  /// Plans `assignment` over the induction variables `lanes`, which must not
  /// occur in the extent of a sum. The last induction variables of a sum are
  /// unrolled up to `maxAddends`.
  Tile(const Assignment &assignment, ArrayRef<InductionVar> lanes,
       unsigned maxWidth, unsigned maxAddends);

  /// Visits each node, with the number of times that it is estimated to run.
  void walk(function_ref<void(const TileNode &, int64_t)> visit) const;

  /// Whether each range is whole lines, if the result starts on one.
  bool writesWholeLines(int64_t lineBytes) const;
  /// About how many lines or pages of `blockBytes` the tile's loads start in.
  int64_t countLoadedBlocks(int64_t blockBytes) const;
  /// The instructions of one kind in the tile's code.
  int64_t count(ShufflePlan::Instruction::Kind kind) const;
  /// The loads, shuffles and stores that the tile is estimated to take.
  int64_t countInstructions() const;

  SmallVector<InductionVar> lanes;
  /// Range checks of the domain that all lanes share.
  Predicate predicate;
  /// Where each vector of `root` is stored.
  std::vector<MemoryAccessGroup> accessGroups;
  std::vector<Element> stores;
  std::vector<ContiguousRange> ranges;
  TileNode root;
};

/// Whether `expr` is provably a multiple of `factor`.
bool isMultiple(const Expr &expr, int64_t factor);

/// The value of `expr` if each unknown size were of a typical magnitude.
int64_t estimate(const Expr &expr);

} // namespace mlir::reblock

#endif // REBLOCK_CODEGEN_TILE_TILE_H
