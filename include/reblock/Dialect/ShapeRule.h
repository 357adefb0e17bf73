//===- ShapeRule.h - What an op demands of its sizes ------------*- C++ -*-===//
//
// An op states its constraints once, to a `ShapeRule`. One that is provably
// false is a verifier error, one that is provably true disappears, and the rest
// become run-time checks.
//
//===----------------------------------------------------------------------===//

#ifndef REBLOCK_DIALECT_SHAPERULE_H
#define REBLOCK_DIALECT_SHAPERULE_H

#include "reblock/Dialect/SymbolScope.h"

namespace mlir::reblock {

/// The limit of NumPy, and of the shape arrays in the C interface.
constexpr int64_t kMaxRank = 64;

/// Text with a `{}` for each number.
struct CheckMessage {
  static constexpr StringLiteral kDynamic = "<dynamic>";

  CheckMessage(const Twine &format, ArrayRef<Expr> numbers = {})
      : format(format.str()), numbers(numbers) {}

  /// Writes the constant numbers in, and `unknown` for the others.
  std::string str(StringRef unknown = kDynamic) const;

  std::string format;
  SmallVector<Expr> numbers;
};

struct Constraint {
  enum class Kind : uint8_t {
    Equal,
    LessEqual,
    /// `LessEqual`, there only to rule out an overflow.
    Fits
  };

  Kind kind;
  Expr lhs, rhs;
  CheckMessage message;
};

class ShapeRule {
public:
  explicit ShapeRule(SymbolScope &scope) : scope(scope) {}

  SymbolScope &getScope() const { return scope; }
  /// The first constraint that is known to be broken.
  const std::optional<CheckMessage> &getViolation() const { return violation; }
  /// In an order in which each may rely on those before it.
  ArrayRef<Constraint> getUndecided() const { return undecided; }
  void dropUndecided(function_ref<bool(const Constraint &)> isDropped) {
    llvm::erase_if(undecided, isDropped);
  }

  /// Returns whether nothing is violated so far.
  bool require(bool holds, const CheckMessage &message);
  void requireEqual(const Expr &lhs, const Expr &rhs,
                    const CheckMessage &message);
  void requireLessEqual(const Expr &lhs, const Expr &rhs,
                        const CheckMessage &message);

  /// Constraints on the quantity `what` of dimension `dim`.
  void requirePositive(const Expr &value, const Twine &what, int64_t dim);
  void requireNonNegative(const Expr &value, const Twine &what, int64_t dim);
  /// Arithmetic on values that are not negative, which must fit in int64.
  Expr add(const Expr &lhs, const Expr &rhs, const Twine &what, int64_t dim);
  Expr multiply(const Expr &lhs, const Expr &rhs, const Twine &what,
                int64_t dim);
  /// `size / divisor`, which must leave no remainder.
  Expr divide(const Expr &size, const Twine &what, int64_t dim,
              const Expr &divisor, const Twine &divisorName);

  /// Reads a mixed list that must have `length` entries. After a violation the
  /// result still has that length.
  SmallVector<Expr> getList(StringRef name, ArrayRef<int64_t> constants,
                            ValueRange values, size_t length);

  /// Adds `low` and `high` to `size`, or takes them away.
  Expr pad(const Expr &size, const Expr &low, const Expr &high, int64_t dim);
  Expr crop(const Expr &size, const Expr &low, const Expr &high, int64_t dim);

  /// Requires that a tensor's size in bytes fits in int64.
  void requireAddressable(ArrayRef<Expr> sizes, int64_t elementBytes);

private:
  void requireFits(const Expr &lhs, const Expr &rhs,
                   const CheckMessage &message);
  void addOrder(Constraint constraint);

  SymbolScope &scope;
  std::optional<CheckMessage> violation;
  SmallVector<Constraint, 0> undecided;
};

} // namespace mlir::reblock

#endif // REBLOCK_DIALECT_SHAPERULE_H
