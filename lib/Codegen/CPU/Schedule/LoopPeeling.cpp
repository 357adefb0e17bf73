//===- LoopPeeling.cpp - Splits a loop into interior and border -----------===//

#include "LoopPeeling.h"

#include "../../MachineModel/CompileBudget.h"

using namespace mlir;
using namespace mlir::reblock;

SmallVector<RangeCheck> reblock::getBoundaryModeRanges(Assignment assignment) {
  SmallVector<RangeCheck> ranges;
  for (const Expr *expr : assignment.getAllExprs())
    expr->walk([&](const Atom &atom) {
      if (atom.isBoundary())
        ranges.push_back({atom.lhs, atom.rhs});
    });
  return ranges;
}

SmallVector<RangeCheck>
reblock::getBoundaryChecks(const Assignment &assignment) {
  SmallVector<RangeCheck> rangeChecks;
  auto add = [&](const RangeCheck &rangeCheck) {
    if (rangeCheck.value.hasInductionVars() &&
        !rangeCheck.size.hasInductionVars() &&
        !llvm::is_contained(rangeChecks, rangeCheck))
      rangeChecks.push_back(rangeCheck);
  };
  llvm::for_each(assignment.domain.rangeChecks, add);
  assignment.scalarExpr.walk(
      [&](const ScalarExpr &node) { llvm::for_each(node.rangeChecks, add); });
  llvm::for_each(getBoundaryModeRanges(assignment), add);
  return rangeChecks;
}

/// The range of `iv` in which `rangeCheck` holds whatever the other induction
/// variables are.
static std::optional<std::pair<Expr, Expr>> solve(const RangeCheck &rangeCheck,
                                                  const InductionVar &iv) {
  std::optional<Expr> stride = rangeCheck.value.getStride(iv.id);
  if (!stride || *stride == 0)
    return std::nullopt;
  if (provablyLessEqual(*stride, -1))
    return solve({rangeCheck.size - 1 - rangeCheck.value, rangeCheck.size}, iv);
  Expr rest = rangeCheck.value.replaceInductionVar(iv.id, 0);
  std::optional<Expr> least = rest.getLowerBound(), most = rest.getUpperBound();
  if (!least || !most || !provablyLessEqual(1, *stride))
    return std::nullopt;
  return std::pair{ceilDiv(-*least, *stride),
                   floorDiv(rangeCheck.size - 1 - *most, *stride) + 1};
}

/// The least small constant that is known to be at least `width`, if any.
static Expr roundUp(const Expr &width) {
  for (int64_t bound = 0;
       !width.isConstant() && bound <= CompileBudget::kMaxBorderWidth; ++bound)
    if (provablyLessEqual(width, bound))
      return bound;
  return width;
}

void reblock::assume(Assignment &assignment, const RangeCheck &rangeCheck) {
  llvm::erase(assignment.domain.rangeChecks, rangeCheck);
  assignment.scalarExpr.walk(
      [&](ScalarExpr &node) { llvm::erase(node.rangeChecks, rangeCheck); });
  for (Expr *expr : assignment.getAllExprs())
    *expr = expr->replace([&](const Atom &atom) -> std::optional<Expr> {
      if (!atom.isBoundary() || !(RangeCheck{atom.lhs, atom.rhs} == rangeCheck))
        return std::nullopt;
      return atom.kind == AtomKind::Outside ? 0 : atom.lhs;
    });
}

/// Gives the interior the iterations from `begin` to `end`, which are not
/// negative.
static void restrictLoops(PeeledLoops &peeled, size_t position, Expr begin,
                          Expr end, InductionVarFactory &factory) {
  InductionVar iv = peeled.interior.domain.ivs[position];
  begin = min(begin, iv.extent);
  end = max(end, begin);
  for (auto [region, from, to] :
       {std::tuple<Assignment *, Expr, Expr>{&peeled.before, 0, begin},
        {&peeled.interior, begin, end},
        {&peeled.after, end, iv.extent}}) {
    InductionVar part = factory.create(to - from);
    region->domain.replace(position, part, part.getValue() + from,
                           region->getExprs());
  }
}

