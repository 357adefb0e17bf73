//===- ExprBounds.cpp - Ranges of expressions, and proofs -----------------===//
//
// A proof first replaces the induction variables by their extremes, which
// leaves a polynomial in symbols, and then finds the sign of that polynomial.
//
//===----------------------------------------------------------------------===//

#include "reblock/Algebra/Expr.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace mlir;
using namespace mlir::reblock;

//===----------------------------------------------------------------------===//
// Numeric ranges
//===----------------------------------------------------------------------===//

static bool isInfinite(int64_t end) { return end == kMinInt || end == kMaxInt; }

static int64_t addEnds(int64_t lhs, int64_t rhs, int64_t infinity) {
  int64_t sum = 0;
  if (lhs == infinity || rhs == infinity || llvm::AddOverflow(lhs, rhs, sum))
    return infinity;
  return sum;
}

static int64_t multiplyEnds(int64_t lhs, int64_t rhs) {
  if (lhs == 0 || rhs == 0)
    return 0;
  int64_t product = 0;
  if (isInfinite(lhs) || isInfinite(rhs) ||
      llvm::MulOverflow(lhs, rhs, product))
    return (lhs < 0) == (rhs < 0) ? kMaxInt : kMinInt;
  return product;
}

static Interval getRange(const Expr &expr) {
  Interval sum{expr.getConstantTerm(), expr.getConstantTerm()};
  for (const Expr::Term &term : expr.getTerms()) {
    Interval range{term.coefficient, term.coefficient};
    for (const AtomRef &atom : term.factors) {
      Interval factor = atom->range;
      auto [low, high] = std::minmax({multiplyEnds(range.low, factor.low),
                                      multiplyEnds(range.low, factor.high),
                                      multiplyEnds(range.high, factor.low),
                                      multiplyEnds(range.high, factor.high)});
      range = {low, high};
    }
    sum = {addEnds(sum.low, range.low, kMinInt),
           addEnds(sum.high, range.high, kMaxInt)};
  }
  return sum;
}

Interval Atom::findRange() const {
  Interval left = getRange(lhs), right = getRange(rhs);
  auto below = [](Interval size) {
    return Interval{0, size.high == kMaxInt
                           ? kMaxInt
                           : std::max<int64_t>(size.high, 1) - 1};
  };
  switch (kind) {
  case AtomKind::Symbol:
    return {left.low, kMaxInt};
  case AtomKind::InductionVar:
    return below(left);
  case AtomKind::FloorDiv:
  case AtomKind::ExactDiv: {
    if (!rhs.isConstant())
      return {std::min<int64_t>(left.low, 0), std::max<int64_t>(left.high, 0)};
    auto divideEnd = [&](int64_t end) {
      return isInfinite(end) ? end : llvm::divideFloorSigned(end, right.low);
    };
    return {divideEnd(left.low), divideEnd(left.high)};
  }
  case AtomKind::Min:
    return {std::min(left.low, right.low), std::min(left.high, right.high)};
  case AtomKind::Max:
    return {std::max(left.low, right.low), std::max(left.high, right.high)};
  case AtomKind::Outside:
    return {0, 1};
  default:
    return below(right);
  }
}

//===----------------------------------------------------------------------===//
// Bounds in terms of symbols
//===----------------------------------------------------------------------===//

static std::optional<Expr> getBound(const Expr &expr, bool isUpper);

static std::optional<Expr> getBound(const Atom &atom, bool isUpper) {
  auto below = [&](const Expr &size) -> std::optional<Expr> {
    return isUpper ? getBound(size - 1, isUpper) : Expr(0);
  };
  switch (atom.kind) {
  case AtomKind::InductionVar:
    return below(atom.lhs);
  case AtomKind::Outside:
    return Expr(isUpper);
  case AtomKind::FloorDiv:
  case AtomKind::ExactDiv:
    if (std::optional<Expr> bound = getBound(atom.lhs, isUpper);
        bound && !atom.rhs.hasInductionVars())
      return floorDiv(*bound, atom.rhs);
    return std::nullopt;
  case AtomKind::Min:
  case AtomKind::Max: {
    std::optional<Expr> lhs = getBound(atom.lhs, isUpper);
    std::optional<Expr> rhs = getBound(atom.rhs, isUpper);
    if (!lhs || !rhs)
      return std::nullopt;
    return Expr::apply(atom.kind, *lhs, *rhs);
  }
  default:
    return below(atom.rhs);
  }
}

