//===- LoopOrder.cpp - Orders loops for the cache -------------------------===//

#include "LoopOrder.h"

#include "../../Tile/Strides.h"
#include "../../Tile/Tile.h"
#include "reblock/Dialect/ElementTypes.h"

using namespace mlir;
using namespace mlir::reblock;

/// If a step of `iv` goes to another row of a source, after how many steps a
/// step of a sum comes back to the cache line that they left. Otherwise 0.
static int64_t getRevisitPeriod(const Assignment &assignment,
                                const Strides &strides, const InductionVar &iv,
                                const CpuModel &model) {
  int64_t period = 0;
  assignment.scalarExpr.walk([&](const ScalarExpr &sum) {
    int64_t bytes = getElementBytes(sum.type);
    for (const InductionVar &tap : sum.reductions) {
      for (auto [step, back] :
           llvm::zip_equal(strides.getSources(iv), strides.getSources(tap))) {
        if (!tap.extent.isConstant() ||
            step.estimate * bytes < model.minRevisitedRowBytes)
          continue;
        int64_t steps = (back.estimate + step.estimate / 2) / step.estimate;
        if (steps != 0 && steps <= model.maxRevisitPeriod &&
            std::abs(steps * step.estimate - back.estimate) * bytes <
                model.cacheLineBytes)
          period = steps;
      }
    }
  });
  return period;
}

void reblock::blockReductionRows(Assignment &assignment,
                                 InductionVarFactory &factory,
                                 const CpuModel &model) {
  Strides strides(assignment);
  SmallVectorImpl<InductionVar> &ivs = assignment.domain.ivs;
  for (size_t position : llvm::reverse(llvm::seq(ivs.size()))) {
    Expr extent = ivs[position].extent;
    int64_t period =
        getRevisitPeriod(assignment, strides, ivs[position], model);
    if (period == 0)
      continue;
    if (strides.getLeastSource(ivs[position]) <
        model.getMinBlockedRowBytes() /
            getElementBytes(assignment.scalarExpr.type))
      return;
    if (provablyLessEqual(extent, 2 * model.reductionBlockRowCount))
      continue;
    InductionVar block =
        factory.create(ceilDiv(extent, model.reductionBlockRowCount * period));
    InductionVar phase = factory.create(period),
                 row = factory.create(model.reductionBlockRowCount);
    Expr value =
        (block.getValue() * model.reductionBlockRowCount + row.getValue()) *
            period +
        phase.getValue();
    assignment.domain.replace(position, {block, phase, row}, value,
                              assignment.getExprs());
    if (!provablyInside(value, extent))
      assignment.domain.rangeChecks.push_back({value, extent});
  }
}

static void moveBefore(MutableArrayRef<InductionVar> order,
                       const InductionVar &moved, InductionVar *inside) {
  InductionVar *position = llvm::find_if(
      order, [&](const InductionVar &iv) { return iv.id == moved.id; });
  std::rotate(position, position + 1, inside);
}

SmallVector<InductionVar> reblock::orderLoops(const Assignment &assignment,
                                              int64_t tileElements,
                                              bool keepsWriteOrder,
                                              const CpuModel &model) {
  int64_t reuseBytes = model.getReuseDistanceBytes();
  Strides strides(assignment);
  int64_t laneBytes = getLaneBytes(assignment.scalarExpr);
  auto getSourceBytes = [&](const InductionVar &iv) {
    return strides.getLeastSource(iv).value_or(model.smallStrideBytes) *
           laneBytes;
  };
  SmallVector<InductionVar> order, smallStrideLoops;
  llvm::copy_if(assignment.domain.ivs, std::back_inserter(order),
                [](const InductionVar &iv) { return iv.extent != 1; });
  llvm::copy_if(order, std::back_inserter(smallStrideLoops),
                [&](const InductionVar &iv) {
                  // If the first loop stayed, each thread would pass over the
                  // whole source.
                  bool stays = keepsWriteOrder && iv.id != order.front().id;
                  return getSourceBytes(iv) < (stays ? model.cacheLineBytes
                                                     : model.smallStrideBytes);
                });
  llvm::sort(smallStrideLoops,
             [&](const InductionVar &lhs, const InductionVar &rhs) {
               return getSourceBytes(lhs) > getSourceBytes(rhs);
             });

  for (const InductionVar &moved : smallStrideLoops) {
    auto *inside = order.end();
    // A tile that takes a part of a line keeps the whole of it in the cache.
    int64_t parts =
        std::clamp<int64_t>(model.cacheLineBytes / getSourceBytes(moved), 1,
                            model.maxLineOccupancy);
    for (int64_t bytes = tileElements * laneBytes * parts;
         inside[-1].id != moved.id;) {
      bytes *= std::clamp<int64_t>(estimate(inside[-1].extent), 1, reuseBytes);
      // Passing a loop whose steps are shorter still would gain nothing.
      if (bytes > reuseBytes &&
          getSourceBytes(inside[-1]) > getSourceBytes(moved))
        break;
      bytes = std::min(bytes, reuseBytes);
      --inside;
    }
    moveBefore(order, moved, inside);
  }
  for (const InductionVar &iv : llvm::to_vector(order))
    if (provablyLessEqual(iv.extent, 2 * model.reductionBlockRowCount) &&
        getRevisitPeriod(assignment, strides, iv, model) == 1)
      moveBefore(order, iv, order.end());
  return order;
}
