//===- Elementwise.cpp - Recognising elementwise linalg ops ---------------===//

#include "Utils/Elementwise.h"

#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"
#include "reblock/Dialect/ElementTypes.h"

using namespace mlir;
using namespace mlir::reblock;

linalg::LinalgOp reblock::getPointwise(Operation *op) {
  auto linalgOp = dyn_cast_if_present<linalg::LinalgOp>(op);
  if (!linalgOp || !linalgOp.hasPureTensorSemantics() ||
      op->getNumResults() != 1 || !linalgOp.isAllParallelLoops() ||
      !isMemoryEffectFree(op))
    return nullptr;
  OpOperand *init = linalgOp.getDpsInitOperand(0);
  if (!linalgOp.getMatchingIndexingMap(init).isIdentity() ||
      linalgOp.payloadUsesValueFromOperand(init))
    return nullptr;
  return linalgOp;
}

linalg::LinalgOp reblock::getElementwise(Operation *op) {
  linalg::LinalgOp linalgOp = getPointwise(op);
  if (!linalgOp || linalgOp.hasIndexSemantics())
    return nullptr;
  for (AffineMap map : linalgOp.getIndexingMapsArray())
    if (!map.isProjectedPermutation(/*allowZeroInResults=*/true))
      return nullptr;
  for (Operation &nested : *linalgOp.getBlock())
    if (nested.getNumRegions() != 0)
      return nullptr;
  return linalgOp;
}

bool reblock::isSelectOfDynamicTensors(Operation *op) {
  auto select = dyn_cast<arith::SelectOp>(op);
  auto type = select ? dyn_cast<TensorType>(select.getType()) : nullptr;
  return type && !type.hasStaticShape() &&
         select.getCondition().getType().isInteger(1);
}

bool reblock::writesPartially(linalg::LinalgOp op, OpOperand &init) {
  return op.isDpsInit(&init) &&
         !op.getMatchingIndexingMap(&init).isPermutation();
}

Value reblock::cloneBody(OpBuilder &builder, linalg::LinalgOp op,
                         ValueRange scalars, IRMapping &mapping) {
  Block *body = op.getBlock();
  for (auto [argument, scalar] : llvm::zip(body->getArguments(), scalars))
    mapping.map(argument, castSignedness(builder, op.getLoc(), scalar,
                                         argument.getType()));
  for (Operation &nested : body->without_terminator())
    builder.clone(nested, mapping);
  Value result = mapping.lookupOrDefault(body->getTerminator()->getOperand(0));
  return castSignedness(builder, op.getLoc(), result,
                        getArithmeticType(result.getType()));
}

Value reblock::cloneElementwise(TensorBuilder &tensors, linalg::LinalgOp op,
                                ValueRange inputs, ArrayRef<Expr> sizes) {
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  maps.pop_back();
  if (llvm::all_of(maps, [](AffineMap map) { return map.isIdentity(); }))
    maps.assign(maps.size(),
                tensors.builder.getMultiDimIdentityMap(sizes.size()));
  return tensors.generate(sizes, getElementTypeOrSelf(op->getResult(0)), inputs,
                          maps, [&](ValueRange scalars) {
                            IRMapping mapping;
                            return cloneBody(tensors.builder, op, scalars,
                                             mapping);
                          });
}
