//===- ThreadTile.cpp - What one GPU thread does at a time ----------------===//
//
// A tile whose lanes straddle a border takes a test and a load for each lane.
// So there is also a variant for the tiles that straddle none, which moves
// vectors.
//
//===----------------------------------------------------------------------===//

#include "ThreadTile.h"

#include "../Tile/Strides.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::reblock;

namespace {
/// Rewrites an assignment for where no border lies among the iterations of some
/// induction variables, and collects the predicate for that.
class BorderRemover {
public:
  BorderRemover(Assignment &assignment, ArrayRef<InductionVar> ivs)
      : assignment(assignment), ivs(ivs) {
    assignment.scalarExpr.walk([&](const ScalarExpr &node) {
      llvm::append_range(reductions, node.reductions);
    });
  }

  Predicate run() {
    for (Expr *expr : assignment.getAllExprs())
      *expr = rewrite(*expr);
    auto rewriteAll = [&](MutableArrayRef<RangeCheck> rangeChecks) {
      for (RangeCheck &rangeCheck : rangeChecks)
        if (std::optional<Span> span = getSpan(rangeCheck))
          rangeCheck.value = requireSameSide(*span, rangeCheck.size);
    };
    rewriteAll(assignment.domain.rangeChecks);
    assignment.scalarExpr.walk(
        [&](ScalarExpr &node) { rewriteAll(node.rangeChecks); });
    assignment.scalarExpr.simplify();
    return predicate;
  }

private:
  /// The values from `least` to `least + length`.
  struct Span {
    Expr least;
    int64_t length;
  };

  /// Null unless the value is linear in `ivs`, and may fit in the size.
  std::optional<Span> getSpan(const RangeCheck &range) const {
    if (dependsOnAny(range, reductions) || dependsOnAny({range.size, 0}, ivs))
      return std::nullopt;
    Span span{range.value, 0};
    for (const InductionVar &iv : ivs) {
      std::optional<Expr> stride = range.value.getStride(iv.id);
      if (!stride || !stride->isConstant() ||
          !llvm::isInt<16>(stride->getConstantTerm()))
        return std::nullopt;
      int64_t step = stride->getConstantTerm(),
              last = iv.extent.getConstantTerm() - 1;
      span.least = span.least.replaceInductionVar(iv.id, step < 0 ? last : 0);
      span.length += std::abs(step) * last;
    }
    if (span.length == 0 || provablyLessEqual(range.size, span.length))
      return std::nullopt;
    return span;
  }

  void require(const RangeCheck &rangeCheck) {
    if (!provablyInside(rangeCheck.value, rangeCheck.size) &&
        !llvm::is_contained(predicate, rangeCheck))
      predicate.push_back(rangeCheck);
  }

  /// Requires that all of `span` is inside [0, `size`), or none of it. Returns
  /// a value that stands for it.
  Expr requireSameSide(const Span &span, const Expr &size) {
    Expr greatest = span.least + span.length;
    if (!provablyLessEqual(0, span.least))
      require({1 - outside(greatest, span.length), 1});
    if (size != kMaxInt && !provablyLess(greatest, size))
      require({1 - outside(greatest - size, span.length), 1});
    return span.least;
  }

  Expr rewrite(const Expr &expr) {
    return expr.replace([&](const Atom &atom) -> std::optional<Expr> {
      if (atom.isVariable() || !atom.hasInductionVars ||
          atom.kind == AtomKind::Min || atom.kind == AtomKind::Max ||
          atom.kind == AtomKind::ExactDiv)
        return std::nullopt;
      Expr value = rewrite(atom.lhs), size = rewrite(atom.rhs);
      std::optional<Span> span = getSpan({value, size});
      if (!span)
        return Expr::apply(atom.kind, value, size);
      Expr remainder = mod(span->least, size);
      switch (atom.kind) {
      case AtomKind::Outside:
        return outside(requireSameSide(*span, size), size);
      case AtomKind::FloorDiv:
        require({remainder, size - span->length});
        return floorDiv(span->least, size);
      case AtomKind::Mod:
      case AtomKind::Wrap:
        require({remainder, size - span->length});
        return remainder + value - span->least;
      default:
        require({span->least, size - span->length});
        return value;
      }
    });
  }

  Assignment &assignment;
  ArrayRef<InductionVar> ivs;
  SmallVector<InductionVar> reductions;
  Predicate predicate;
};
} // namespace

ThreadTile::ThreadTile(ArrayRef<InductionVar> loops,
                       const Assignment &assignment,
                       ArrayRef<InductionVar> lanes, bool isInBlock)
    : loops(loops) {
  // Returns whether the variant always runs.
  auto addVariant = [&](Assignment variant, Predicate predicate,
                        ArrayRef<InductionVar> uniform) {
    llvm::append_range(predicate, BorderRemover(variant, uniform).run());
    if (llvm::any_of(predicate, provablyFails))
      return false;
    Tile tile(variant, lanes, getVectorWidth(variant.scalarExpr),
              GpuModel::kMaxAddendCount);
    variants.push_back({predicate, std::move(variant), std::move(tile)});
    return predicate.empty();
  };
  if (isInBlock) {
    Assignment interior = assignment;
    Predicate predicate =
        BorderRemover(
            interior,
            llvm::to_vector(llvm::concat<const InductionVar>(loops, lanes)))
            .run();
    if (!predicate.empty())
      addVariant(std::move(interior), predicate, lanes);
  }
  if (!addVariant(assignment, {}, lanes))
    addVariant(assignment, {}, {});
}

void reblock::flattenDomain(Assignment &assignment, const Expr &iteration) {
  IterationDomain &domain = assignment.domain;

  bool isInOrder = assignment.dest == getRowMajorIndex(domain.ivs);
  for (Expr rest = iteration; !domain.ivs.empty();) {
    size_t last = domain.ivs.size() - 1;
    Expr extent = domain.ivs[last].extent;
    domain.replace(last, {}, last == 0 ? rest : mod(rest, extent),
                   assignment.getExprs());
    rest = floorDiv(rest, extent);
  }
  if (isInOrder)
    assignment.dest = iteration;
  assignment.scalarExpr.simplify();
}

int64_t reblock::getVectorWidth(const ScalarExpr &scalarExpr) {
  return GpuModel::kAccessBytes / getLaneBytes(scalarExpr);
}

bool reblock::fitsInThread(ArrayRef<int64_t> shape,
                           const ScalarExpr &scalarExpr) {
  int64_t limit = std::min(GpuModel::kMaxLaneCount,
                           GpuModel::kMaxTileBytes / getLaneBytes(scalarExpr));
  return llvm::all_of(shape, [&](int64_t size) { return size <= limit; }) &&
         computeProduct(shape) <= limit;
}

int64_t reblock::getAlignedLaneCount(const Expr &address, int64_t laneCount) {
  while (!isMultiple(address, laneCount))
    laneCount /= 2;
  return laneCount;
}
