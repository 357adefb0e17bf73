//===- ShapeRule.cpp - What an op demands of its sizes --------------------===//

#include "reblock/Dialect/ShapeRule.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/BuiltinTypeInterfaces.h"

using namespace mlir;
using namespace mlir::reblock;

std::string CheckMessage::str(StringRef unknown) const {
  std::string text;
  StringRef rest = format;
  for (const Expr &number : numbers) {
    auto [before, after] = rest.split("{}");
    text += before;
    text += number.isConstant() ? number.str() : unknown.str();
    rest = after;
  }
  return text + rest.str();
}

bool ShapeRule::require(bool holds, const CheckMessage &message) {
  if (!holds && !violation)
    violation = message;
  return !violation;
}

void ShapeRule::requireEqual(const Expr &lhs, const Expr &rhs,
                             const CheckMessage &message) {
  if (provablyEqual(lhs, rhs))
    return;
  if (require(!(lhs - rhs).isConstant(), message))
    undecided.push_back({Constraint::Kind::Equal, lhs, rhs, message});
}

void ShapeRule::addOrder(Constraint constraint) {
  const auto &[kind, lhs, rhs, message] = constraint;
  if (provablyLessEqual(lhs, rhs))
    return;
  bool isBroken = (lhs.isConstant() && rhs.isConstant()) ||
                  (kind != Constraint::Kind::Fits && provablyLess(rhs, lhs));
  if (require(!isBroken, message))
    undecided.push_back(std::move(constraint));
}

void ShapeRule::requireLessEqual(const Expr &lhs, const Expr &rhs,
                                 const CheckMessage &message) {
  addOrder({Constraint::Kind::LessEqual, lhs, rhs, message});
}

void ShapeRule::requireFits(const Expr &lhs, const Expr &rhs,
                            const CheckMessage &message) {
  addOrder({Constraint::Kind::Fits, lhs, rhs, message});
}

void ShapeRule::requirePositive(const Expr &value, const Twine &what,
                                int64_t dim) {
  requireLessEqual(1, value,
                   {"expected " + what + " {} of dimension {} to be positive",
                    {value, dim}});
}

void ShapeRule::requireNonNegative(const Expr &value, const Twine &what,
                                   int64_t dim) {
  requireLessEqual(
      0, value,
      {"expected " + what + " {} of dimension {} to be non-negative",
       {value, dim}});
}

Expr ShapeRule::add(const Expr &lhs, const Expr &rhs, const Twine &what,
                    int64_t dim) {
  if (lhs != 0 && rhs != 0)
    requireFits(
        lhs, kMaxInt - rhs,
        {what + " of dimension {} overflows int64: {} + {}", {dim, lhs, rhs}});
  return lhs + rhs;
}

static bool isZeroOrOne(const Expr &value) { return value == 0 || value == 1; }

Expr ShapeRule::multiply(const Expr &lhs, const Expr &rhs, const Twine &what,
                         int64_t dim) {
  if (!isZeroOrOne(lhs) && !isZeroOrOne(rhs)) {
    // Dividing by the constant, if there is one, costs nothing at run time.
    bool divideByLeft = lhs.isConstant();
    requireFits(
        divideByLeft ? rhs : lhs,
        floorDiv(kMaxInt, max(divideByLeft ? lhs : rhs, 1)),
        {what + " of dimension {} overflows int64: {} * {}", {dim, lhs, rhs}});
  }
  return lhs * rhs;
}

Expr ShapeRule::divide(const Expr &size, const Twine &what, int64_t dim,
                       const Expr &divisor, const Twine &divisorName) {
  requireEqual(mod(size, divisor), 0,
               {"expected " + what +
                    " {} of dimension {} to be a multiple of " + divisorName +
                    " {}",
                {size, dim, divisor}});
  return exactDiv(size, divisor);
}

SmallVector<Expr> ShapeRule::getList(StringRef name,
                                     ArrayRef<int64_t> constants,
                                     ValueRange values, size_t length) {
  auto count = [](size_t number) { return static_cast<int64_t>(number); };
  require(constants.size() == length,
          {"expected {} entries in '" + name + "', but got {}",
           {count(length), count(constants.size())}});
  int64_t numDynamic = llvm::count_if(constants, ShapedType::isDynamic);
  require(numDynamic == count(values.size()),
          {"expected a value for each of the {} dynamic entries ({}) in '" +
               name + "', but got {}",
           {numDynamic, ShapedType::kDynamic, count(values.size())}});
  if (violation)
    return SmallVector<Expr>(length, Expr(1));
  auto next = values.begin();
  return llvm::map_to_vector(constants, [&](int64_t constant) {
    return ShapedType::isDynamic(constant) ? scope.getParameter(*next++)
                                           : Expr(constant);
  });
}

Expr ShapeRule::pad(const Expr &size, const Expr &low, const Expr &high,
                    int64_t dim) {
  requireNonNegative(low, "low padding", dim);
  requireNonNegative(high, "high padding", dim);
  return add(size, add(low, high, "padding", dim), "padded size", dim);
}

Expr ShapeRule::crop(const Expr &size, const Expr &low, const Expr &high,
                     int64_t dim) {
  requireNonNegative(low, "low crop", dim);
  requireNonNegative(high, "high crop", dim);
  Expr total = add(low, high, "crop", dim);
  if (total != 0)
    requireLessEqual(
        total, size,
        {"expected crops {} and {} of dimension {} to fit in its size {}",
         {low, high, dim, size}});
  return size - total;
}

void ShapeRule::requireAddressable(ArrayRef<Expr> sizes, int64_t elementBytes) {
  if (llvm::is_contained(sizes, Expr(0)))
    return;
  // Constants go first, so that static sizes cost no run-time check.
  Expr bytes = elementBytes;
  for (bool isConstant : {true, false})
    for (auto [dim, size] : llvm::enumerate(sizes))
      if (size.isConstant() == isConstant)
        bytes = multiply(bytes, size, "byte count with the size",
                         static_cast<int64_t>(dim));
}
