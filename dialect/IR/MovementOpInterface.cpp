//===- MovementOpInterface.cpp - Ops that only move data ------------------===//

#include "reblock/Dialect/MovementOpInterface.h"

#include "reblock/Dialect/ElementTypes.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::reblock;

#include "reblock/Dialect/MovementOpInterface.cpp.inc"

MovementOpInterface reblock::getMovement(Operation *op) {
  auto movement = dyn_cast_if_present<MovementOpInterface>(op);
  return movement && movement.isDescribed() ? movement : nullptr;
}

bool reblock::needsLowering(Operation *op) {
  StringRef dialect = op->getName().getDialectNamespace();
  return dialect != "tensor" && dialect != "linalg" && getMovement(op);
}

/// Whether the result can have more elements than the source.
static bool mayGrow(const IndexMap &map) {
  auto widens = [](const Axis &axis) {
    return axis.boundary != BoundaryMode::None;
  };
  return map.repeatsSource() || llvm::any_of(map.source, widens) ||
         llvm::any_of(map.dest, [](const Axis &axis) { return axis.isWindow; });
}

void reblock::applyAllRules(MovementOpInterface op, ShapeRule &rule) {
  SmallVector<Expr> sizes = op.applyShapeRule(rule);
  auto type = cast<RankedTensorType>(op.getResult().getType());
  auto rank = static_cast<int64_t>(sizes.size());
  if (!rule.require(type.getRank() == rank,
                    {"expected a result of rank {}, but got rank {}",
                     {rank, type.getRank()}}))
    return;
  for (int64_t dim : llvm::seq(rank))
    if (!type.isDynamicDim(dim))
      rule.requireEqual(sizes[dim], type.getDimSize(dim),
                        {"expected result dimension {} to have size {}, but "
                         "its type says {}",
                         {dim, sizes[dim], type.getDimSize(dim)}});
  if (!rule.getViolation() && isSupportedElementType(type.getElementType()) &&
      mayGrow(op.getIndexMap(rule.getScope())))
    rule.requireAddressable(sizes, getElementBytes(type.getElementType()));
}

bool reblock::isSureToFail(Operation *op, SymbolScope &scope) {
  ShapeRule rule(scope);
  if (MovementOpInterface movement = getMovement(op))
    movement.applyShapeRule(rule);
  return rule.getViolation().has_value();
}

std::string reblock::getMessagePrefix(Operation *op) {
  std::string name = llvm::formatv("'{0}' op ", op->getName().getStringRef());
  auto file = op->getLoc()->findInstanceOf<FileLineColLoc>();
  if (!file)
    return name;
  return llvm::formatv("{0}:{1}:{2}: {3}", file.getFilename().getValue(),
                       file.getLine(), file.getColumn(), name);
}
