//===- LoopPeeling.h - Splits a loop into interior and border ---*- C++ -*-===//

#ifndef REBLOCK_CODEGEN_CPU_SCHEDULE_LOOPPEELING_H
#define REBLOCK_CODEGEN_CPU_SCHEDULE_LOOPPEELING_H

#include "../../Fusion/ScalarExpr.h"

namespace mlir::reblock {

/// Where each boundary mode that mirrors, clamps or wraps a coordinate does
/// nothing.
SmallVector<RangeCheck> getBoundaryModeRanges(Assignment assignment);

/// Everything in `assignment` that tells a border from the interior: range
/// checks, and the ranges of boundary modes.
SmallVector<RangeCheck> getBoundaryChecks(const Assignment &assignment);

/// Those border range checks that decide how many addends a sum has.
SmallVector<RangeCheck> getTripCountChecks(const Assignment &assignment);

/// Rewrites `assignment` for the iterations where `rangeCheck` holds.
void assume(Assignment &assignment, const RangeCheck &rangeCheck);

/// Where the length of a sum varies across a narrow border, up to `maxLength`,
/// adds zeros up to the greatest length, so that the border's iterations can
/// share vectors.
void padReductionsToMaxTripCount(Assignment &assignment, int64_t maxLength,
                                 InductionVarFactory &factory);

/// The parts of an assignment along one induction variable.
struct PeeledLoops {
  Assignment before, interior, after;
};

/// Splits the induction variable at `position` into the iterations before, in
/// and after those where `rangeCheck` holds, which decides it in all three.
/// Fails unless it is linear in that induction variable, and depends on no
/// other.
std::optional<PeeledLoops> splitAtRangeCheck(const Assignment &assignment,
                                             size_t position,
                                             const RangeCheck &rangeCheck,
                                             InductionVarFactory &factory);

/// Splits the induction variable at `position` so that each border range check
/// that is linear in it holds in the whole interior, and is gone from there.
/// Fails if there is known to be no interior.
std::optional<PeeledLoops> peelBoundaryIterations(const Assignment &assignment,
                                                  size_t position,
                                                  InductionVarFactory &factory);

} // namespace mlir::reblock

#endif // REBLOCK_CODEGEN_CPU_SCHEDULE_LOOPPEELING_H
