//===- LoopOrder.h - Orders loops for the cache -----------------*- C++ -*-===//

#ifndef REBLOCK_CODEGEN_CPU_SCHEDULE_LOOPORDER_H
#define REBLOCK_CODEGEN_CPU_SCHEDULE_LOOPORDER_H

#include "../../Fusion/ScalarExpr.h"
#include "../../MachineModel/CpuModel.h"

namespace mlir::reblock {

/// Orders loops as the destination is laid out, except that a loop with short
/// steps in a source moves inward until what it skips is still in the cache
/// when it takes the next. `tileElements` are done in each innermost iteration.
/// With `keepsWriteOrder`, most steps of a cache line or more stay in place.
SmallVector<InductionVar> orderLoops(const Assignment &assignment,
                                     int64_t tileElements, bool keepsWriteOrder,
                                     const CpuModel &model);

/// Splits each induction variable along which a sum comes back to the same
/// cache lines into blocks. `orderLoops` then walks a block of rows column by
/// column.
void blockReductionRows(Assignment &assignment, InductionVarFactory &factory,
                        const CpuModel &model);

} // namespace mlir::reblock

#endif // REBLOCK_CODEGEN_CPU_SCHEDULE_LOOPORDER_H
