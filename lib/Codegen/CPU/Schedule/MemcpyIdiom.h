//===- MemcpyIdiom.h - Leaves long ranges to the C library ------*- C++ -*-===//
//
// `memcpy` and `memset` can write lines without reading them first, which
// vector stores cannot. They take a while to start, so only long ranges gain.
//
//===----------------------------------------------------------------------===//

#ifndef REBLOCK_CODEGEN_CPU_SCHEDULE_MEMCPYIDIOM_H
#define REBLOCK_CODEGEN_CPU_SCHEDULE_MEMCPYIDIOM_H

#include "../../Fusion/ScalarExpr.h"
#include "../../MachineModel/CpuModel.h"

namespace mlir::reblock {

/// An assignment whose last induction variable is a range that is either copied
/// or zero.
struct MemcpyIdiom {
  static std::optional<MemcpyIdiom> match(const Assignment &assignment);

  /// The assignment's value where it is not a fill of zeros.
  const ScalarExpr &getLoad() const;
  RangeCheck isWorthCall(const CpuModel &model) const;
  /// The other induction variables, outermost first.
  SmallVector<InductionVar> getLoops() const;

  Assignment assignment;
};

} // namespace mlir::reblock

#endif // REBLOCK_CODEGEN_CPU_SCHEDULE_MEMCPYIDIOM_H
