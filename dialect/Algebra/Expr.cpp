//===- Expr.cpp - The polynomial normal form ------------------------------===//

#include "reblock/Algebra/Expr.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/raw_ostream.h"

using namespace mlir;
using namespace mlir::reblock;

using Term = Expr::Term;

static int64_t wrappingAdd(uint64_t lhs, uint64_t rhs) {
  return static_cast<int64_t>(lhs + rhs);
}

static int64_t wrappingMul(uint64_t lhs, uint64_t rhs) {
  return static_cast<int64_t>(lhs * rhs);
}

template <typename T>
static int threeWay(T lhs, T rhs) {
  return (lhs > rhs) - (lhs < rhs);
}

static bool atomLess(const AtomRef &lhs, const AtomRef &rhs) {
  return lhs->compare(*rhs) < 0;
}

/// Orders by degree first, which is what makes `divide` terminate.
static int compareFactors(const Term &lhs, const Term &rhs) {
  if (int order = threeWay(lhs.factors.size(), rhs.factors.size()))
    return order;
  for (auto [left, right] : llvm::zip_equal(lhs.factors, rhs.factors))
    if (int order = left->compare(*right))
      return order;
  return 0;
}

static Expr makeTerm(Term term) {
  return term.factors.empty() ? Expr(term.coefficient) : Expr(std::move(term));
}

/// Returns `lhs / rhs` if it is a term again. Either may lack factors.
static std::optional<Term> divideTerm(const Term &lhs, const Term &rhs) {
  if (rhs.coefficient <= 0 || lhs.coefficient % rhs.coefficient != 0)
    return std::nullopt;
  Term quotient{lhs.coefficient / rhs.coefficient, {}};
  std::set_difference(lhs.factors.begin(), lhs.factors.end(),
                      rhs.factors.begin(), rhs.factors.end(),
                      std::back_inserter(quotient.factors), atomLess);
  if (quotient.factors.size() + rhs.factors.size() != lhs.factors.size())
    return std::nullopt;
  return quotient;
}

static Term getLeadingTerm(const Expr &expr) {
  return expr.isConstant() ? Term{expr.getConstantTerm(), {}}
                           : expr.getTerms().back();
}

/// Rewrites `m * exactDiv(x, m)` to `x`.
static std::optional<Expr> cancelExactDiv(const Term &term) {
  for (const AtomRef &atom : term.factors) {
    if (atom->kind != AtomKind::ExactDiv)
      continue;
    Term divisor = getLeadingTerm(atom->rhs);
    if (makeTerm(divisor) != atom->rhs)
      continue;
    divisor.factors.insert(llvm::upper_bound(divisor.factors, atom, atomLess),
                           atom);
    if (std::optional<Term> rest = divideTerm(term, divisor))
      return makeTerm(*rest) * atom->lhs;
  }
  return std::nullopt;
}

/// For `k * mod(x, m)`, the term `k * m * floorDiv(x, m)` if it is among
/// `terms`. Together they are `k * x`.
static std::optional<Expr> findQuotient(const Term &term,
                                        ArrayRef<Term> terms) {
  const Atom &rest = *term.factors.front();
  if (term.factors.size() != 1 || rest.kind != AtomKind::Mod ||
      !rest.rhs.isConstant())
    return std::nullopt;
  for (const Term &other : terms) {
    const Atom &whole = *other.factors.front();
    if (other.factors.size() == 1 && whole.kind == AtomKind::FloorDiv &&
        whole.rhs == rest.rhs && whole.lhs == rest.lhs &&
        other.coefficient ==
            wrappingMul(term.coefficient, rest.rhs.getConstantTerm()))
      return Expr(other);
  }
  return std::nullopt;
}

//===----------------------------------------------------------------------===//
// Construction
//===----------------------------------------------------------------------===//

Atom::Atom(AtomKind kind, unsigned id, Expr lhs, Expr rhs)
    : kind(kind), id(id), lhs(std::move(lhs)), rhs(std::move(rhs)),
      hasInductionVars(kind == AtomKind::InductionVar ||
                       this->lhs.hasInductionVars() ||
                       this->rhs.hasInductionVars()),
      complexity(isVariable() ? 1
                              : 1 + this->lhs.getComplexity() +
                                    this->rhs.getComplexity()),
      range(findRange()) {}

