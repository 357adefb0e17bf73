//===- PadOps.cpp - pad and unpad -----------------------------------------===//

#include "Builders.h"

using namespace mlir;
using namespace mlir::reblock;

static BoundaryMode getBoundary(PadMode mode) {
  switch (mode) {
  case PadMode::Constant:
    return BoundaryMode::Constant;
  case PadMode::Reflect:
    return BoundaryMode::Reflect;
  case PadMode::Symmetric:
    return BoundaryMode::Symmetric;
  case PadMode::Edge:
    return BoundaryMode::Clamp;
  case PadMode::Wrap:
    return BoundaryMode::Wrap;
  }
  llvm_unreachable("unknown pad mode");
}

namespace {
struct PadGeometry {
  template <typename OpTy>
  PadGeometry(OpTy op, ShapeRule &rule)
      : sizes(rule.getScope().getSizes(op.getSource())),
        low(rule.getList("low", op.getStaticLow(), op.getLow(), sizes.size())),
        high(rule.getList("high", op.getStaticHigh(), op.getHigh(),
                          sizes.size())),
        mode(op.getMode()) {}

  int64_t getRank() const { return static_cast<int64_t>(sizes.size()); }

  /// (C2): the mode has elements to take the border of `dim` from.
  void requireImages(ShapeRule &rule, const Expr &size, int64_t dim) const {
    if (mode == PadMode::Constant)
      return;
    StringRef name = stringifyPadMode(mode);
    for (const Expr &amount : {low[dim], high[dim]}) {
      if (amount == 0)
        continue;
      if (mode == PadMode::Edge || mode == PadMode::Wrap) {
        rule.requireLessEqual(min(amount, 1), size,
                              {"expected no " + name +
                                   " padding of empty dimension {}, but got {}",
                               {dim, amount}});
        continue;
      }
      bool isReflect = mode == PadMode::Reflect;
      rule.requireLessEqual(
          amount, isReflect ? max(size - 1, 0) : size,
          {"expected " + name + " padding {} of dimension {} to be " +
               (isReflect ? "less than" : "at most") + " its size {}",
           {amount, dim, size}});
    }
  }

  IndexMap getMap(ArrayRef<Expr> inner) const {
    return IndexMap::getPadding(inner, low, high, getBoundary(mode));
  }

  SmallVector<Expr> sizes, low, high;
  PadMode mode;
};
} // namespace

void PadOp::build(OpBuilder &builder, OperationState &state, Value source,
                  ArrayRef<OpFoldResult> low, ArrayRef<OpFoldResult> high,
                  PadMode mode, Value value) {
  SplitList before(low), after(high);
  buildInferred<PadOp>(builder, state, source, before.values, before.constants,
                       after.values, after.constants, mode, value);
}

SmallVector<Expr> PadOp::inferSizes(Adaptor op, ShapeRule &rule) {
  PadGeometry geometry(op, rule);
  SmallVector<Expr> sizes;
  for (int64_t dim : llvm::seq(geometry.getRank())) {
    sizes.push_back(rule.pad(geometry.sizes[dim], geometry.low[dim],
                             geometry.high[dim], dim)); // (C1)
    geometry.requireImages(rule, geometry.sizes[dim], dim);
  }
  rule.require(!op.getValue() || geometry.mode == PadMode::Constant, // (C3)
               "expected no value in mode " + stringifyPadMode(geometry.mode));
  return sizes;
}

IndexMap PadOp::getIndexMap(SymbolScope &scope) {
  ShapeRule rule(scope);
  PadGeometry geometry(*this, rule);
  return geometry.getMap(geometry.sizes);
}

void UnpadOp::build(OpBuilder &builder, OperationState &state, Value source,
                    ArrayRef<OpFoldResult> low, ArrayRef<OpFoldResult> high,
                    PadMode mode) {
  SplitList before(low), after(high);
  buildInferred<UnpadOp>(builder, state, source, before.values,
                         before.constants, after.values, after.constants, mode);
}

SmallVector<Expr> UnpadOp::inferSizes(Adaptor op, ShapeRule &rule) {
  PadGeometry geometry(op, rule);
  SmallVector<Expr> sizes;
  for (int64_t dim : llvm::seq(geometry.getRank())) {
    sizes.push_back(rule.crop(geometry.sizes[dim], geometry.low[dim],
                              geometry.high[dim], dim)); // (C1)
    geometry.requireImages(rule, sizes.back(), dim);
  }
  return sizes;
}

IndexMap UnpadOp::getIndexMap(SymbolScope &scope) {
  ShapeRule rule(scope);
  return PadGeometry(*this, rule).getMap(applyShapeRule(rule)).getAdjoint();
}