static std::optional<Expr> getBound(const Expr &expr, bool isUpper) {
  if (!expr.hasInductionVars())
    return expr;
  Expr sum = expr.getConstantTerm();
  for (const Expr::Term &term : expr.getTerms()) {
    if (!Expr(term).hasInductionVars()) {
      sum = sum + Expr(term);
      continue;
    }
    Expr bound = term.coefficient;
    unsigned numSigned = 0, numVarying = 0;
    for (const AtomRef &atom : term.factors) {
      bool isSigned = atom->range.low < 0;
      numSigned += isSigned;
      numVarying += atom->hasInductionVars;
      std::optional<Expr> factor =
          atom->hasInductionVars
              ? getBound(*atom, isUpper == (term.coefficient > 0))
              : Expr(atom);
      if (!factor || (isSigned && !atom->hasInductionVars))
        return std::nullopt;
      bound = bound * *factor;
    }
    // A product is monotonic in a factor only if the others keep their sign.
    if (numSigned != 0 && numVarying > 1)
      return std::nullopt;
    sum = sum + bound;
  }
  return sum;
}

std::optional<Expr> Expr::getLowerBound() const {
  return getBound(*this, /*isUpper=*/false);
}

std::optional<Expr> Expr::getUpperBound() const {
  return getBound(*this, /*isUpper=*/true);
}

//===----------------------------------------------------------------------===//
// Proofs
//===----------------------------------------------------------------------===//

/// Whether products of the numbers in `expr` are far from wrapping.
static bool hasSmallNumbers(const Expr &expr) {
  return llvm::isInt<31>(expr.getConstantTerm()) &&
         llvm::all_of(expr.getTerms(), [](const Expr::Term &term) {
           return llvm::isInt<31>(term.coefficient);
         });
}

/// Proves `value >= 0`, by opening up to `depth` of its functions.
static bool isNonNegative(const Expr &value, unsigned depth) {
  if (getRange(value).low >= 0)
    return true;
  if (depth == 0 || !hasSmallNumbers(value))
    return false;
  // Functions sort after variables. Opening only the last keeps proofs linear.
  for (const Expr::Term &term : llvm::reverse(value.getTerms())) {
    const Atom &atom = *term.factors.front();
    if (term.factors.size() != 1 || atom.isVariable() ||
        !hasSmallNumbers(atom.lhs) || !hasSmallNumbers(atom.rhs))
      continue;
    int64_t factor = term.coefficient;
    Expr rest = value - Expr(term);
    auto holdsFor = [&](const Expr &substitute) {
      return isNonNegative(rest + substitute * factor, depth - 1);
    };
    switch (atom.kind) {
    case AtomKind::Min:
    case AtomKind::Max:
      if ((atom.kind == AtomKind::Max) == (factor > 0))
        return holdsFor(atom.lhs) || holdsFor(atom.rhs);
      return holdsFor(atom.lhs) && holdsFor(atom.rhs);
    case AtomKind::FloorDiv:
    case AtomKind::ExactDiv: {
      if (!atom.rhs.isConstant())
        continue;
      Expr slack = atom.rhs - 1;
      bool roundsAgainst = atom.kind == AtomKind::FloorDiv && factor > 0;
      Expr scaled = (atom.lhs - (roundsAgainst ? slack : 0)) * factor;
      return isNonNegative(scaled + rest * atom.rhs + slack, depth - 1);
    }
    default:
      continue;
    }
  }
  return false;
}

bool reblock::provablyLessEqual(const Expr &lhs, const Expr &rhs) {
  if (lhs.isConstant() && rhs.isConstant())
    return lhs.getConstantTerm() <= rhs.getConstantTerm();
  if (int64_t gap = 0;
      llvm::SubOverflow(rhs.getConstantTerm(), lhs.getConstantTerm(), gap))
    return false;
  Expr difference = rhs - lhs;
  if (getRange(difference).low >= 0)
    return true;
  constexpr unsigned kProofDepth = 4;
  std::optional<Expr> least = difference.getLowerBound();
  return least && isNonNegative(*least, kProofDepth);
}

bool reblock::provablyLess(const Expr &lhs, const Expr &rhs) {
  return lhs.getConstantTerm() != kMaxInt && provablyLessEqual(lhs + 1, rhs);
}

static Expr expandMods(const Expr &expr) {
  return expr.replace([](const Atom &atom) -> std::optional<Expr> {
    if (atom.kind != AtomKind::Mod)
      return std::nullopt;
    return expandMods(atom.lhs - floorDiv(atom.lhs, atom.rhs) * atom.rhs);
  });
}

bool reblock::provablyEqual(const Expr &lhs, const Expr &rhs) {
  return lhs == rhs || expandMods(lhs - rhs) == 0;
}

bool reblock::provablyInside(const Expr &value, const Expr &size) {
  return provablyLessEqual(0, value) && provablyLess(value, size);
}
