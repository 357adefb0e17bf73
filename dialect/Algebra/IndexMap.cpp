//===- IndexMap.cpp - Which element goes where ----------------------------===//

#include "reblock/Algebra/IndexMap.h"

#include "llvm/ADT/APInt.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <numeric>
#include <utility>

using namespace mlir;
using namespace mlir::reblock;

SmallVector<InductionVar> InductionVarFactory::create(ArrayRef<Expr> extents) {
  return llvm::map_to_vector(
      extents, [&](const Expr &extent) { return create(extent); });
}

SmallVector<Expr> reblock::getValues(ArrayRef<InductionVar> ivs) {
  return llvm::map_to_vector(
      ivs, [](const InductionVar &iv) { return iv.getValue(); });
}

IndexMap IndexMap::getPadding(ArrayRef<Expr> sizes, ArrayRef<Expr> low,
                              ArrayRef<Expr> high, BoundaryMode boundary) {
  IndexMap map;
  for (auto [size, before, after] : llvm::zip_equal(sizes, low, high)) {
    map.addSharedAxis(before + size + after);
    if (before != 0 || after != 0)
      map.source.back() = {size, map.dest.back().terms, -before, boundary};
  }
  return map;
}

unsigned IndexMap::addInductionVar(const Expr &extent) {
  extents.push_back(extent);
  return extents.size() - 1;
}

void IndexMap::addSharedAxis(const Expr &size) {
  Axis axis = getRadixAxis(addInductionVar(size));
  source.push_back(axis);
  dest.push_back(axis);
}

Axis IndexMap::getRadixAxis(ArrayRef<unsigned> ivs) const {
  Axis axis{1, {}};
  for (unsigned iv : llvm::reverse(ivs)) {
    axis.terms.insert(axis.terms.begin(), {iv, axis.size});
    axis.size = axis.size * extents[iv];
  }
  return axis;
}

static SmallVector<Expr> getSizes(ArrayRef<Axis> axes) {
  return llvm::map_to_vector(axes, [](const Axis &axis) { return axis.size; });
}

SmallVector<Expr> IndexMap::getSourceSizes() const { return getSizes(source); }

SmallVector<Expr> IndexMap::getDestSizes() const { return getSizes(dest); }

static size_t countTerms(ArrayRef<Axis> axes, unsigned iv) {
  size_t count = 0;
  for (const Axis &axis : axes)
    for (const Axis::Term &term : axis.terms)
      count += term.iv == iv;
  return count;
}

/// Whether several iterations may name one element of `side`.
static bool hasOverlap(ArrayRef<Expr> extents, ArrayRef<Axis> side) {
  return llvm::any_of(side, std::mem_fn(&Axis::isWindow)) ||
         llvm::any_of(llvm::seq<unsigned>(extents.size()), [&](unsigned iv) {
           return extents[iv] != 1 && countTerms(side, iv) == 0;
         });
}

static bool remapsCoordinate(const Axis &axis) {
  return axis.boundary != BoundaryMode::None &&
         axis.boundary != BoundaryMode::Constant;
}

bool IndexMap::repeatsSource() const { return hasOverlap(extents, source); }

bool IndexMap::addsElements() const {
  return hasOverlap(extents, dest) || llvm::any_of(dest, remapsCoordinate);
}

static std::optional<std::string> findAxisDefect(const Axis &axis,
                                                 ArrayRef<Expr> extents) {
  if (remapsCoordinate(axis) && axis.terms.size() != 1)
    return llvm::formatv("to have 1 term under its boundary mode, but got {0}",
                         axis.terms.size());
  if (axis.isWindow) {
    if (axis.terms.size() == 2 &&
        llvm::all_of(axis.terms, [](const Axis::Term &term) {
          return term.weight.getConstant() > 0;
        }))
      return std::nullopt;
    return "to be a window of 2 terms with positive static weights";
  }
  Expr count = 1;
  for (const Axis::Term &term : llvm::reverse(axis.terms)) {
    if (extents[term.iv] != 1 && !provablyEqual(term.weight, count))
      return llvm::formatv("to have weight {0} for d{1}, but got {2}",
                           count.str(), term.iv, term.weight.str());
    count = count * extents[term.iv];
  }
  if (axis.boundary == BoundaryMode::None
          ? axis.offset == 0 && provablyEqual(count, axis.size)
          : provablyLessEqual(axis.offset, 0) &&
                provablyLessEqual(axis.size - axis.offset, count))
    return std::nullopt;
  return llvm::formatv("to cover size {0}, but got {1} indices from {2}",
                       axis.size.str(), count.str(), axis.offset.str());
}

