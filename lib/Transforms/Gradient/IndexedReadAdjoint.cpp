//===- IndexedReadAdjoint.cpp - Gradients of gathers and resizes ----------===//
//
// Any two iterations may read one element, so the sums are a sequential loop.
//
//===----------------------------------------------------------------------===//

#include "Adjoints.h"

#include "Utils/DeadOps.h"
#include "Utils/Elementwise.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "reblock/Dialect/ElementTypes.h"

using namespace mlir;
using namespace mlir::reblock;

/// Clones the body of `op` for its iteration `ivs`.
static IRMapping cloneIteration(OpBuilder &builder, linalg::LinalgOp op,
                                ValueRange ivs) {
  SmallVector<Value> scalars;
  for (OpOperand *input : op.getDpsInputOperands()) {
    Value scalar = input->get();
    if (!op.isScalar(input))
      scalar = tensor::ExtractOp::create(
          builder, op.getLoc(), scalar,
          *affine::expandAffineMap(builder, op.getLoc(),
                                   op.getMatchingIndexingMap(input), ivs));
    scalars.push_back(scalar);
  }
  IRMapping mapping;
  cloneBody(builder, op, scalars, mapping);
  for (auto index : op.getBlock()->getOps<linalg::IndexOp>()) {
    Value clone = mapping.lookup(index.getResult());
    mapping.map(index.getResult(), ivs[index.getDim()]);
    clone.replaceAllUsesWith(ivs[index.getDim()]);
    clone.getDefiningOp()->erase();
  }
  return mapping;
}

Value reblock::getIndexedReadAdjoint(TensorBuilder &tensors,
                                     linalg::LinalgOp op,
                                     tensor::ExtractOp read, Value cotangent) {
  Type type = read.getType();
  if (!getPointwise(op) || !isa<FloatType>(type) ||
      !isa<FloatType>(getElementTypeOrSelf(cotangent)) ||
      llvm::any_of(*op.getBlock(), [](Operation &nested) {
        return nested.getNumRegions() != 0;
      }))
    return reportMissingGradient(op);
  Type wide = getAccumulatorType(type);
  SmallVector<Expr> sizes = tensors.getSizes(read.getTensor());
  Value init =
      tensors.fill(sizes, wide, createZero(tensors.builder, tensors.loc, wide));
  SmallVector<Value> extents = tensors.emitter.emit(
                         tensors.getSizes(op->getResult(0))),
                     zeros(extents.size(), tensors.emitter.emit(0)),
                     ones(extents.size(), tensors.emitter.emit(1));
  bool hasGradientRules = true;
  auto addElement = [&](OpBuilder &builder, Location loc, ValueRange ivs,
                        ValueRange sums) -> scf::ValueVector {
    IRMapping primal = cloneIteration(builder, op, ivs);
    Value part = differentiateClonedBody(
        tensors, *op.getBlock(), primal, read,
        tensor::ExtractOp::create(builder, loc, cotangent, ivs));
    hasGradientRules = part != nullptr;
    if (!part)
      return {sums.front()};
    auto at = llvm::map_to_vector(read.getIndices(), [&](Value index) {
      return primal.lookupOrDefault(index);
    });
    Value addend = convertFloat(builder, loc, part, wide),
          sum = createAdd(
              builder, loc,
              tensor::ExtractOp::create(builder, loc, sums.front(), at),
              addend);
    return {tensor::InsertOp::create(builder, loc, sum, sums.front(), at)};
  };
  scf::LoopNest nest = scf::buildLoopNest(tensors.builder, tensors.loc, zeros,
                                          extents, ones, init, addElement);
  if (!hasGradientRules)
    return {};
  // The forward pass is then dead, unless the gradient depends on the elements.
  if (!nest.loops.empty())
    eraseDeadOps(getOpsWithin(nest.loops.back()));
  tensors.scope.define(nest.results.front(), sizes);
  return tensors.convertFloats(nest.results.front(), type);
}
