//===- PrintGpuPlan.h - Prints the launches of a kernel ---------*- C++ -*-===//

#ifndef REBLOCK_CODEGEN_GPU_PRINTGPUPLAN_H
#define REBLOCK_CODEGEN_GPU_PRINTGPUPLAN_H

#include "Schedule.h"

namespace mlir::reblock {

void printGpuPlan(raw_ostream &os, ArrayRef<LaunchVersion> versions);

} // namespace mlir::reblock

#endif // REBLOCK_CODEGEN_GPU_PRINTGPUPLAN_H
