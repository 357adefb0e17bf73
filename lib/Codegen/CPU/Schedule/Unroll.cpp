//===- Unroll.cpp - Chooses the loops to unroll ---------------------------===//

#include "Unroll.h"

#include "../../Tile/Strides.h"

using namespace mlir;
using namespace mlir::reblock;

static bool isWorthUnrolling(const TiledAssignment &body,
                             ArrayRef<InductionVar> loops,
                             const CpuModel &model) {
  if (!areStatic(loops))
    return false;
  int64_t maxSize = model.maxUnrollSize;
  // Dynamic sizes have many versions to compile.
  if (loops.size() == 1 && hasLargeStride(body.assignment, loops[0], model))
    maxSize = loops[0].extent == 2 ||
                      Strides(body.assignment).getDest(loops[0]).isStatic
                  ? model.maxStaticStrideUnrollSize
                  : model.maxDynamicStrideUnrollSize;
  return provablyLessEqual(
      countIterations(loops),
      maxSize / std::max(body.tile.countInstructions(), model.minTileSize));
}

static void unrollSums(TileNode &node, const CpuModel &model) {
  for (TileNode &operand : node.operands)
    unrollSums(operand, model);
  ArrayRef<InductionVar> loops = node.scalarExpr.reductions;
  node.repeatsBody =
      node.scalarExpr.sumOrder == SumOrder::ByDimension && areStatic(loops) &&
      provablyLessEqual(countIterations(loops), model.maxSumUnrollTripCount);
}

void reblock::unrollLoops(LoopNest &nest, const CpuModel &model) {
  for (LoopNest &part : nest.getParts())
    unrollLoops(part, model);
  auto *body = std::get_if<TiledAssignment>(&nest.body);
  if (!body)
    return;
  if (body->tile.countInstructions() <= model.maxSumUnrollSize)
    unrollSums(body->tile.root, model);
  ArrayRef<InductionVar> loops =
      ArrayRef(nest.loops)
          .drop_front(nest.blocking ? nest.blocking->position + 2
                                    : nest.partitionedLoopCount.value_or(0));
  auto startsSegment = [&](const InductionVar &loop) {
    return nest.segment && nest.segment->isStartedBy(loop);
  };
  while (!loops.empty() && (llvm::any_of(loops, startsSegment) ||
                            !isWorthUnrolling(*body, loops, model)))
    loops = loops.drop_front();
  nest.unrolledLoopCount = loops.size();
  for (const InductionVar &loop : loops)
    llvm::erase(nest.alternatingLoops, loop.id);
}
