//===- Partition.cpp - Divides loops among threads ------------------------===//

#include "Partition.h"

using namespace mlir;
using namespace mlir::reblock;

/// The other loops keep their constant bounds.
static size_t countPartitionedLoops(ArrayRef<InductionVar> loops,
                                    const CpuModel &model) {
  size_t count = 0;
  while (count < loops.size() &&
         !provablyLessEqual(model.partitionTripCount,
                            countIterations(loops.take_front(count))))
    ++count;
  // Short inner loops would pay for their bounds at every few iterations. One
  // dynamic loop is not enough to share, since it may be a batch of 1.
  while (count > 1 &&
         estimate(countIterations(loops.take_front(count - 1))) >=
             model.dynamicPartitionTripCount &&
         provablyLessEqual(countIterations(loops.drop_front(count - 1)),
                           model.maxUnpartitionedTripCount))
    --count;
  return count;
}

void reblock::partitionLoops(LoopNest &nest, const CpuModel &model) {
  if (nest.getIf<Versioning>() ||
      (nest.getIf<Sequence>() && !nest.isEmpty() &&
       provablyLessEqual(countIterations(nest.loops),
                         model.minSharedPartitionTripCount - 1))) {
    for (LoopNest &part : nest.getParts())
      partitionLoops(part, model);
    return;
  }
  ArrayRef<InductionVar> loops = nest.loops;
  if (nest.blocking)
    loops = loops.take_front(nest.blocking->position + 1);
  nest.partitionedLoopCount = countPartitionedLoops(loops, model);
}
