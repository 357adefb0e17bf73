//===- Threading.h - Whether a linalg op gets threads -----------*- C++ -*-===//

#ifndef REBLOCK_CODEGEN_CPU_PASSES_THREADING_H
#define REBLOCK_CODEGEN_CPU_PASSES_THREADING_H

#include "../../Checks/CheckOps.h"
#include "../../MachineModel/CpuModel.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

namespace mlir::reblock {

inline bool isWorthThreads(linalg::LinalgOp op, const CpuModel &model) {
  auto minIterations = static_cast<double>(model.minParallelIterations);
  double iterations = 1;
  for (int64_t extent : op.getStaticLoopRanges())
    iterations *= ShapedType::isDynamic(extent) ? minIterations
                                                : static_cast<double>(extent);
  // A failed check returns, which it cannot do from a thread. Upstream does not
  // verify that parallel iterations write different elements.
  return iterations >= minIterations && !containsCheck(op) &&
         !op->getParentOfType<scf::ParallelOp>() &&
         llvm::all_of(op.getDpsInitsMutable(), [&](OpOperand &init) {
           return op.getMatchingIndexingMap(&init).isProjectedPermutation();
         });
}

} // namespace mlir::reblock

#endif // REBLOCK_CODEGEN_CPU_PASSES_THREADING_H