std::optional<std::string> IndexMap::findDefect() const {
  for (const Axis &axis : llvm::concat<const Axis>(source, dest))
    for (const Axis::Term &term : axis.terms)
      if (term.iv >= extents.size())
        return llvm::formatv("expected an extent for d{0}, but got {1} extents",
                             term.iv, extents.size());
  for (unsigned iv : llvm::seq<unsigned>(extents.size()))
    if (size_t count = countTerms(dest, iv); count > 1)
      return llvm::formatv(
          "expected d{0} in at most 1 term of the destination, but got {1}", iv,
          count);
  for (auto [dim, axis] : llvm::enumerate(dest))
    if (std::optional<std::string> defect = findAxisDefect(axis, extents))
      return llvm::formatv("expected destination axis {0} {1}", dim, *defect);
  return std::nullopt;
}

raw_ostream &reblock::operator<<(raw_ostream &os, const IndexMap &map) {
  auto printAxes = [&](ArrayRef<Axis> axes) {
    static constexpr StringLiteral kModeNames[] = {
        "", "constant", "reflect", "symmetric", "clamp", "wrap"};
    llvm::interleaveComma(axes, os, [&](const Axis &axis) {
      Expr sum = axis.offset;
      for (const Axis::Term &term : axis.terms)
        sum = sum +
              Expr::inductionVar(term.iv, map.extents[term.iv]) * term.weight;
      if (axis.boundary == BoundaryMode::None)
        os << sum;
      else
        os << kModeNames[std::to_underlying(axis.boundary)] << '(' << sum
           << ", " << axis.size << ')';
    });
  };
  for (auto [iv, extent] : llvm::enumerate(map.extents))
    os << (iv == 0 ? "  for d" : ", d") << iv << " < " << extent;
  os << (map.extents.empty() ? "  out[" : "\n    out[");
  printAxes(map.dest);
  os << (map.addsElements() ? "] += in[" : "] = in[");
  printAxes(map.source);
  return os << "]\n";
}

/// Returns the `x` in [0, modulus) with `value * x == 1 (mod modulus)`.
static int64_t getModularInverse(int64_t value, int64_t modulus) {
  int64_t inverse = 1, nextInverse = 0;
  for (int64_t next = modulus; next != 0;) {
    inverse = std::exchange(nextInverse, inverse - value / next * nextInverse);
    value = std::exchange(next, value % next);
  }
  return llvm::mod(inverse, modulus);
}

namespace {
/// Finds the induction variables behind destination coordinates, then the
/// source's.
class Solver {
public:
  Solver(const IndexMap &map, InductionVarFactory &factory)
      : map(map), factory(factory), ivs(map.extents.size()) {}

  SourceIndexing solve(ArrayRef<Expr> coordinates) {
    for (auto [axis, coordinate] : llvm::zip_equal(map.dest, coordinates)) {
      Expr sum = unfold(axis, coordinate) - axis.offset;
      if (axis.isWindow)
        solveWindow(axis, sum);
      else
        solveRadix(axis, sum);
    }
    for (unsigned iv : llvm::seq<unsigned>(ivs.size()))
      if (countTerms(map.dest, iv) == 0)
        ivs[iv] = addReduction(map.extents[iv]);
    for (const Axis &axis : map.source)
      indexing.coordinates.push_back(getSourceCoordinate(axis));
    indexing.sumOrder = map.sumOrder;
    return indexing;
  }

private:
  Expr addReduction(const Expr &extent) {
    if (extent == 1)
      return 0;
    return indexing.reductions.emplace_back(factory.create(extent)).getValue();
  }

  void addRangeCheck(const Expr &value, const Expr &size) {
    if (!provablyInside(value, size))
      indexing.rangeChecks.push_back({value, size});
  }

