//===- Expr.h - Symbolic sizes and indices ----------------------*- C++ -*-===//
//
// An `Expr` is an integer polynomial in normal form. Its variables, the atoms,
// are run-time symbols, induction variables, and the few functions that a
// polynomial cannot express. Equal polynomials compare equal, and ranges
// simplify them:
//
//   Expr n = Expr::symbol(0, /*min=*/0);
//   Expr r = Expr::inductionVar(1, /*extent=*/4);
//   Expr i = Expr::inductionVar(2, /*extent=*/n);
//   floorDiv(r * n + i, n) == r;
//   mod(r * n + i, n) == i;
//
// `AffineExpr` has no normal form for products of symbols, which every stride
// of a dynamic tensor is. Arithmetic wraps, as it does in the generated code.
//
//===----------------------------------------------------------------------===//

#ifndef REBLOCK_ALGEBRA_EXPR_H
#define REBLOCK_ALGEBRA_EXPR_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/SmallVector.h"

#include <limits>
#include <memory>
#include <optional>
#include <string>

namespace mlir::reblock {

class Atom;
using AtomRef = std::shared_ptr<const Atom>;

constexpr int64_t kMinInt = std::numeric_limits<int64_t>::min();
constexpr int64_t kMaxInt = std::numeric_limits<int64_t>::max();

/// A closed range in which the ends of int64 stand for infinity.
struct Interval {
  int64_t low, high;
};

enum class AtomKind : uint8_t {
  /// A value known at run time, at least `lhs`.
  Symbol,
  /// A loop variable in [0, `lhs`).
  InductionVar,
  /// Divisions. Where `rhs` is not positive, the value is unspecified, and must
  /// only index an empty tensor. `ExactDiv` is known to leave no remainder.
  FloorDiv,
  ExactDiv,
  Mod,
  Min,
  Max,
  /// Boundary modes, which bring `lhs` into [0, `rhs`) and leave it alone
  /// there.
  Reflect,
  Symmetric,
  Clamp,
  Wrap,
  /// 0 if `lhs` is in [0, `rhs`), and 1 otherwise.
  Outside,
};

class Expr {
public:
  struct Term {
    int64_t coefficient;
    /// Sorted and never empty.
    SmallVector<AtomRef, 2> factors;
  };

  Expr(int64_t constant = 0) : constant(constant) {}
  explicit Expr(AtomRef atom);
  explicit Expr(Term term);

  /// Variables of one kind are the same if their `id` is.
  static Expr symbol(unsigned id, int64_t min = kMinInt);
  static Expr inductionVar(unsigned id, const Expr &extent);
  /// Applies the function `kind`, simplifying what ranges allow.
  static Expr apply(AtomKind kind, const Expr &lhs, const Expr &rhs);

  std::optional<int64_t> getConstant() const;
  bool isConstant() const { return terms.empty(); }
  int64_t getConstantTerm() const { return constant; }
  Expr dropConstantTerm() const;
  ArrayRef<Term> getTerms() const { return terms; }
  /// The atom that this expression consists of, or null.
  const Atom *getAtom() const;
  /// The number of atoms, nested ones included.
  unsigned getComplexity() const;

  bool hasInductionVars() const;
  bool dependsOn(unsigned iv) const;
  /// The step of this expression for each step of `iv`, unless it varies.
  std::optional<Expr> getStride(unsigned iv) const;

  /// Visits every atom, operands first.
  void walk(function_ref<void(const Atom &)> visit) const;
  /// Replaces the atoms for which `substitute` has an answer, and simplifies.
  using SubstitutionFn = function_ref<std::optional<Expr>(const Atom &)>;
  Expr replace(SubstitutionFn substitute) const;
  Expr replaceInductionVar(unsigned iv, const Expr &value) const;
  /// Computes the value, given that of each symbol and induction variable.
  int64_t evaluate(function_ref<int64_t(const Atom &)> valueOf) const;

  /// Bounds over all values of the induction variables, in terms of symbols
  /// alone.
  std::optional<Expr> getLowerBound() const;
  std::optional<Expr> getUpperBound() const;

