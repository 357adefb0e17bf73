//===- BatchOps.cpp - space_to_batch and batch_to_space -------------------===//

#include "Builders.h"

using namespace mlir;
using namespace mlir::reblock;

namespace {
struct BatchGeometry {
  /// Reads the parameters and applies (C1) and (C2).
  template <typename OpTy>
  BatchGeometry(OpTy op, ShapeRule &rule)
      : sizes(rule.getScope().getSizes(op.getSource())) {
    size_t length = op.getStaticBlock().size();
    block = rule.getList("block", op.getStaticBlock(), op.getBlock(), length);
    low = rule.getList("low", op.getStaticLow(), op.getLow(), length);
    high = rule.getList("high", op.getStaticHigh(), op.getHigh(), length);
    auto count = static_cast<int64_t>(length);
    auto rank = static_cast<int64_t>(sizes.size());
    if (!rule.require(rank > count,
                      {"expected a rank above the {} block sizes, but got {}",
                       {count, rank}}))
      return;
    numSpatial = count;
    for (int64_t i : llvm::seq(numSpatial)) {
      rule.requirePositive(block[i], "block size", i + 1);
      volume = rule.multiply(volume, block[i], "block volume", i + 1);
    }
    // The map of an op that is sure to fail never runs, but is well formed.
    if (rule.getViolation())
      block.assign(block.size(), 1);
  }

  /// The map of `space_to_batch`, from a tensor of `space` to one of `batch`.
  IndexMap getMap(ArrayRef<Expr> space, ArrayRef<Expr> batch) const {
    IndexMap map;
    unsigned item = map.addInductionVar(space[0]);
    SmallVector<unsigned> batchIvs;
    map.source.push_back(map.getRadixAxis(item));
    for (int64_t i : llvm::seq(numSpatial)) {
      unsigned outer = map.addInductionVar(batch[i + 1]);
      unsigned inner = map.addInductionVar(block[i]);
      Axis axis = map.getRadixAxis({outer, inner});
      axis.size = space[i + 1];
      if (low[i] != 0 || high[i] != 0) {
        axis.offset = -low[i];
        axis.boundary = BoundaryMode::Constant;
      }
      map.source.push_back(axis);
      map.dest.push_back(map.getRadixAxis(outer));
      batchIvs.push_back(inner);
    }
    batchIvs.push_back(item);
    map.dest.insert(map.dest.begin(), map.getRadixAxis(batchIvs));
    for (const Expr &size : space.drop_front(numSpatial + 1))
      map.addSharedAxis(size);
    return map;
  }

  SmallVector<Expr> sizes, block, low, high;
  int64_t numSpatial = 0;
  Expr volume = 1;
};
} // namespace

template <typename OpTy, typename... Fill>
static void buildBatchOp(OpBuilder &builder, OperationState &state,
                         Value source, const SplitList &block,
                         const SplitList &low, const SplitList &high,
                         Fill... fill) {
  buildInferred<OpTy>(builder, state, source, block.values, block.constants,
                      low.values, low.constants, high.values, high.constants,
                      fill...);
}

void SpaceToBatchOp::build(OpBuilder &builder, OperationState &state,
                           Value source, ArrayRef<OpFoldResult> block,
                           ArrayRef<OpFoldResult> low,
                           ArrayRef<OpFoldResult> high, Value value) {
  buildBatchOp<SpaceToBatchOp>(builder, state, source, SplitList(block),
                               SplitList(low), SplitList(high), value);
}

SmallVector<Expr> SpaceToBatchOp::inferSizes(Adaptor op, ShapeRule &rule) {
  auto [sizes, block, low, high, numSpatial, volume] = BatchGeometry(op, rule);
  if (rule.getViolation())
    return sizes;
  for (int64_t i : llvm::seq(numSpatial)) {
    Expr padded = rule.pad(sizes[i + 1], low[i], high[i], i + 1); // (C3)
    sizes[i + 1] = rule.divide(padded, "padded size", i + 1, block[i],
                               "block size"); // (C4)
  }
  sizes[0] = rule.multiply(sizes[0], volume, "batch size", 0);
  return sizes;
}

IndexMap SpaceToBatchOp::getIndexMap(SymbolScope &scope) {
  ShapeRule rule(scope);
  BatchGeometry geometry(*this, rule);
  return geometry.getMap(geometry.sizes, applyShapeRule(rule));
}

void BatchToSpaceOp::build(OpBuilder &builder, OperationState &state,
                           Value source, ArrayRef<OpFoldResult> block,
                           ArrayRef<OpFoldResult> low,
                           ArrayRef<OpFoldResult> high) {
  buildBatchOp<BatchToSpaceOp>(builder, state, source, SplitList(block),
                               SplitList(low), SplitList(high));
}

SmallVector<Expr> BatchToSpaceOp::inferSizes(Adaptor op, ShapeRule &rule) {
  auto [sizes, block, low, high, numSpatial, volume] = BatchGeometry(op, rule);
  if (rule.getViolation())
    return sizes;
  for (int64_t i : llvm::seq(numSpatial)) {
    Expr whole = rule.multiply(sizes[i + 1], block[i], "uncropped size", i + 1);
    sizes[i + 1] = rule.crop(whole, low[i], high[i], i + 1); // (C3)
  }
  sizes[0] =
      rule.divide(sizes[0], "batch size", 0, volume, "block volume"); // (C4)
  return sizes;
}

IndexMap BatchToSpaceOp::getIndexMap(SymbolScope &scope) {
  ShapeRule rule(scope);
  BatchGeometry geometry(*this, rule);
  return geometry.getMap(applyShapeRule(rule), geometry.sizes).getAdjoint();
}
