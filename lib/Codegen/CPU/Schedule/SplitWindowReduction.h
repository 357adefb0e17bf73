//===- SplitWindowReduction.h - Adds rows before columns --------*- C++ -*-===//
//
// Each element of `accumulate_patches` adds one tap from each of many patches.
// With few channels, every load would need shuffles. But the taps of one row of
// a window lie side by side, so the rows can be added as they are, into a
// buffer. What remains is a window of one row.
//
//===----------------------------------------------------------------------===//

#ifndef REBLOCK_CODEGEN_CPU_SCHEDULE_SPLITWINDOWREDUCTION_H
#define REBLOCK_CODEGEN_CPU_SCHEDULE_SPLITWINDOWREDUCTION_H

#include "Promotion.h"

namespace mlir::reblock {

/// Fails unless `assignment` sums windows that overlap in several dimensions.
std::optional<Promotion> splitWindowReduction(const Assignment &assignment,
                                              const CpuModel &model,
                                              InductionVarFactory &factory);

} // namespace mlir::reblock

#endif // REBLOCK_CODEGEN_CPU_SCHEDULE_SPLITWINDOWREDUCTION_H
