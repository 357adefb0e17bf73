//===- DepthOps.cpp - space_to_depth and depth_to_space -------------------===//

#include "Builders.h"

using namespace mlir;
using namespace mlir::reblock;

namespace {
struct DepthGeometry {
  /// Reads the parameters and applies (C1) and (C2).
  template <typename OpTy>
  DepthGeometry(OpTy op, ShapeRule &rule)
      : sizes(rule.getScope().getSizes(op.getSource())), order(op.getOrder()) {
    block = rule.getList("block", op.getStaticBlock(), op.getBlock(),
                         op.getStaticBlock().size());
    auto count = static_cast<int64_t>(block.size());
    auto rank = static_cast<int64_t>(sizes.size());
    if (!rule.require(rank == count + 2,
                      {"expected rank {} for {} block sizes, but got rank {}",
                       {count + 2, count, rank}}))
      return;
    bool isFirst = op.getLayout() == Layout::ChannelsFirst;
    channel = isFirst ? 1 : rank - 1;
    spatial = llvm::to_vector(llvm::seq(1 + isFirst + 0L, 1 + isFirst + count));
    for (auto [dim, size] : llvm::zip_equal(spatial, block)) {
      rule.requirePositive(size, "block size", dim);
      volume = rule.multiply(volume, size, "block volume", dim);
    }
    // The map of an op that is sure to fail never runs, but is well formed.
    if (rule.getViolation())
      block.assign(block.size(), 1);
  }

  /// The map of `space_to_depth`, from a tensor of `space` to one of `depth`.
  IndexMap getMap(ArrayRef<Expr> space, ArrayRef<Expr> depth) const {
    IndexMap map;
    map.addSharedAxis(space[0]);
    SmallVector<unsigned> depthIvs;
    for (auto [dim, size] : llvm::zip_equal(spatial, block)) {
      unsigned outer = map.addInductionVar(depth[dim]),
               inner = map.addInductionVar(size);
      map.source.push_back(map.getRadixAxis({outer, inner}));
      map.dest.push_back(map.getRadixAxis(outer));
      depthIvs.push_back(inner);
    }
    unsigned plane = map.addInductionVar(space[channel]);
    depthIvs.insert(
        order == ChannelOrder::DCR ? depthIvs.end() : depthIvs.begin(), plane);
    map.source.insert(map.source.begin() + channel, map.getRadixAxis(plane));
    map.dest.insert(map.dest.begin() + channel, map.getRadixAxis(depthIvs));
    return map;
  }

  SmallVector<Expr> sizes, block;
  ChannelOrder order;
  int64_t channel = 0;
  SmallVector<int64_t> spatial;
  Expr volume = 1;
};
} // namespace

void SpaceToDepthOp::build(OpBuilder &builder, OperationState &state,
                           Value source, ArrayRef<OpFoldResult> block,
                           Layout layout, ChannelOrder order) {
  SplitList list(block);
  buildInferred<SpaceToDepthOp>(builder, state, source, list.values,
                                list.constants, layout, order);
}

SmallVector<Expr> SpaceToDepthOp::inferSizes(Adaptor op, ShapeRule &rule) {
  auto [sizes, block, order, channel, spatial, volume] =
      DepthGeometry(op, rule);
  if (rule.getViolation())
    return sizes;
  for (auto [dim, size] : llvm::zip_equal(spatial, block))
    sizes[dim] =
        rule.divide(sizes[dim], "size", dim, size, "block size"); // (C3)
  sizes[channel] =
      rule.multiply(sizes[channel], volume, "channel count", channel);
  return sizes;
}

IndexMap SpaceToDepthOp::getIndexMap(SymbolScope &scope) {
  ShapeRule rule(scope);
  DepthGeometry geometry(*this, rule);
  return geometry.getMap(geometry.sizes, applyShapeRule(rule));
}

void DepthToSpaceOp::build(OpBuilder &builder, OperationState &state,
                           Value source, ArrayRef<OpFoldResult> block,
                           Layout layout, ChannelOrder order) {
  SplitList list(block);
  buildInferred<DepthToSpaceOp>(builder, state, source, list.values,
                                list.constants, layout, order);
}

SmallVector<Expr> DepthToSpaceOp::inferSizes(Adaptor op, ShapeRule &rule) {
  auto [sizes, block, order, channel, spatial, volume] =
      DepthGeometry(op, rule);
  if (rule.getViolation())
    return sizes;
  for (auto [dim, size] : llvm::zip_equal(spatial, block))
    sizes[dim] = rule.multiply(sizes[dim], size, "size", dim);
  sizes[channel] = rule.divide(sizes[channel], "channel count", channel, volume,
                               "block volume"); // (C3)
  return sizes;
}

IndexMap DepthToSpaceOp::getIndexMap(SymbolScope &scope) {
  ShapeRule rule(scope);
  DepthGeometry geometry(*this, rule);
  return geometry.getMap(applyShapeRule(rule), geometry.sizes).getAdjoint();
}
