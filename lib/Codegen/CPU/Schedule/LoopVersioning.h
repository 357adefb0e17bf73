//===- LoopVersioning.h - Kernels that may assume more ----------*- C++ -*-===//

#ifndef REBLOCK_CODEGEN_CPU_SCHEDULE_LOOPVERSIONING_H
#define REBLOCK_CODEGEN_CPU_SCHEDULE_LOOPVERSIONING_H

#include "../../Tile/Tile.h"

namespace mlir::reblock {

/// Where `predicate` holds, `assignment` does what the general one does.
struct KernelVersion {
  Predicate predicate;
  Assignment assignment;
};

/// The case in which each symbol in `extent` is at least `least`.
KernelVersion assumeSizesAtLeast(const Assignment &assignment,
                                 const Expr &extent, int64_t least);

/// The case of a `row` that is not added to from a border's rows. Its predicate
/// is on the induction variables outside the row's domain, and is empty if
/// there is none.
KernelVersion assumeInteriorRow(const Assignment &row);

/// If the channel count is dynamic, a case for each count that is too small
/// to fill vectors unless several pixels share them.
SmallVector<KernelVersion, 0> assumeFewChannels(const Assignment &assignment,
                                                int64_t maxChannelCount);

} // namespace mlir::reblock

#endif // REBLOCK_CODEGEN_CPU_SCHEDULE_LOOPVERSIONING_H