Expr::Expr(AtomRef atom) : terms{Term{1, {std::move(atom)}}} {}

Expr::Expr(Term term) : terms{std::move(term)} {}

Expr Expr::symbol(unsigned id, int64_t min) {
  return Expr(std::make_shared<Atom>(AtomKind::Symbol, id, min, 0));
}

Expr Expr::inductionVar(unsigned id, const Expr &extent) {
  if (extent == 1)
    return 0;
  return Expr(std::make_shared<Atom>(AtomKind::InductionVar, id, extent, 0));
}

Expr Expr::normalize(int64_t constant, SmallVector<Term, 0> terms) {
  llvm::sort(terms, [](const Term &lhs, const Term &rhs) {
    return compareFactors(lhs, rhs) < 0;
  });
  Expr result(constant);
  for (Term &term : terms) {
    if (result.terms.empty() || compareFactors(result.terms.back(), term) != 0)
      result.terms.push_back(std::move(term));
    else
      result.terms.back().coefficient =
          wrappingAdd(result.terms.back().coefficient, term.coefficient);
  }
  llvm::erase_if(result.terms,
                 [](const Term &term) { return term.coefficient == 0; });
  for (auto *it = result.terms.begin(); it != result.terms.end(); ++it) {
    if (std::optional<Expr> cancelled = cancelExactDiv(*it)) {
      result.terms.erase(it);
      return result + *cancelled;
    }
    if (std::optional<Expr> quotient = findQuotient(*it, result.terms)) {
      Expr dividend = it->factors.front()->lhs * it->coefficient;
      result.terms.erase(it);
      return result - *quotient + dividend;
    }
  }
  return result;
}

Expr reblock::operator+(const Expr &lhs, const Expr &rhs) {
  int64_t constant = wrappingAdd(lhs.constant, rhs.constant);
  if (lhs.isConstant() || rhs.isConstant()) {
    Expr sum = lhs.isConstant() ? rhs : lhs;
    sum.constant = constant;
    return sum;
  }
  SmallVector<Term, 0> terms = lhs.terms;
  llvm::append_range(terms, rhs.terms);
  return Expr::normalize(constant, std::move(terms));
}

/// Hides a sum in one atom, as a division by 1.
static Expr seal(const Expr &sum) {
  if (sum.getTerms().size() + (sum.getConstantTerm() != 0) <= 1)
    return sum;
  return Expr(std::make_shared<Atom>(AtomKind::FloorDiv, 0, sum, 1));
}

/// Multiplies by a sealed size, and seals the part of `lhs` without induction
/// variables.
static Expr multiplySealed(const Expr &lhs, const Expr &size) {
  Expr fixed = lhs, result, sealed = seal(size);
  for (const Term &term : lhs.getTerms()) {
    if (Expr part(term); part.hasInductionVars()) {
      fixed = fixed - part;
      result = result + part * sealed;
    }
  }
  return result + seal(fixed) * sealed;
}

Expr reblock::operator*(const Expr &lhs, const Expr &rhs) {
  // Expanding a product of n sums gives 2^n terms, so that stops at this size.
  constexpr size_t kMaxExpandedAtoms = 200;
  auto count = [](const Expr &expr) {
    return expr.terms.size() + (expr.constant != 0);
  };
  if (!lhs.isConstant() && !rhs.isConstant() && count(lhs) * count(rhs) > 1 &&
      count(lhs) * rhs.getComplexity() + count(rhs) * lhs.getComplexity() >
          kMaxExpandedAtoms) {
    if (!rhs.hasInductionVars())
      return multiplySealed(lhs, rhs);
    if (!lhs.hasInductionVars())
      return multiplySealed(rhs, lhs);
  }

  SmallVector<Term, 0> terms;
  for (const Term &right : rhs.terms)
    terms.push_back(
        {wrappingMul(lhs.constant, right.coefficient), right.factors});
  for (const Term &left : lhs.terms) {
    terms.push_back(
        {wrappingMul(left.coefficient, rhs.constant), left.factors});
    for (const Term &right : rhs.terms) {
      terms.push_back({wrappingMul(left.coefficient, right.coefficient), {}});
      std::merge(left.factors.begin(), left.factors.end(),
                 right.factors.begin(), right.factors.end(),
                 std::back_inserter(terms.back().factors), atomLess);
    }
  }
  return Expr::normalize(wrappingMul(lhs.constant, rhs.constant),
                         std::move(terms));
}

