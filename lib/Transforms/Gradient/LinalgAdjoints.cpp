//===- LinalgAdjoints.cpp - Gradients of elementwise ops and sums ---------===//

#include "Adjoints.h"

#include "Utils/DeadOps.h"
#include "Utils/Elementwise.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"

#include "reblock/Dialect/ElementTypes.h"

using namespace mlir;
using namespace mlir::reblock;

/// Sums `full` over the loops that `map` does not use, to a tensor of `sizes`.
static Value sumInto(TensorBuilder &tensors, Value full, AffineMap map,
                     ArrayRef<Expr> sizes) {
  SmallVector<int64_t> kept, summed;
  for (unsigned loop : llvm::seq(map.getNumDims()))
    (map.isFunctionOfDim(loop) ? kept : summed).push_back(loop);
  SmallVector<Expr> loops = tensors.getSizes(full);
  if (!summed.empty()) {
    OpBuilder &builder = tensors.builder;
    Location loc = tensors.loc;
    Type type = getElementTypeOrSelf(full);
    Type wide = getAccumulatorType(type);
    Value addends = tensors.cast(tensors.convertFloats(full, wide), loops);
    Value zeros = tensors.fill(
        llvm::map_to_vector(kept, [&](int64_t loop) { return loops[loop]; }),
        wide, createZero(builder, loc, wide));
    auto reduce = linalg::ReduceOp::create(
        builder, loc, addends, zeros, summed,
        [](OpBuilder &builder, Location loc, ValueRange scalars) {
          linalg::YieldOp::create(
              builder, loc, createAdd(builder, loc, scalars[1], scalars[0]));
        });
    full = tensors.convertFloats(reduce.getResult(0), type);
  }
  // Where `map` has a constant, only that one index has a gradient.
  SmallVector<int64_t> permutation;
  SmallVector<Expr> offsets, lengths;
  for (auto [index, size] : llvm::zip_equal(map.getResults(), sizes)) {
    auto constant = dyn_cast<AffineConstantExpr>(index);
    offsets.push_back(constant ? constant.getValue() : 0);
    lengths.push_back(constant ? 1 : size);
    if (auto dim = dyn_cast<AffineDimExpr>(index))
      permutation.push_back(llvm::find(kept, dim.getPosition()) - kept.begin());
  }
  return embedInZeros(
      tensors, tensors.reshape(tensors.transpose(full, permutation), lengths),
      offsets, sizes);
}

/// Whether each index of `map` is a constant or a loop of its own.
static bool isBroadcast(AffineMap map) {
  llvm::SmallDenseSet<AffineExpr> loops;
  return llvm::all_of(map.getResults(), [&](AffineExpr index) {
    return isa<AffineConstantExpr>(index) ||
           (isa<AffineDimExpr>(index) && loops.insert(index).second);
  });
}

/// Whether `op` adds its one input onto its init.
static bool isSum(linalg::LinalgOp op) {
  Block *body = op.getBlock();
  return isa<linalg::ReduceOp>(op) && body->getNumArguments() == 2 &&
         body->getOperations().size() == 2 &&
         isa<arith::AddFOp, arith::AddIOp, complex::AddOp>(body->front()) &&
         body->getTerminator()->getOperand(0) == body->front().getResult(0) &&
         llvm::all_of(body->getArguments(),
                      [](Value argument) { return argument.hasOneUse(); });
}

Value reblock::getLinalgAdjoint(TensorBuilder &tensors, linalg::LinalgOp op,
                                OpOperand &operand, Value cotangent) {
  Type type = getElementTypeOrSelf(operand.get());
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  if (isSum(op))
    return op.isDpsInit(&operand)
               ? cotangent
               : tensors.generate(
                     tensors.getSizes(operand.get()), type, cotangent,
                     maps.back(),
                     [](ValueRange elements) { return elements[0]; });
  if (op.getNumReductionLoops() != 0)
    return getReductionAdjoint(tensors, op, operand, cotangent);
  AffineMap map = op.getMatchingIndexingMap(&operand);
  if (!getPointwise(op) || !isBroadcast(map) ||
      llvm::any_of(*op.getBlock(), [](Operation &nested) {
        return nested.getNumRegions() != 0;
      }))
    return reportMissingGradient(op);

  SmallVector<Value> inputs = op.getDpsInputs();
  inputs.push_back(cotangent);
  bool hasGradientRules = true;
  Value full = tensors.generate(
      tensors.getSizes(op->getResult(0)), type, inputs, maps,
      [&](ValueRange scalars) {
        Value gradient = differentiateBody(tensors, op, operand,
                                           scalars.drop_back(), scalars.back());
        hasGradientRules = gradient != nullptr;
        return hasGradientRules ? gradient
                                : scalars[operand.getOperandNumber()];
      });
  if (!hasGradientRules)
    return {};
  auto generic = full.getDefiningOp<linalg::GenericOp>();
  // The inputs that the gradient does not read can then be erased.
  eraseDeadOps(llvm::to_vector(llvm::make_pointer_range(*generic.getBody())));
  IRRewriter rewriter(generic);
  generic = *linalg::deduplicateOperandsAndRemoveDeadResults(
      rewriter, generic, /*removeOutputs=*/false);
  full = generic.getResult(0);
  if (generic.getInputs() == ValueRange(cotangent) &&
      generic.getIndexingMapsArray().front().isIdentity() &&
      llvm::hasSingleElement(*generic.getBody()) &&
      generic.getBody()->getArgument(0).hasOneUse())
    full = cotangent;
  if (op.isScalar(&operand))
    return tensor::ExtractOp::create(tensors.builder, tensors.loc,
                                     sumInto(tensors, full, map, {}),
                                     ValueRange());
  return sumInto(tensors, full, map, tensors.getSizes(operand.get()));
}
