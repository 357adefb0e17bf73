//===- Strides.cpp - The memory strides of each loop ----------------------===//

#include "Strides.h"

#include "Tile.h"
#include "reblock/Dialect/ElementTypes.h"

using namespace mlir;
using namespace mlir::reblock;

static Expr assumeInterior(const Expr &expr) {
  return expr.replace([](const Atom &atom) -> std::optional<Expr> {
    if (!atom.isBoundary() || !atom.hasInductionVars)
      return std::nullopt;
    return atom.kind == AtomKind::Outside ? 0 : assumeInterior(atom.lhs);
  });
}

Strides::Strides(const Assignment &assignment) : dest(assignment.dest) {
  assignment.scalarExpr.walk([&](const ScalarExpr &node) {
    for (const Expr &address : node.coordinates)
      sources.push_back(assumeInterior(address));
  });
}

Stride Strides::get(const Expr &address, const InductionVar &iv) {
  auto magnitude = [](const Expr &expr) {
    return static_cast<int64_t>(std::min<uint64_t>(
        llvm::AbsoluteValue(estimate(expr)), uint64_t{1} << 48));
  };
  if (std::optional<Expr> stride = address.getStride(iv.id))
    return {stride->isConstant() ? magnitude(*stride)
                                 : std::max<int64_t>(magnitude(*stride), 1),
            stride->isConstant()};
  int64_t steps = std::max<int64_t>(magnitude(iv.extent) - 1, 1);
  Expr distance = address.replaceInductionVar(iv.id, steps) -
                  address.replaceInductionVar(iv.id, 0);
  return {std::max<int64_t>(magnitude(distance) / steps, 1), false};
}

SmallVector<Stride> Strides::getSources(const InductionVar &iv) const {
  return llvm::map_to_vector(
      sources, [&](const Expr &address) { return get(address, iv); });
}

std::optional<int64_t> Strides::getLeastSource(const InductionVar &iv) const {
  std::optional<int64_t> least;
  for (Stride stride : getSources(iv))
    if (stride.estimate != 0)
      least = std::min(least.value_or(kMaxInt), stride.estimate);
  return least;
}

bool Strides::isShort(const InductionVar &iv, int64_t length) const {
  SmallVector<Stride> strides = getSources(iv);
  strides.push_back(getDest(iv));
  return llvm::any_of(strides, [&](Stride stride) {
    return stride.isStatic && stride.estimate != 0 && stride.estimate < length;
  });
}

bool Strides::continues(const InductionVar &outer,
                        const InductionVar &inner) const {
  int64_t length = estimate(inner.extent);
  return getDest(inner).estimate == 1 && getLeastSource(inner) == 1 &&
         getDest(outer).estimate == length && getLeastSource(outer) == length;
}

int64_t reblock::getLaneBytes(const ScalarExpr &scalarExpr) {
  int64_t bytes = 1;
  scalarExpr.walk([&](const ScalarExpr &node) {
    bytes =
        std::max(bytes, getElementBytes(node.kind == ScalarExpr::Kind::Reduction
                                            ? getAccumulatorType(node.type)
                                            : node.type));
  });
  return bytes;
}
