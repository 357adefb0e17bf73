//===- CpuKernels.h - Emits each kernel as a function -----------*- C++ -*-===//

#ifndef REBLOCK_CODEGEN_CPU_EMIT_CPUKERNELS_H
#define REBLOCK_CODEGEN_CPU_EMIT_CPUKERNELS_H

#include "../../Emit/KernelRewriter.h"
#include "../../MachineModel/CpuModel.h"

namespace mlir::reblock {

/// What the kernels call for their thread count, if `threads` is 0.
constexpr StringLiteral kThreadCountFunction = "omp_get_max_threads";

/// Replaces the kernels in `root` by calls of new functions.
void lowerCpuKernels(Operation *root, const CpuModel &model, unsigned threads,
                     const KernelOptions &options);

} // namespace mlir::reblock

#endif // REBLOCK_CODEGEN_CPU_EMIT_CPUKERNELS_H
