//===- Signedness.cpp - Unsigned scalars, portably ------------------------===//
//
// `arith` is signless. IREE rejects `builtin.unrealized_conversion_cast`, and
// upstream cannot bufferize `tensor.bitcast`. Both take `vector.bitcast`.
//
//===----------------------------------------------------------------------===//

#include "Signedness.h"

#include "Utils/Gather.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "reblock/Dialect/ElementTypes.h"
#include "reblock/Dialect/MovementOpInterface.h"

using namespace mlir;
using namespace mlir::reblock;

static bool hasSign(Type type) {
  return type.isInteger() && !type.isSignlessInteger();
}

static void convertToGeneric(Operation *op) {
  auto fill = dyn_cast<linalg::FillOp>(op);
  MovementOpInterface pad = isa<tensor::PadOp>(op) ? getMovement(op) : nullptr;
  if ((!fill && !pad) || op->getNumResults() != 1)
    return;
  Value result = op->getResult(0);
  Type type = getElementTypeOrSelf(result);
  if (!hasSign(type) || (fill && fill.value().getType() != type))
    return;
  IRRewriter rewriter(op);
  SymbolScope scope(SymbolScope::Reach::Local, SymbolScope::Rules::Hold);
  TensorBuilder tensors(rewriter, op->getLoc(), scope);
  Value generic =
      pad ? buildGather(tensors, pad.getIndexMap(scope), pad.getSource(),
                        pad.getFill())
          : tensors.generate(
                scope.getSizes(fill.output()), type, {}, {}, [&](ValueRange) {
                  return castSignedness(rewriter, op->getLoc(), fill.value(),
                                        getArithmeticType(type));
                });
  rewriter.replaceOp(op, tensors.cast(generic, result.getType()));
}

static Value createBitcast(OpBuilder &builder, Location loc, Value scalar,
                           Type type) {
  Value vector = vector::BroadcastOp::create(
      builder, loc, VectorType::get(1, scalar.getType()), scalar);
  vector =
      vector::BitCastOp::create(builder, loc, VectorType::get(1, type), vector);
  return vector::ExtractOp::create(builder, loc, vector, 0);
}

/// IREE fails to vectorize a gather of unsigned elements, and does not try if
/// the body has vector ops.
static void castGatheredElements(linalg::YieldOp yield) {
  OpBuilder builder(yield);
  for (OpOperand &operand : yield->getOpOperands()) {
    Value element = operand.get();
    Type type = element.getType();
    if (!hasSign(type) || !element.getDefiningOp<tensor::ExtractOp>())
      continue;
    Location loc = element.getLoc();
    Value signless =
        createBitcast(builder, loc, element, getArithmeticType(type));
    operand.set(createBitcast(builder, loc, signless, type));
  }
}

/// Converts at each use, since IREE has neither vectors nor unsigned scalars
/// outside a `linalg` op.
static void convertToVectorBitcast(UnrealizedConversionCastOp cast) {
  if (cast->getNumOperands() != 1 || cast->getNumResults() != 1)
    return;
  Value scalar = cast.getOperand(0);
  Type from = scalar.getType(), to = cast.getType(0);
  if (!from.isInteger() || !to.isInteger(from.getIntOrFloatBitWidth()))
    return;
  auto extract =
      hasSign(from) ? scalar.getDefiningOp<tensor::ExtractOp>() : nullptr;
  for (OpOperand &use : llvm::make_early_inc_range(cast->getUses())) {
    OpBuilder builder(use.getOwner());
    use.set(createBitcast(
        builder, cast.getLoc(),
        extract ? builder.clone(*extract)->getResult(0) : scalar, to));
  }
  cast.erase();
  if (extract && extract->use_empty())
    extract.erase();
}

void reblock::legalizeSignedness(Operation *root) {
  root->walk(convertToGeneric);
  root->walk(castGatheredElements);
  root->walk(convertToVectorBitcast);
}
