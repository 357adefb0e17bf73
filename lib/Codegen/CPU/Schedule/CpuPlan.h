//===- CpuPlan.h - Every decision about a CPU kernel ------------*- C++ -*-===//

#ifndef REBLOCK_CPU_SCHEDULE_CPUPLAN_H
#define REBLOCK_CPU_SCHEDULE_CPUPLAN_H

#include "../../Emit/KernelRewriter.h"
#include "LoopNest.h"

namespace mlir::reblock {

/// The emitters follow a plan, and decide nothing.
struct CpuPlan {
  static CpuPlan get(const KernelEmitContext &emitContext,
                     const CpuModel &model, bool allowsThreads);

  /// Continues the line that names the kernel.
  void print(raw_ostream &os) const;

  LoopNest nest;
  /// If the loops are partitioned: where one thread does all of the work
  /// anyway.
  std::optional<RangeCheck> singleThreadCondition = {};
  /// If there are store policies: where they apply.
  std::optional<RangeCheck> nonTemporalCondition = {};
};

} // namespace mlir::reblock

#endif // REBLOCK_CPU_SCHEDULE_CPUPLAN_H
