//===- CpuPlan.cpp - Every decision about a CPU kernel --------------------===//

#include "CpuPlan.h"

#include "Partition.h"
#include "Prefetch.h"
#include "Schedule.h"
#include "StorePolicy.h"
#include "Unroll.h"

using namespace mlir;
using namespace mlir::reblock;

/// The size of a copy that moves as much. A sum reads more than it writes.
static Expr getWorkBytes(const KernelEmitContext &emitContext) {
  if (emitContext.kernel.assignment.scalarExpr.count(
          ScalarExpr::Kind::Reduction) == 0)
    return emitContext.bytes;
  return floorDiv(emitContext.bytes + emitContext.sourceBytes, 2);
}

CpuPlan CpuPlan::get(const KernelEmitContext &emitContext,
                     const CpuModel &model, bool allowsThreads) {
  MemoryFootprint footprint(emitContext, model);
  CpuPlan plan{scheduleLoopNest(emitContext, footprint, model)};
  Expr workBytes = getWorkBytes(emitContext);
  if (allowsThreads &&
      !provablyLessEqual(workBytes, model.minParallelBytes - 1)) {
    plan.singleThreadCondition = {workBytes, model.minParallelBytes};
    partitionLoops(plan.nest, model);
  }

  if (model.hasNonTemporalStores && !provablyFails(footprint.exceedsCache) &&
      chooseStorePolicies(plan.nest, footprint, model))
    plan.nonTemporalCondition = footprint.exceedsCache;
  unrollLoops(plan.nest, model);
  planPrefetches(plan.nest, footprint, model);
  return plan;
}
