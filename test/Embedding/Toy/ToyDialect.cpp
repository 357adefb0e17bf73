//===- ToyDialect.cpp - The dialect of a small compiler -------------------===//

#include "ToyDialect.h"

#include "mlir/IR/PatternMatch.h"
#include "reblock/Transforms/MovementModels.h"

using namespace mlir;
using namespace mlir::toy;

#include "ToyDialect.cpp.inc"

#define GET_OP_CLASSES
#include "ToyOps.cpp.inc"

static Value padEdges(OpBuilder &builder, Location loc, Value input) {
  SmallVector<OpFoldResult> border =
      getAsIndexOpFoldResult(builder.getContext(), {0, 1, 0});
  return reblock::PadOp::create(builder, loc, input, border, border,
                                reblock::PadMode::Edge);
}

namespace {
#include "ToyPatterns.cpp.inc"
} // namespace

void ToyDialect::initialize() {
  addOperations<FrameOp, PairOp, SmoothOp, TileOp>();
  reblock::attachMovementModels<TileOp>(*getContext());
}

void toy::populateToyToReblockPatterns(RewritePatternSet &patterns) {
  populateWithGenerated(patterns);
}

SmallVector<reblock::WindowAxis> SmoothOp::getWindowAxes() {
  return {{.dim = 1, .stride = 1, .dilation = static_cast<int64_t>(getRate())}};
}

void SmoothOp::setWindowDilations(ArrayRef<int64_t> dilations) {
  setRate(dilations[0]);
}

SmallVector<reblock::Expr> TileOp::applyShapeRule(reblock::ShapeRule &rule) {
  SmallVector<reblock::Expr> sizes = rule.getScope().getSizes(getInput());
  int64_t count = getCountAttr().getInt();
  rule.requirePositive(count, "count", /*dim=*/1);
  if (rule.require(sizes.size() == 3, {"expected rank 3"}))
    sizes[1] = rule.multiply(sizes[1], count, "size", /*dim=*/1);
  return sizes;
}

reblock::IndexMap TileOp::getIndexMap(reblock::SymbolScope &scope) {
  reblock::IndexMap map;
  for (const reblock::Expr &size : scope.getSizes(getInput()))
    map.addSharedAxis(size);
  unsigned repetition = map.addInductionVar(getCountAttr().getInt());
  map.dest[1] = map.getRadixAxis({repetition, 1});
  return map;
}
