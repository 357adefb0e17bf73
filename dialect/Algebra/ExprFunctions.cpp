//===- ExprFunctions.cpp - Divisions, extrema and boundary modes ----------===//
//
// The functions that stand in an `Expr` as atoms, and their simplification.
//
//===----------------------------------------------------------------------===//

#include "reblock/Algebra/Expr.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <numeric>

using namespace mlir;
using namespace mlir::reblock;

static Expr makeAtom(AtomKind kind, const Expr &lhs, const Expr &rhs) {
  return Expr(std::make_shared<Atom>(kind, 0, lhs, rhs));
}

/// Writes `value` as `factor * quotient + remainder`, for the largest factor of
/// `divisor` that leaves a remainder in [0, factor).
static std::optional<std::pair<int64_t, Division>>
splitOffFactor(const Expr &value, int64_t divisor) {
  std::optional<std::pair<int64_t, Division>> best;
  for (const Expr::Term &term : value.getTerms()) {
    int64_t factor = std::gcd(term.coefficient % divisor, divisor);
    if (factor == divisor || factor <= (best ? best->first : 1))
      continue;
    Division parts = divide(value, factor);
    if (provablyInside(parts.remainder, factor))
      best = {factor, parts};
  }
  return best;
}

/// Rewrites `k * mod(x, m)` to `k * x` where the two differ by a multiple of
/// `divisor`.
static Expr dropInnerMods(const Expr &value, const Expr &divisor) {
  Expr result = value;
  for (const Expr::Term &term : value.getTerms()) {
    const Atom &atom = *term.factors.front();
    if (term.factors.size() == 1 && atom.kind == AtomKind::Mod &&
        divide(atom.rhs * term.coefficient, divisor).remainder == 0)
      result = result - Expr(term) + atom.lhs * term.coefficient;
  }
  return result;
}

/// Rounds each coefficient of `value` to the nearest multiple of `divisor`. In
/// a skewed matrix, `9*i + j` is `10*i + (j - i)`, with a remainder in range.
static std::optional<Division> divideToNearest(const Expr &value,
                                               int64_t divisor) {
  Expr quotient;
  for (Expr::Term term : value.getTerms()) {
    int64_t remainder = llvm::mod(term.coefficient, divisor);
    term.coefficient = llvm::divideFloorSigned(term.coefficient, divisor) +
                       (remainder > divisor / 2 ? 1 : 0);
    if (term.coefficient != 0)
      quotient = quotient + Expr(term);
  }
  Expr remainder = value - quotient * divisor;
  if (quotient == 0 || !provablyInside(remainder, divisor))
    return std::nullopt;
  return Division{quotient, remainder};
}

static Expr simplifyDivision(AtomKind kind, const Expr &lhs, const Expr &rhs) {
  bool isMod = kind == AtomKind::Mod;
  std::optional<int64_t> divisor = rhs.getConstant();
  // Such a divisor belongs to an empty tensor or to a broken shape rule.
  if (divisor && *divisor <= 0)
    return 0;
  if (divisor && lhs.isConstant())
    return isMod ? llvm::mod(lhs.getConstantTerm(), *divisor)
                 : llvm::divideFloorSigned(lhs.getConstantTerm(), *divisor);

  auto [quotient, rest] = divide(lhs, rhs);
  if (rest == 0 || provablyInside(rest, rhs))
    return isMod ? rest : quotient;
  if (provablyInside(rest + rhs, rhs))
    return isMod ? rest + rhs : quotient - 1;
  if (kind == AtomKind::ExactDiv)
    return makeAtom(kind, lhs, rhs);

  if (auto parts = divisor ? divideToNearest(rest, *divisor) : std::nullopt)
    return isMod ? parts->remainder : quotient + parts->quotient;
  if (auto split = divisor ? splitOffFactor(rest, *divisor) : std::nullopt) {
    auto &[factor, parts] = *split;
    Expr inner = Expr::apply(kind, parts.quotient, *divisor / factor);
    return isMod ? inner * factor + parts.remainder : quotient + inner;
  }
  if (isMod) {
    Expr plain = dropInnerMods(rest, rhs);
    return plain == rest ? makeAtom(kind, rest, rhs) : mod(plain, rhs);
  }
  Expr variable = rest.dropConstantTerm();
  const Atom *inner = variable.getAtom();
  if (inner && inner->kind == AtomKind::FloorDiv && inner->rhs != 1 &&
      inner->hasInductionVars)
    return quotient + floorDiv(inner->lhs + inner->rhs * rest.getConstantTerm(),
                               inner->rhs * rhs);
  return quotient + makeAtom(kind, rest, rhs);
}

static Expr expand(AtomKind kind, const Expr &value, const Expr &size) {
  switch (kind) {
  case AtomKind::Reflect:
    return min(max(value, -value), size * 2 - 2 - value);
  case AtomKind::Symmetric:
    return min(max(value, -value - 1), size * 2 - 1 - value);
  case AtomKind::Clamp:
    return clamp(value, 0, size - 1);
  case AtomKind::Wrap:
    return mod(value, size);
  default:
    llvm_unreachable("not a boundary rule");
  }
}

Expr reblock::expandBoundary(const Atom &atom) {
  return expand(atom.kind, atom.lhs, atom.rhs);
}

Expr Expr::apply(AtomKind kind, const Expr &lhs, const Expr &rhs) {
  switch (kind) {
  case AtomKind::FloorDiv:
  case AtomKind::ExactDiv:
  case AtomKind::Mod:
    return simplifyDivision(kind, lhs, rhs);
  case AtomKind::Min:
  case AtomKind::Max:
    if (provablyLessEqual(lhs, rhs))
      return kind == AtomKind::Min ? lhs : rhs;
    if (provablyLessEqual(rhs, lhs))
      return kind == AtomKind::Min ? rhs : lhs;
    return lhs.compare(rhs) < 0 ? makeAtom(kind, rhs, lhs)
                                : makeAtom(kind, lhs, rhs);
  case AtomKind::Outside:
    if (provablyInside(lhs, rhs))
      return 0;
    if (provablyLessEqual(lhs, -1) || provablyLessEqual(rhs, lhs) ||
        provablyLessEqual(rhs, 0))
      return 1;
    return makeAtom(kind, lhs, rhs);
  case AtomKind::Reflect:
  case AtomKind::Symmetric:
  case AtomKind::Clamp:
  case AtomKind::Wrap:
    if (provablyInside(lhs, rhs))
      return lhs;
    if (provablyLessEqual(lhs, -1) || provablyLessEqual(rhs, lhs))
      return expand(kind, lhs, rhs);
    return makeAtom(kind, lhs, rhs);
  case AtomKind::Symbol:
  case AtomKind::InductionVar:
    break;
  }
  llvm_unreachable("not a function");
}
