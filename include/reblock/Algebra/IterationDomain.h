//===- IterationDomain.h - Loops with linear indices ------------*- C++ -*-===//
//
// Composing index maps leaves divisions. An `IterationDomain` removes them by
// choosing other induction variables for the same iterations:
//
//   i < 6:         div(i, 2) + 3*mod(i, 2)
//   q < 3, r < 2:  q + 3*r                     with i = 2*q + r
//
// It also collapses induction variables that only occur together. What is left
// is the loop nest that a person would write. A division that no choice removes
// stays.
//
//===----------------------------------------------------------------------===//

#ifndef REBLOCK_ALGEBRA_ITERATIONDOMAIN_H
#define REBLOCK_ALGEBRA_ITERATIONDOMAIN_H

#include "reblock/Algebra/Assumptions.h"

namespace mlir::reblock {

struct IterationDomain {
  /// In row-major order of the iterations.
  SmallVector<InductionVar> ivs;
  /// The iterations where a range check fails are not in the domain.
  SmallVector<RangeCheck> rangeChecks;

  /// Collapses and strip-mines induction variables, and rewrites `exprs` to
  /// match. Up to `maxSplitsWithoutProgress` splits may leave as many divisions
  /// as there were. A split by a run-time size needs `assumptions` to rule out
  /// 0, which would leave no iteration.
  void simplify(ArrayRef<Expr *> exprs, Assumptions &assumptions,
                InductionVarFactory &factory,
                unsigned maxSplitsWithoutProgress = 0);
  /// Replaces the induction variable at `position` by `parts`, in terms of
  /// which it has `value`.
  void replace(size_t position, ArrayRef<InductionVar> parts, const Expr &value,
               ArrayRef<Expr *> exprs);

private:
  SmallVector<Expr *> appendRangeChecks(ArrayRef<Expr *> exprs);
  bool collapseAt(size_t position, ArrayRef<Expr *> exprs,
                  InductionVarFactory &factory);
  void collapseLoops(ArrayRef<Expr *> exprs, InductionVarFactory &factory);
  /// Turns the range checks on a single induction variable into its range.
  void tightenLoopBounds(ArrayRef<Expr *> exprs, InductionVarFactory &factory);
  bool stripMineLoop(const Atom &division, ArrayRef<Expr *> exprs,
                     Assumptions &assumptions, InductionVarFactory &factory);
  bool stripMineOnce(ArrayRef<Expr *> exprs, Assumptions &assumptions,
                     InductionVarFactory &factory,
                     unsigned &maxSplitsWithoutProgress);
};

/// Drops the range checks that always hold, or hold wherever another does.
void dropImpliedRangeChecks(SmallVectorImpl<RangeCheck> &rangeChecks);

} // namespace mlir::reblock

#endif // REBLOCK_ALGEBRA_ITERATIONDOMAIN_H
