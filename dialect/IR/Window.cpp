//===- Window.cpp - The geometry of sliding windows -----------------------===//

#include "reblock/Dialect/Window.h"

using namespace mlir;
using namespace mlir::reblock;

/// The limit keeps every product of two of these numbers within int64.
static void requireValid(ShapeRule &rule, const WindowDim &window) {
  constexpr int64_t kLimit = std::numeric_limits<int32_t>::max();
  for (auto [value, name] : {std::pair<Expr, StringRef>{window.size, "window"},
                             {window.stride, "stride"},
                             {window.dilation, "dilation"}}) {
    rule.requirePositive(value, name, window.dim);
    rule.requireLessEqual(
        value, kLimit,
        {"expected " + name + " {} of dimension {} to be at most {}",
         {value, window.dim, kLimit}});
  }
}

Slide WindowDim::slide(ShapeRule &rule, const Expr &length, const Expr &low,
                       const Expr &high) const {
  requireValid(rule, *this);
  Expr padded = rule.pad(length, low, high, dim), span = getSpan();
  rule.requireLessEqual(
      span - Expr(stride) * 2 + 1, padded,
      {"expected the window, which spans {}, to fit in padded "
       "size {} of dimension {}",
       {span, padded, dim}});
  Expr count = floorDiv(padded - span, stride) + 1;
  // With stride 1, the constraint has ruled out a negative count.
  return {stride == 1 ? count : max(count, 0), low, high};
}

Slide WindowDim::slideSame(ShapeRule &rule, const Expr &length) const {
  requireValid(rule, *this);
  rule.add(length, getSpan() - 1, "padded size", dim);
  Expr total = max(getSpan() - 1 - mod(length - 1, stride), 0);
  Expr low = floorDiv(total, 2);
  return {ceilDiv(length, stride), low, total - low};
}
