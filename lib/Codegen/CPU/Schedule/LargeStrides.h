//===- LargeStrides.h - Bounds useless hardware prefetches ------*- C++ -*-===//
//
// A processor that has learnt an instruction's stride prefetches some steps
// past the end of the loop. For a short loop with a large stride, those lines
// are as many as the loop uses, and may be ones that another thread is writing.
//
//===----------------------------------------------------------------------===//

#ifndef REBLOCK_CODEGEN_CPU_SCHEDULE_LARGESTRIDES_H
#define REBLOCK_CODEGEN_CPU_SCHEDULE_LARGESTRIDES_H

#include "../../Fusion/ScalarExpr.h"
#include "../../MachineModel/CpuModel.h"

namespace mlir::reblock {

/// The loop at `position` runs `tripCount` iterations at a time inside the next
/// loop.
struct LoopBlocking {
  size_t position;
  int64_t tripCount;
};

/// If one of `loops` is short and has a large source stride, puts a block of
/// the loop around it inside it.
std::optional<LoopBlocking> blockSmallStrideLoop(const Assignment &assignment,
                                                 ArrayRef<InductionVar> loops,
                                                 const CpuModel &model);

/// Whether `loop` is short and has a large stride on either side. Unrolling it
/// gives each iteration its own instructions, which have no stride to learn.
bool hasLargeStride(const Assignment &assignment, const InductionVar &loop,
                    const CpuModel &model);

/// The `loops` that should run from both ends in turn, which leaves no stride
/// to learn. They are the short loops with a large stride in the result that
/// are innermost, or whose overrun may reach lines in another thread's cache.
SmallVector<unsigned> findAlternatingOrderLoops(const Assignment &assignment,
                                                ArrayRef<InductionVar> loops,
                                                bool keepsWriteOrder,
                                                const CpuModel &model);

} // namespace mlir::reblock

#endif // REBLOCK_CODEGEN_CPU_SCHEDULE_LARGESTRIDES_H