Expr reblock::product(ArrayRef<Expr> factors) {
  return llvm::accumulate(factors, Expr(1), std::multiplies<>());
}

Expr Expr::getRowMajorPosition(ArrayRef<Expr> coordinates,
                               ArrayRef<Expr> sizes) {
  Expr position, stride = 1;
  for (size_t dim : llvm::reverse(llvm::seq(sizes.size()))) {
    position = position + coordinates[dim] * stride;
    stride = stride * sizes[dim];
  }
  return position;
}

Division reblock::divide(const Expr &lhs, const Expr &rhs) {
  Term leading = getLeadingTerm(rhs);
  Division result{0, lhs};
  // Sealing and cancelling can add terms, so the steps are counted.
  for (size_t steps = 2 * lhs.getTerms().size(); steps != 0; --steps) {
    std::optional<Term> step;
    for (const Term &term : llvm::reverse(result.remainder.getTerms()))
      if ((step = divideTerm(term, leading)))
        break;
    if (!step)
      break;
    result.quotient = result.quotient + makeTerm(*step);
    result.remainder = result.remainder - makeTerm(*step) * rhs;
  }
  if (rhs.isConstant() && leading.coefficient > 0) {
    Expr carry = floorDiv(result.remainder.getConstantTerm(), rhs);
    result = {result.quotient + carry, result.remainder - carry * rhs};
  }
  return result;
}

//===----------------------------------------------------------------------===//
// Inspection
//===----------------------------------------------------------------------===//

std::optional<int64_t> Expr::getConstant() const {
  return isConstant() ? std::optional(constant) : std::nullopt;
}

Expr Expr::dropConstantTerm() const {
  Expr result = *this;
  result.constant = 0;
  return result;
}

const Atom *Expr::getAtom() const {
  if (constant != 0 || terms.size() != 1 || terms[0].coefficient != 1 ||
      terms[0].factors.size() != 1)
    return nullptr;
  return terms[0].factors[0].get();
}

unsigned Expr::getComplexity() const {
  unsigned complexity = 0;
  for (const Term &term : terms)
    for (const AtomRef &atom : term.factors)
      complexity += atom->complexity;
  return complexity;
}

bool Expr::hasInductionVars() const {
  return llvm::any_of(terms, [](const Term &term) {
    return llvm::any_of(term.factors, [](const AtomRef &atom) {
      return atom->hasInductionVars;
    });
  });
}

static bool atomDependsOn(const Atom &atom, unsigned iv) {
  if (!atom.hasInductionVars || atom.isVariable())
    return atom.isInductionVar(iv);
  return atom.lhs.dependsOn(iv) || atom.rhs.dependsOn(iv);
}

bool Expr::dependsOn(unsigned iv) const {
  return llvm::any_of(terms, [&](const Term &term) {
    return llvm::any_of(term.factors, [&](const AtomRef &atom) {
      return atomDependsOn(*atom, iv);
    });
  });
}

std::optional<Expr> Expr::getStride(unsigned iv) const {
  Expr stride;
  for (const Term &term : terms) {
    if (!Expr(term).dependsOn(iv))
      continue;
    Term rest = term;
    auto *it = llvm::find_if(rest.factors, [&](const AtomRef &atom) {
      return atom->isInductionVar(iv);
    });
    if (it == rest.factors.end())
      return std::nullopt;
    rest.factors.erase(it);
    stride = stride + makeTerm(std::move(rest));
  }
  return stride.hasInductionVars() ? std::nullopt : std::optional(stride);
}

void Expr::walk(function_ref<void(const Atom &)> visit) const {
  for (const Term &term : terms) {
    for (const AtomRef &atom : term.factors) {
      if (!atom->isVariable()) {
        atom->lhs.walk(visit);
        atom->rhs.walk(visit);
      }
      visit(*atom);
    }
  }
}