std::optional<PeeledLoops>
reblock::splitAtRangeCheck(const Assignment &assignment, size_t position,
                           const RangeCheck &rangeCheck,
                           InductionVarFactory &factory) {
  const InductionVar &iv = assignment.domain.ivs[position];
  std::optional<std::pair<Expr, Expr>> range = solve(rangeCheck, iv);
  if (!range || rangeCheck.size.hasInductionVars() ||
      rangeCheck.value.replaceInductionVar(iv.id, 0).hasInductionVars())
    return std::nullopt;
  Expr begin = max(range->first, 0), end = clamp(range->second, 0, iv.extent);
  if (begin.getComplexity() + end.getComplexity() + iv.extent.getComplexity() >
      CompileBudget::kMaxSplitComplexity)
    return std::nullopt;
  Assignment outside = assignment;
  outside.scalarExpr.walk([&](ScalarExpr &node) {
    while (llvm::is_contained(node.rangeChecks, rangeCheck))
      node = ScalarExpr(std::move(node.operands[1]));
  });
  PeeledLoops peeled{outside, assignment, outside};
  assume(peeled.interior, rangeCheck);
  restrictLoops(peeled, position, begin, end, factory);
  return peeled;
}

std::optional<PeeledLoops>
reblock::peelBoundaryIterations(const Assignment &assignment, size_t position,
                                InductionVarFactory &factory) {
  const InductionVar &iv = assignment.domain.ivs[position];
  PeeledLoops peeled{assignment, assignment, assignment};
  Expr begin = 0, end = iv.extent;
  // A range check on a mirrored coordinate becomes linear once the mirror is
  // gone.
  unsigned checkCount = 0;
  for (bool isNarrowed = true;
       isNarrowed && checkCount < CompileBudget::kMaxPeeledCheckCount;) {
    isNarrowed = false;
    for (const RangeCheck &rangeCheck : getBoundaryChecks(peeled.interior)) {
      std::optional<std::pair<Expr, Expr>> range = solve(rangeCheck, iv);
      if (!range)
        continue;
      Expr first = max(begin, range->first), last = min(end, range->second);
      if (provablyLessEqual(last, first))
        continue;
      assume(peeled.interior, rangeCheck);
      std::tie(begin, end, isNarrowed) = std::tuple(first, last, true);
      ++checkCount;
      break;
    }
  }
  if (checkCount == 0)
    return std::nullopt;

  // Widening a border to a constant lets it be unrolled.
  begin = roundUp(begin);
  end = iv.extent - roundUp(iv.extent - end);
  restrictLoops(peeled, position, begin, end, factory);
  return peeled;
}

SmallVector<RangeCheck>
reblock::getTripCountChecks(const Assignment &assignment) {
  SmallVector<RangeCheck> rangeChecks;
  assignment.scalarExpr.walk([&](const ScalarExpr &node) {
    for (const InductionVar &reduction : node.reductions)
      reduction.extent.walk([&](const Atom &atom) {
        if (RangeCheck rangeCheck{atom.lhs, atom.rhs};
            atom.kind == AtomKind::Outside && atom.hasInductionVars &&
            !llvm::is_contained(rangeChecks, rangeCheck))
          rangeChecks.push_back(rangeCheck);
      });
  });
  return rangeChecks;
}

/// The greatest value that `extent` has along `iv`, if both are small.
static std::optional<int64_t>
getMaxTripCount(const Expr &extent, const InductionVar &iv, int64_t maxLength) {
  if (!iv.extent.isConstant() ||
      iv.extent.getConstantTerm() > CompileBudget::kMaxBorderWidth)
    return std::nullopt;
  int64_t most = 0;
  for (int64_t value : llvm::seq(iv.extent.getConstantTerm())) {
    std::optional<int64_t> count =
        extent.replaceInductionVar(iv.id, value).getConstant();
    if (!count || *count > maxLength)
      return std::nullopt;
    most = std::max(most, *count);
  }
  return most;
}

void reblock::padReductionsToMaxTripCount(Assignment &assignment,
                                          int64_t maxLength,
                                          InductionVarFactory &factory) {
  assignment.scalarExpr.walk([&](ScalarExpr &sum) {
    for (InductionVar &reduction : sum.reductions) {
      for (const InductionVar &iv : assignment.domain.ivs) {
        if (!reduction.extent.dependsOn(iv.id))
          continue;
        std::optional<int64_t> most =
            getMaxTripCount(reduction.extent, iv, maxLength);
        if (!most)
          break;
        InductionVar level = factory.create(*most);
        ScalarExpr zero =
            ScalarExpr::getScalar({}, sum.operands.front().type, 0);
        Assignment addend{{}, 0, std::move(sum.operands.front())};
        for (Expr *expr : addend.getExprs())
          *expr = expr->replaceInductionVar(reduction.id, level.getValue());
        sum.operands.front() = ScalarExpr::getSelect(
            RangeCheck{reduction.extent - 1 - level.getValue(), *most},
            std::move(addend.scalarExpr), zero);
        reduction = level;
      }
    }
  });
}
