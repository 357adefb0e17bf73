//===- IterationDomain.cpp - Loops with linear indices --------------------===//

#include "reblock/Algebra/IterationDomain.h"

#include "llvm/ADT/STLExtras.h"

#include <numeric>

using namespace mlir;
using namespace mlir::reblock;

static bool implies(const RangeCheck &tightenLoopBounds,
                    const RangeCheck &wide) {
  Expr shift = wide.value - tightenLoopBounds.value;
  return !shift.hasInductionVars() && provablyLessEqual(0, shift) &&
         provablyLessEqual(tightenLoopBounds.size + shift, wide.size);
}

void reblock::dropImpliedRangeChecks(SmallVectorImpl<RangeCheck> &rangeChecks) {
  for (size_t i = rangeChecks.size(); i-- != 0;) {
    const RangeCheck &rangeCheck = rangeChecks[i];
    if (provablyInside(rangeCheck.value, rangeCheck.size) ||
        llvm::any_of(rangeChecks, [&](const RangeCheck &other) {
          return &other != &rangeCheck && implies(other, rangeCheck);
        }))
      rangeChecks.erase(rangeChecks.begin() + i);
  }
}

SmallVector<Expr *> IterationDomain::appendRangeChecks(ArrayRef<Expr *> exprs) {
  SmallVector<Expr *> all(exprs);
  for (RangeCheck &rangeCheck : rangeChecks)
    all.push_back(&rangeCheck.value);
  return all;
}

void IterationDomain::replace(size_t position, ArrayRef<InductionVar> parts,
                              const Expr &value, ArrayRef<Expr *> exprs) {
  for (Expr *expr : appendRangeChecks(exprs))
    *expr = expr->replaceInductionVar(ivs[position].id, value);
  ivs.insert(ivs.erase(ivs.begin() + position), parts.begin(), parts.end());
}

bool IterationDomain::collapseAt(size_t position, ArrayRef<Expr *> exprs,
                                 InductionVarFactory &factory) {
  const InductionVar &outer = ivs[position], &inner = ivs[position + 1];
  InductionVar merged = factory.create(outer.extent * inner.extent);
  Expr value = merged.getValue() - outer.getValue() * inner.extent;
  SmallVector<Expr *> all = appendRangeChecks(exprs);
  SmallVector<Expr> rewritten;
  for (Expr *expr : all) {
    rewritten.push_back(expr->replaceInductionVar(inner.id, value));
    if (rewritten.back().dependsOn(outer.id))
      return false;
  }
  for (auto [expr, result] : llvm::zip_equal(all, rewritten))
    *expr = result;
  ivs.erase(ivs.begin() + position + 1);
  ivs[position] = merged;
  return true;
}

void IterationDomain::collapseLoops(ArrayRef<Expr *> exprs,
                                    InductionVarFactory &factory) {
  llvm::erase_if(ivs, [](const InductionVar &iv) { return iv.extent == 1; });
  for (size_t inner = ivs.size(); inner-- > 1;)
    collapseAt(inner - 1, exprs, factory);
}

/// After how many steps of `stride` a multiple of `divisor` is reached.
static std::optional<Expr> getPeriod(const Expr &stride, const Expr &divisor) {
  if (stride.isConstant() && divisor.isConstant()) {
    int64_t modulus = divisor.getConstantTerm();
    return modulus / std::gcd(stride.getConstantTerm() % modulus, modulus);
  }
  auto [period, rest] = divide(divisor, stride);
  return rest == 0 ? std::optional(period) : std::nullopt;
}

