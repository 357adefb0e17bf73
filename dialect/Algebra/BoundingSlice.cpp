//===- BoundingSlice.cpp - The source elements of a tile ------------------===//
//
// The range of each destination axis bounds its induction variables, and those
// bound each source axis. The results are free of branches, so they hold for
// tiles whose offsets and sizes are known only at run time.
//
//===----------------------------------------------------------------------===//

#include "reblock/Algebra/IndexMap.h"

#include "llvm/ADT/STLExtras.h"

using namespace mlir;
using namespace mlir::reblock;

namespace {
/// Both ends are included.
struct ClosedRange {
  Expr first, last;
};
} // namespace

/// The values of `mod(x, modulus)` for `x` in `range`.
static ClosedRange getRemainders(const ClosedRange &range,
                                 const Expr &modulus) {
  Expr base = floorDiv(range.first, modulus) * modulus;
  Expr wraps = outside(range.last - base, modulus);
  return {(1 - wraps) * (range.first - base),
          min(range.last - base, modulus - 1)};
}

/// The positions that the boundary mode of the destination `axis` brings into
/// `range`.
static ClosedRange unfoldRange(const Axis &axis, ArrayRef<Expr> extents,
                               const ClosedRange &range) {
  if (axis.boundary == BoundaryMode::None ||
      axis.boundary == BoundaryMode::Constant)
    return range;
  Expr low = -axis.offset;
  Expr high = extents[axis.terms.front().iv] - axis.size - low;
  // Each of these is 1 if the range receives elements from that border.
  Expr takesLow = clamp(low + 1 - range.first, 0, 1);
  Expr takesHigh = clamp(range.last + high + 2 - axis.size, 0, 1);
  if (axis.boundary == BoundaryMode::Wrap) {
    takesLow = clamp(range.last + low + 1 - axis.size, 0, 1);
    takesHigh = clamp(high - range.first, 0, 1);
  }
  return {range.first - takesLow * (range.first + low),
          range.last + takesHigh * (axis.size + high - 1 - range.last)};
}

/// The indices to which the boundary mode of the source `axis` brings `range`.
static ClosedRange foldRange(const Axis &axis, const ClosedRange &range) {
  if (axis.boundary == BoundaryMode::Wrap)
    return getRemainders(range, axis.size);
  if (axis.boundary != BoundaryMode::Reflect &&
      axis.boundary != BoundaryMode::Symmetric)
    return range;
  // What leaves the tensor on one side comes back at the same distance.
  int64_t shift = axis.boundary == BoundaryMode::Symmetric;
  Expr end = axis.size - 1;
  return {
      min(max(range.first, -range.last - shift), end * 2 + shift - range.last),
      max(min(range.last, end * 2 + shift - range.first),
          -range.first - shift)};
}

/// Narrows `ivs` to the iterations that give the destination `axis` a `sum`.
static void solveRanges(const Axis &axis, ArrayRef<Expr> extents,
                        const ClosedRange &sum,
                        MutableArrayRef<ClosedRange> ivs) {
  if (axis.isWindow) {
    const Axis::Term &position = axis.terms[0], &tap = axis.terms[1];
    Expr reach = (extents[tap.iv] - 1) * tap.weight;
    ivs[position.iv] = {
        max(ceilDiv(sum.first - reach, position.weight), 0),
        min(floorDiv(sum.last, position.weight), extents[position.iv] - 1)};
    return;
  }
  bool isLeading = true;
  for (const auto &[iv, weight] : axis.terms) {
    if (extents[iv] == 1)
      continue;
    ClosedRange quotients{floorDiv(sum.first, weight),
                          floorDiv(sum.last, weight)};
    ivs[iv] = std::exchange(isLeading, false)
                  ? quotients
                  : getRemainders(quotients, extents[iv]);
  }
}

TensorSlice IndexMap::computeBoundingSlice(const TensorSlice &tile) const {
  SmallVector<ClosedRange, 0> ivs;
  for (const Expr &extent : extents)
    ivs.push_back({0, extent - 1});
  for (auto [axis, offset, size] :
       llvm::zip_equal(dest, tile.offsets, tile.sizes)) {
    if (axis.size == 0)
      continue;
    auto [first, last] =
        unfoldRange(axis, extents, {offset, offset + size - 1});
    solveRanges(axis, extents, {first - axis.offset, last - axis.offset}, ivs);
  }

  TensorSlice slice;
  for (const Axis &axis : source) {
    ClosedRange sum{axis.offset, axis.offset};
    for (const auto &[iv, weight] : axis.terms) {
      // A reversal is the only source of a negative weight.
      bool isReversed = provablyLess(weight, 0);
      sum.first =
          sum.first + weight * (isReversed ? ivs[iv].last : ivs[iv].first);
      sum.last =
          sum.last + weight * (isReversed ? ivs[iv].first : ivs[iv].last);
    }
    auto [first, last] = axis.size == 0 ? sum : foldRange(axis, sum);
    // An axis that passes through keeps a static tile size static.
    bool passesThrough = llvm::any_of(
        llvm::zip_equal(dest, tile.offsets, tile.sizes), [&](auto entry) {
          auto [destAxis, offset, size] = entry;
          return destAxis.size == axis.size && first == offset &&
                 last == offset + size - 1;
        });
    if (!passesThrough) {
      first = clamp(first, 0, max(axis.size - 1, 0));
      last = clamp(last, first, axis.size - 1);
    }
    slice.offsets.push_back(first);
    slice.sizes.push_back(last - first + 1);
  }
  return slice;
}