  /// Enumerates the positions that the boundary mode brings to `index`. Each
  /// count is written so that it is plainly 1 away from the border.
  Expr unfold(const Axis &axis, const Expr &index) {
    if (axis.boundary == BoundaryMode::None ||
        axis.boundary == BoundaryMode::Constant)
      return index;
    Expr size = axis.size, low = -axis.offset;
    Expr high = map.extents[axis.terms.front().iv] - size - low;
    if (low == 0 && high == 0)
      return index;

    if (axis.boundary == BoundaryMode::Clamp) {
      Expr before = low * outside(index - 1, size);
      Expr after = high * outside(index + 1, size);
      return index - before + addReduction(before + after + 1);
    }
    if (axis.boundary == BoundaryMode::Wrap) {
      Expr isBorder = outside(index - high, size - low - high);
      Expr before = isBorder * floorDiv(index + low, size);
      Expr after = isBorder * floorDiv(size - 1 - index + high, size);
      return index + (addReduction(before + after + 1) - before) * size;
    }

    // The element itself, then its image in each mirror that shows it.
    int64_t skip = axis.boundary == BoundaryMode::Reflect;
    auto isShown = [&](const Expr &distance, const Expr &width) {
      return clamp(min(distance + 1 - skip, width + skip - distance), 0, 1);
    };
    Expr inLow = isShown(index, low), inHigh = isShown(size - 1 - index, high);
    Expr first = low == 0 ? 0 : low + skip, last = high == 0 ? 0 : high + skip;
    Expr isBorder = outside(index - first, size - first - last);
    Expr image = addReduction(isBorder * (inLow + inHigh) + 1);
    return index + min(image, 1) * (skip - 1 - index * 2) +
           max(image - inLow, 0) * (size - skip) * 2;
  }

  void solveRadix(const Axis &axis, const Expr &sum) {
    // The sum is in range wherever it is used, even if that cannot be proved.
    bool isLeading = true;
    for (const Axis::Term &term : axis.terms) {
      const Expr &extent = map.extents[term.iv];
      if (extent == 1)
        continue;
      Expr iv = floorDiv(sum, term.weight);
      ivs[term.iv] = std::exchange(isLeading, false) ? iv : mod(iv, extent);
    }
  }

  /// Solves `sum == position * stride + tap * dilation`. The taps that fit are
  /// one residue class, so no iteration is spent on the others.
  void solveWindow(const Axis &axis, const Expr &sum) {
    const Axis::Term &position = axis.terms[0], &tap = axis.terms[1];
    int64_t stride = position.weight.getConstantTerm();
    int64_t dilation = tap.weight.getConstantTerm();
    int64_t common = std::gcd(stride, dilation), period = stride / common;
    addRangeCheck(mod(sum, common), 1);

    Expr reduced = floorDiv(sum, common);
    int64_t step = dilation / common;
    Expr firstTap =
        mod(mod(reduced, period) * getModularInverse(step, period), period);
    Expr round = addReduction(ceilDiv(map.extents[tap.iv], period));
    ivs[tap.iv] = firstTap + round * period;
    ivs[position.iv] = floorDiv(reduced, period) -
                       floorDiv(firstTap * step, period) - round * step;
    for (const Axis::Term &term : axis.terms)
      addRangeCheck(ivs[term.iv], map.extents[term.iv]);
  }

  Expr getSourceCoordinate(const Axis &axis) {
    Expr sum = axis.offset;
    for (const Axis::Term &term : axis.terms)
      sum = sum + ivs[term.iv] * term.weight;
    switch (axis.boundary) {
    case BoundaryMode::Constant:
      addRangeCheck(sum, axis.size);
      return sum;
    case BoundaryMode::None:
      return sum;
    case BoundaryMode::Reflect:
      return Expr::apply(AtomKind::Reflect, sum, axis.size);
    case BoundaryMode::Symmetric:
      return Expr::apply(AtomKind::Symmetric, sum, axis.size);
    case BoundaryMode::Clamp:
      return Expr::apply(AtomKind::Clamp, sum, axis.size);
    case BoundaryMode::Wrap:
      return Expr::apply(AtomKind::Wrap, sum, axis.size);
    }
    llvm_unreachable("unknown boundary");
  }

  const IndexMap &map;
  InductionVarFactory &factory;
  SmallVector<Expr> ivs;
  SourceIndexing indexing;
};
} // namespace

SourceIndexing
IndexMap::computeSourceIndexing(ArrayRef<Expr> coordinates,
                                InductionVarFactory &factory) const {
  return Solver(*this, factory).solve(coordinates);
}
