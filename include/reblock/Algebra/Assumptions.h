//===- Assumptions.h - What is known about run-time sizes -------*- C++ -*-===//
//
// An atom's own range holds everywhere. `Assumptions` are the facts that hold
// in only one loop nest or one version of a kernel: ranges, divisibility and
// non-emptiness. Each comes with the run-time check that establishes it:
//
//   Assumptions assumptions;
//   assumptions.assumeAtLeast(*n.getAtom(), 8);
//   assumptions.simplify(min(n, 4)) == 4;
//   assumptions.getCondition();               // 0 <= n - 8
//
//===----------------------------------------------------------------------===//

#ifndef REBLOCK_ALGEBRA_ASSUMPTIONS_H
#define REBLOCK_ALGEBRA_ASSUMPTIONS_H

#include "reblock/Algebra/IndexMap.h"

namespace mlir::reblock {

class Assumptions {
public:
  /// Whether `tryAssumePositive` may extend the predicate.
  enum class Mode : uint8_t { Fixed, Speculative };

  explicit Assumptions(Mode mode = Mode::Fixed) : mode(mode) {}

  /// The loops `ivs` have an iteration. That needs no predicate, since nothing
  /// runs otherwise.
  void assumeNonEmpty(ArrayRef<InductionVar> ivs);

  /// Each of these adds its fact to the predicate.
  void assumeAtLeast(const Atom &atom, int64_t minimum);
  void assumeEqual(const Atom &atom, const Expr &value);
  void assumeMultiple(const Atom &atom, int64_t factor);
  /// Returns whether `size` is proved, or from now on assumed, to be positive.
  bool tryAssumePositive(const Expr &size);

  /// Replaces each `min(size, 1)` in `expr` by 1 where `tryAssumePositive`
  /// allows.
  Expr dropEmptinessTests(const Expr &expr);

  /// The run-time checks under which the facts hold.
  ArrayRef<RangeCheck> getPredicate() const { return predicate; }
  /// Keeps the facts, for code that runs only where they hold, and allows no
  /// more speculation. Returns the predicate.
  SmallVector<RangeCheck, 0> takePredicate();

  /// An expression that equals `expr` wherever the facts hold.
  Expr simplify(const Expr &expr) const;
  /// False means "not proved".
  bool provesLessEqual(const Expr &lhs, const Expr &rhs) const;

private:
  bool dividesPositiveValue(const Expr &factor) const;

  Mode mode;
  SmallVector<RangeCheck, 0> predicate;
  SmallVector<Expr, 0> positiveValues;
  /// The keys are single atoms.
  SmallVector<std::pair<Expr, int64_t>, 0> minimums;
  SmallVector<std::pair<Expr, Expr>, 0> replacements;
};

} // namespace mlir::reblock

#endif // REBLOCK_ALGEBRA_ASSUMPTIONS_H