/// Returns nothing if `substitute` changes nothing in `atom`.
static std::optional<Expr> replaceInAtom(const Atom &atom,
                                         Expr::SubstitutionFn substitute) {
  if (std::optional<Expr> replacement = substitute(atom))
    return replacement;
  // Comparing would not do, since it is blind to the ranges of variables.
  bool isChanged = false;
  auto note = [&](const Atom &inner) {
    std::optional<Expr> replacement = substitute(inner);
    isChanged |= replacement.has_value();
    return replacement;
  };
  Expr lhs = atom.lhs.replace(note), rhs = atom.rhs.replace(note);
  if (!isChanged)
    return std::nullopt;
  if (atom.kind == AtomKind::InductionVar)
    return Expr::inductionVar(atom.id, lhs);
  return Expr::apply(atom.kind, lhs, rhs);
}

Expr Expr::replace(SubstitutionFn substitute) const {
  int64_t sum = constant;
  SmallVector<Term, 0> replaced;
  for (const Term &term : terms) {
    Term kept{term.coefficient, {}};
    std::optional<Expr> changed;
    for (const AtomRef &atom : term.factors) {
      if (std::optional<Expr> factor = replaceInAtom(*atom, substitute))
        changed = changed ? *changed * *factor : *factor;
      else
        kept.factors.push_back(atom);
    }
    Expr value = makeTerm(std::move(kept));
    if (changed)
      value = value * *changed;
    sum = wrappingAdd(sum, value.constant);
    llvm::append_range(replaced, value.terms);
  }
  return normalize(sum, std::move(replaced));
}

Expr Expr::replaceInductionVar(unsigned iv, const Expr &value) const {
  return replace([&](const Atom &atom) {
    return atom.isInductionVar(iv) ? std::optional(value) : std::nullopt;
  });
}

int64_t Expr::evaluate(function_ref<int64_t(const Atom &)> valueOf) const {
  int64_t sum = constant;
  for (const Term &term : terms) {
    int64_t value = term.coefficient;
    for (const AtomRef &atom : term.factors) {
      int64_t factor = atom->isVariable()
                           ? valueOf(*atom)
                           : apply(atom->kind, atom->lhs.evaluate(valueOf),
                                   atom->rhs.evaluate(valueOf))
                                 .constant;
      value = wrappingMul(value, factor);
    }
    sum = wrappingAdd(sum, value);
  }
  return sum;
}

int Atom::compare(const Atom &other) const {
  if (this == &other)
    return 0;
  if (int order = threeWay(kind, other.kind))
    return order;
  if (isVariable())
    return threeWay(id, other.id);
  if (int order = lhs.compare(other.lhs))
    return order;
  return rhs.compare(other.rhs);
}

int Expr::compare(const Expr &other) const {
  if (int order = threeWay(terms.size(), other.terms.size()))
    return order;
  for (auto [left, right] : llvm::zip_equal(terms, other.terms)) {
    if (int order = compareFactors(left, right))
      return order;
    if (int order = threeWay(left.coefficient, right.coefficient))
      return order;
  }
  return threeWay(constant, other.constant);
}

//===----------------------------------------------------------------------===//
// Printing
//===----------------------------------------------------------------------===//

static void printAtom(raw_ostream &os, const Atom &atom) {
  static constexpr StringLiteral kNames[] = {
      "s",   "d",       "div",       "div",   "mod",  "min",
      "max", "reflect", "symmetric", "clamp", "wrap", "outside"};
  os << kNames[llvm::to_underlying(atom.kind)];
  if (atom.isVariable())
    os << atom.id;
  else
    os << '(' << atom.lhs << ", " << atom.rhs << ')';
}

raw_ostream &reblock::operator<<(raw_ostream &os, const Expr &expr) {
  bool isFirst = true;
  auto printSign = [&](int64_t value) {
    if (std::exchange(isFirst, false))
      os << (value < 0 ? "-" : "");
    else
      os << (value < 0 ? " - " : " + ");
    return llvm::AbsoluteValue(value);
  };
  for (const Term &term : expr.getTerms()) {
    if (uint64_t magnitude = printSign(term.coefficient); magnitude != 1)
      os << magnitude << '*';
    llvm::interleave(
        term.factors, os, [&](const AtomRef &atom) { printAtom(os, *atom); },
        "*");
  }
  if (isFirst || expr.getConstantTerm() != 0) {
    uint64_t magnitude = printSign(expr.getConstantTerm());
    os << magnitude;
  }
  return os;
}

std::string Expr::str() const {
  std::string text;
  llvm::raw_string_ostream os(text);
  os << *this;
  return text;
}
