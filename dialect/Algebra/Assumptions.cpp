//===- Assumptions.cpp - What is known about run-time sizes ---------------===//

#include "reblock/Algebra/Assumptions.h"

#include "llvm/ADT/STLExtras.h"

using namespace mlir;
using namespace mlir::reblock;

static Expr toExpr(const Atom &atom) {
  return Expr(std::make_shared<Atom>(atom));
}

template <typename Entries>
static auto lookupAtom(const Entries &entries, const Atom &atom) {
  const auto *entry = llvm::find_if(entries, [&](const auto &candidate) {
    return candidate.first.getAtom()->compare(atom) == 0;
  });
  return entry == entries.end() ? std::nullopt : std::optional(entry->second);
}

void Assumptions::assumeNonEmpty(ArrayRef<InductionVar> ivs) {
  for (const InductionVar &iv : ivs)
    if (!iv.extent.isConstant() &&
        !llvm::is_contained(positiveValues, iv.extent))
      positiveValues.push_back(iv.extent);
}

void Assumptions::assumeAtLeast(const Atom &atom, int64_t minimum) {
  if (lookupAtom(minimums, atom).value_or(atom.range.low) >= minimum)
    return;
  minimums.insert(minimums.begin(), {toExpr(atom), minimum});
  predicate.push_back({toExpr(atom) - minimum, kMaxInt});
}

void Assumptions::assumeEqual(const Atom &atom, const Expr &value) {
  replacements.emplace_back(toExpr(atom), value);
  predicate.push_back({toExpr(atom) - value, 1});
}

void Assumptions::assumeMultiple(const Atom &atom, int64_t factor) {
  Expr value = toExpr(atom);
  replacements.emplace_back(value, floorDiv(value, factor) * factor);
  predicate.push_back({mod(value, factor), 1});
}

bool Assumptions::tryAssumePositive(const Expr &size) {
  if (provesLessEqual(1, size) || dividesPositiveValue(size))
    return true;
  if (mode == Mode::Fixed || size.isConstant() || !provablyLessEqual(0, size))
    return false;
  positiveValues.push_back(size);
  predicate.push_back({size - 1, kMaxInt});
  return true;
}

Expr Assumptions::dropEmptinessTests(const Expr &expr) {
  return expr.replace([&](const Atom &atom) -> std::optional<Expr> {
    if (atom.kind != AtomKind::Min || atom.rhs != 1 || atom.hasInductionVars ||
        !tryAssumePositive(toExpr(atom)))
      return std::nullopt;
    return 1;
  });
}

SmallVector<RangeCheck, 0> Assumptions::takePredicate() {
  mode = Mode::Fixed;
  return std::exchange(predicate, {});
}

Expr Assumptions::simplify(const Expr &expr) const {
  return expr.replace([&](const Atom &atom) -> std::optional<Expr> {
    std::optional<int64_t> minimum = lookupAtom(minimums, atom);
    if (minimum && atom.kind == AtomKind::Symbol)
      return Expr::symbol(atom.id, *minimum);
    return lookupAtom(replacements, atom);
  });
}

bool Assumptions::dividesPositiveValue(const Expr &factor) const {
  return provablyLessEqual(0, factor) &&
         llvm::any_of(positiveValues, [&](const Expr &value) {
           return divide(value, factor).remainder == 0;
         });
}

bool Assumptions::provesLessEqual(const Expr &lhs, const Expr &rhs) const {
  if (provablyLessEqual(lhs, rhs))
    return true;
  // Only a symbol can carry a range, so one stands in for each bounded atom.
  unsigned nextId = std::numeric_limits<unsigned>::max();
  Expr slack =
      simplify(rhs - lhs).replace([&](const Atom &atom) -> std::optional<Expr> {
        std::optional<int64_t> minimum = lookupAtom(minimums, atom);
        if (!minimum && !atom.hasInductionVars && atom.range.low == 0 &&
            dividesPositiveValue(toExpr(atom)))
          minimum = 1;
        if (!minimum)
          return std::nullopt;
        return Expr::symbol(nextId--, *minimum);
      });
  return provablyLessEqual(0, slack);
}
