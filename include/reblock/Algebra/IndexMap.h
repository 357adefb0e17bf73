//===- IndexMap.h - Which element goes where --------------------*- C++ -*-===//
//
// An `IndexMap` is a rectangular iteration domain. Each iteration names one
// source element and one destination element, and each coordinate of those is
// an offset plus a weighted sum of induction variables. For `space_to_batch`
// with block 2 and low padding 1, from 3x5 to 6x3:
//
//   loops         r < 2, n < 3, q < 3
//   source        (n, 2*q + r - 1), range-checked
//   destination   (3*r + n, q)
//
// A loop that the source lacks repeats elements, and one that the destination
// lacks sums them. Exchanging the two sides gives the adjoint, here
// `batch_to_space`.
//
//===----------------------------------------------------------------------===//

#ifndef REBLOCK_ALGEBRA_INDEXMAP_H
#define REBLOCK_ALGEBRA_INDEXMAP_H

#include "reblock/Algebra/Expr.h"

namespace mlir::reblock {

/// What becomes of a coordinate that is not in [0, size).
enum class BoundaryMode : uint8_t {
  /// There is no such coordinate.
  None,
  /// A source reads the fill value there, and a destination drops the element.
  Constant,
  /// The coordinate is brought into range. A destination sums what meets.
  Reflect,
  Symmetric,
  Clamp,
  Wrap,
};

/// One dimension of a source or destination.
struct Axis {
  struct Term {
    unsigned iv;
    Expr weight;
  };

  Expr size;
  /// Most significant first.
  SmallVector<Term, 2> terms;
  Expr offset = 0;
  BoundaryMode boundary = BoundaryMode::None;
  /// The terms are a window's position and tap, with static weights, and may
  /// overlap or leave gaps. Otherwise they are the digits of a mixed-radix
  /// number.
  bool isWindow = false;
};

/// The condition `0 <= value < size`.
struct RangeCheck {
  Expr value, size;

  bool operator==(const RangeCheck &other) const {
    return value == other.value && size == other.size;
  }
};

/// A loop variable and its extent.
struct InductionVar {
  unsigned id;
  Expr extent;

  Expr getValue() const { return Expr::inductionVar(id, extent); }
};

/// Creates induction variables that differ from all earlier ones.
class InductionVarFactory {
public:
  InductionVar create(const Expr &extent) { return {nextId++, extent}; }
  SmallVector<InductionVar> create(ArrayRef<Expr> extents);

private:
  unsigned nextId = 0;
};

SmallVector<Expr> getValues(ArrayRef<InductionVar> ivs);

/// The order of the additions in a sum over several loops.
enum class SumOrder : uint8_t {
  /// Into one accumulator. A back end may split a long sum.
  RowMajor,
  /// Along the first loop, then those sums along the second, and so on, in
  /// every back end. No extent depends on another of the loops.
  ByDimension,
};

/// How one destination element is read: the sum over `reductions` of the source
/// element at `coordinates`, or of the fill value where a range check fails.
struct SourceIndexing {
  SmallVector<Expr> coordinates;
  SmallVector<RangeCheck> rangeChecks;
  /// Outermost first. An extent may depend on the destination coordinates.
  SmallVector<InductionVar> reductions;
  SumOrder sumOrder = SumOrder::RowMajor;
};

/// A rectangular part of a tensor.
struct TensorSlice {
  SmallVector<Expr> offsets, sizes;
};

struct IndexMap {
  SmallVector<Expr> extents;
  SmallVector<Axis, 4> source, dest;
  SumOrder sumOrder = SumOrder::RowMajor;

  /// The map that adds `low` and `high` around a tensor of `sizes`.
  static IndexMap getPadding(ArrayRef<Expr> sizes, ArrayRef<Expr> low,
                             ArrayRef<Expr> high, BoundaryMode boundary);

  unsigned addInductionVar(const Expr &extent);
  /// Adds a dimension that both sides share.
  void addSharedAxis(const Expr &size);
  /// An axis that counts through `ivs`, most significant first.
  Axis getRadixAxis(ArrayRef<unsigned> ivs) const;

  IndexMap getAdjoint() const { return {extents, dest, source, sumOrder}; }
  SmallVector<Expr> getSourceSizes() const;
  SmallVector<Expr> getDestSizes() const;

  /// Whether a source element is read at several iterations, other than through
  /// a boundary mode: by windows, or along a loop that the source lacks.
  bool repeatsSource() const;
  /// Whether a destination element may be a sum of several source elements.
  bool addsElements() const;

  /// Why the map cannot be solved, unless all of this is provable:
  ///
  /// - Each induction variable is in at most one term of the destination.
  /// - A window there has two terms, with positive static weights.
  /// - Any other axis there is a mixed-radix number that reaches each index,
  ///   and leaves the range only if it has a boundary mode.
  /// - A mode other than `Constant` there applies to a single term.
  std::optional<std::string> findDefect() const;

  /// Solves the map for the destination element at `coordinates`.
  SourceIndexing computeSourceIndexing(ArrayRef<Expr> coordinates,
                                       InductionVarFactory &factory) const;

  /// A slice of the source that holds each element that `tile` of the
  /// destination reads.
  TensorSlice computeBoundingSlice(const TensorSlice &tile) const;
};

/// Prints the loops, and the assignment at each iteration.
raw_ostream &operator<<(raw_ostream &os, const IndexMap &map);

} // namespace mlir::reblock

#endif // REBLOCK_ALGEBRA_INDEXMAP_H