bool IterationDomain::stripMineLoop(const Atom &division,
                                    ArrayRef<Expr *> exprs,
                                    Assumptions &assumptions,
                                    InductionVarFactory &factory) {
  for (auto [position, iv] : llvm::enumerate(ivs)) {
    std::optional<Expr> stride = division.lhs.getStride(iv.id);
    if (!stride || *stride == 0)
      continue;
    std::optional<Expr> period = getPeriod(*stride, division.rhs);
    if (!period || *period == 1 || provablyLessEqual(iv.extent, *period))
      continue;

    // Shifting by the dividend's offset starts each period at a multiple.
    Expr shift;
    if (*stride * *period == division.rhs) {
      Expr offset = division.lhs.replace([](const Atom &atom) {
        return atom.hasInductionVars ? std::optional<Expr>(0) : std::nullopt;
      });
      shift = floorDiv(offset, *stride);
      shift = shift - floorDiv(shift, *period) * *period;
    }
    Expr extent = iv.extent;
    auto [count, rest] = divide(extent, *period);
    bool isRagged = shift != 0 || rest != 0;
    // Skip an uneven split if `period` >= kLongPeriod and `extent` <= 4 *
    // `period`: too many of the resulting iterations would fail the added range
    // check.
    constexpr int64_t kLongPeriod = 64;
    if (isRagged && ((provablyLessEqual(kLongPeriod, *period) &&
                      provablyLessEqual(extent, *period * 4)) ||
                     !assumptions.tryAssumePositive(*period)))
      continue;
    InductionVar outer =
        factory.create(isRagged ? ceilDiv(extent + shift, *period) : count);
    InductionVar inner = factory.create(*period);
    Expr value = outer.getValue() * *period + inner.getValue() - shift;
    replace(position, {outer, inner}, value, exprs);
    if (isRagged)
      rangeChecks.push_back({value, extent});
    return true;
  }
  return false;
}

static SmallVector<Atom> getDivisions(ArrayRef<Expr *> exprs) {
  SmallVector<Atom> divisions;
  for (Expr *expr : exprs)
    expr->walk([&](const Atom &atom) {
      auto isSame = [&](const Atom &known) {
        return known.lhs == atom.lhs && known.rhs == atom.rhs;
      };
      if ((atom.kind == AtomKind::FloorDiv || atom.kind == AtomKind::Mod) &&
          atom.hasInductionVars && !atom.rhs.hasInductionVars() &&
          llvm::none_of(divisions, isSame))
        divisions.push_back(atom);
    });
  return divisions;
}

/// A split that removes no division can still make a long induction variable
/// linear, but it can also repeat without end. Each decrements
/// `maxSplitsWithoutProgress`.
bool IterationDomain::stripMineOnce(ArrayRef<Expr *> exprs,
                                    Assumptions &assumptions,
                                    InductionVarFactory &factory,
                                    unsigned &maxSplitsWithoutProgress) {
  SmallVector<Atom> divisions = getDivisions(exprs);
  for (const Atom &division : divisions) {
    IterationDomain trial = *this;
    Assumptions trialAssumptions = assumptions;
    SmallVector<Expr> copies(llvm::make_pointee_range(exprs));
    SmallVector<Expr *> handles(llvm::make_pointer_range(copies));
    if (!trial.stripMineLoop(division, handles, trialAssumptions, factory))
      continue;
    if (getDivisions(handles).size() >= divisions.size()) {
      if (maxSplitsWithoutProgress == 0 || !division.rhs.isConstant())
        continue;
      --maxSplitsWithoutProgress;
    }
    *this = std::move(trial);
    assumptions = std::move(trialAssumptions);
    for (auto [expr, copy] : llvm::zip_equal(exprs, copies))
      *expr = std::move(copy);
    return true;
  }
  return false;
}

void IterationDomain::tightenLoopBounds(ArrayRef<Expr *> exprs,
                                        InductionVarFactory &factory) {
  for (size_t position : llvm::seq(ivs.size())) {
    InductionVar iv = ivs[position];
    auto *rangeCheck = llvm::find_if(rangeChecks, [&](const RangeCheck &each) {
      Expr first = iv.getValue() - each.value;
      return first.isConstant() && each.size.isConstant() &&
             provablyLessEqual(2, each.size) && provablyLessEqual(0, first) &&
             provablyInside(first + each.size - 1, iv.extent);
    });
    if (rangeCheck == rangeChecks.end())
      continue;
    InductionVar inside = factory.create(rangeCheck->size);
    Expr value = inside.getValue() + iv.getValue() - rangeCheck->value;
    rangeChecks.erase(rangeCheck);
    replace(position, inside, value, exprs);
  }
}

void IterationDomain::simplify(ArrayRef<Expr *> exprs, Assumptions &assumptions,
                               InductionVarFactory &factory,
                               unsigned maxSplitsWithoutProgress) {
  assumptions.assumeNonEmpty(ivs);
  collapseLoops(exprs, factory);
  while (stripMineOnce(exprs, assumptions, factory, maxSplitsWithoutProgress))
    ;
  dropImpliedRangeChecks(rangeChecks);
  collapseLoops(exprs, factory);
  tightenLoopBounds(exprs, factory);
}
