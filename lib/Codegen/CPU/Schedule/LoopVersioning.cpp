//===- LoopVersioning.cpp - Kernels that may assume more ------------------===//

#include "LoopVersioning.h"

#include "../../Tile/Strides.h"
#include "LoopPeeling.h"

using namespace mlir;
using namespace mlir::reblock;

static KernelVersion specialize(Assignment assignment, Assumptions facts) {
  assignment.specialize(facts);
  return {facts.takePredicate(), std::move(assignment)};
}

KernelVersion reblock::assumeSizesAtLeast(const Assignment &assignment,
                                          const Expr &extent, int64_t least) {
  Assumptions facts;
  extent.walk([&](const Atom &atom) {
    if (atom.kind == AtomKind::Symbol)
      facts.assumeAtLeast(atom, least);
  });
  return specialize(assignment, facts);
}

KernelVersion reblock::assumeInteriorRow(const Assignment &row) {
  SmallVector<InductionVar> inside = row.domain.ivs;
  row.scalarExpr.walk([&](const ScalarExpr &node) {
    llvm::append_range(inside, node.reductions);
  });
  KernelVersion version{{}, row};
  for (const RangeCheck &rangeCheck : getTripCountChecks(row)) {
    if (dependsOnAny(rangeCheck, inside))
      continue;
    version.predicate.push_back(rangeCheck);
    assume(version.assignment, rangeCheck);
  }
  return version;
}

/// The atom that `extent` is a multiple of, if it is a size or a quotient.
static const Atom *getCount(const Expr &extent) {
  ArrayRef<Expr::Term> terms = extent.getTerms();
  if (terms.size() != 1 || terms[0].factors.size() != 1 ||
      extent.getConstantTerm() != 0)
    return nullptr;
  const Atom *count = terms[0].factors[0].get();
  return llvm::is_contained(
             {AtomKind::Symbol, AtomKind::FloorDiv, AtomKind::ExactDiv},
             count->kind)
             ? count
             : nullptr;
}

/// Channels have no border, and are contiguous on one side. On the other side
/// they are contiguous too, or whole images apart.
static const Atom *findChannelCount(const Assignment &assignment) {
  Strides strides(assignment);
  SmallVector<RangeCheck> rangeChecks = getBoundaryChecks(assignment);
  auto isUnit = [](Stride stride) {
    return stride.isStatic && stride.estimate == 1;
  };
  for (const InductionVar &iv : llvm::reverse(assignment.domain.ivs)) {
    const Atom *count = getCount(iv.extent);
    if (!count || llvm::any_of(rangeChecks, [&](const RangeCheck &rangeCheck) {
          return rangeCheck.value.dependsOn(iv.id);
        }))
      continue;
    Stride dest = strides.getDest(iv);
    // In a pad's interior, the channels of a whole row are one run.
    if (llvm::any_of(assignment.domain.ivs, [&](const InductionVar &outer) {
          return !outer.extent.isConstant() && strides.continues(outer, iv);
        }))
      return nullptr;
    for (Stride source : strides.getSources(iv))
      if ((isUnit(dest) && (isUnit(source) || !source.isStatic)) ||
          (isUnit(source) && !dest.isStatic))
        return count;
  }
  return nullptr;
}

SmallVector<KernelVersion, 0>
reblock::assumeFewChannels(const Assignment &assignment,
                           int64_t maxChannelCount) {
  SmallVector<KernelVersion, 0> cases;
  const Atom *count = findChannelCount(assignment);
  if (!count || assignment.domain.ivs.size() < 2)
    return cases;
  for (int64_t channels : llvm::seq<int64_t>(1, maxChannelCount + 1)) {
    Assumptions facts;
    // Strides have the dividend of a quotient, so that is fixed instead.
    if (const Atom *dividend = count->lhs.getAtom();
        dividend && count->rhs.isConstant())
      facts.assumeEqual(*dividend, count->rhs * channels);
    else
      facts.assumeEqual(*count, channels);
    cases.push_back(specialize(assignment, facts));
  }
  return cases;
}