  /// A total order that is the same on every run.
  int compare(const Expr &other) const;
  /// That order, for containers. It says nothing about values, for which there
  /// is `provablyLess`.
  struct StructuralLess {
    bool operator()(const Expr &lhs, const Expr &rhs) const {
      return lhs.compare(rhs) < 0;
    }
  };
  std::string str() const;

  friend Expr operator+(const Expr &lhs, const Expr &rhs);
  friend Expr operator*(const Expr &lhs, const Expr &rhs);

  // As hidden friends, these are found only through an `Expr` argument.
  friend Expr floorDiv(const Expr &lhs, const Expr &rhs) {
    return apply(AtomKind::FloorDiv, lhs, rhs);
  }
  friend Expr ceilDiv(const Expr &lhs, const Expr &rhs) {
    return floorDiv(lhs + -1, rhs) + 1;
  }
  friend Expr exactDiv(const Expr &lhs, const Expr &rhs) {
    return apply(AtomKind::ExactDiv, lhs, rhs);
  }
  friend Expr mod(const Expr &lhs, const Expr &rhs) {
    return apply(AtomKind::Mod, lhs, rhs);
  }
  friend Expr min(const Expr &lhs, const Expr &rhs) {
    return apply(AtomKind::Min, lhs, rhs);
  }
  friend Expr max(const Expr &lhs, const Expr &rhs) {
    return apply(AtomKind::Max, lhs, rhs);
  }
  friend Expr clamp(const Expr &value, const Expr &low, const Expr &high) {
    return min(max(value, low), high);
  }
  friend Expr outside(const Expr &value, const Expr &size) {
    return apply(AtomKind::Outside, value, size);
  }
  /// The row-major position of `coordinates` in a tensor of `sizes`.
  friend Expr linearize(ArrayRef<Expr> coordinates, ArrayRef<Expr> sizes) {
    return getRowMajorPosition(coordinates, sizes);
  }

private:
  static Expr getRowMajorPosition(ArrayRef<Expr> coordinates,
                                  ArrayRef<Expr> sizes);
  static Expr normalize(int64_t constant, SmallVector<Term, 0> terms);

  int64_t constant = 0;
  SmallVector<Term, 0> terms;
};

class Atom {
public:
  Atom(AtomKind kind, unsigned id, Expr lhs, Expr rhs);

  bool isVariable() const { return kind <= AtomKind::InductionVar; }
  bool isInductionVar(unsigned iv) const {
    return kind == AtomKind::InductionVar && id == iv;
  }
  /// Whether this behaves differently inside and outside [0, `rhs`).
  bool isBoundary() const { return kind >= AtomKind::Reflect; }
  int compare(const Atom &other) const;

  AtomKind kind;
  unsigned id;
  Expr lhs, rhs;
  bool hasInductionVars;
  unsigned complexity;
  /// Holds every value. Proofs ask for it far more often than atoms are made.
  Interval range;

private:
  Interval findRange() const;
};

Expr operator+(const Expr &lhs, const Expr &rhs);
Expr operator*(const Expr &lhs, const Expr &rhs);
inline Expr operator-(const Expr &value) { return value * -1; }
inline Expr operator-(const Expr &lhs, const Expr &rhs) { return lhs + -rhs; }
/// Whether the normal forms are the same. False does not mean that the values
/// differ.
inline bool operator==(const Expr &lhs, const Expr &rhs) {
  return lhs.compare(rhs) == 0;
}
raw_ostream &operator<<(raw_ostream &os, const Expr &expr);

Expr product(ArrayRef<Expr> factors);

/// Polynomial division: `lhs == quotient * rhs + remainder`.
struct Division {
  Expr quotient, remainder;
};
Division divide(const Expr &lhs, const Expr &rhs);

/// Decomposes a boundary mode other than `Outside` into simpler functions.
Expr expandBoundary(const Atom &atom);

/// Proofs for all values of the variables. False means "not proved".
bool provablyLessEqual(const Expr &lhs, const Expr &rhs);
bool provablyLess(const Expr &lhs, const Expr &rhs);
bool provablyEqual(const Expr &lhs, const Expr &rhs);
bool provablyInside(const Expr &value, const Expr &size);

} // namespace mlir::reblock

#endif // REBLOCK_ALGEBRA_EXPR_H
