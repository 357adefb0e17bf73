//===- GpuKernels.h - Emits each kernel as launches -------------*- C++ -*-===//

#ifndef REBLOCK_CODEGEN_GPU_GPUKERNELS_H
#define REBLOCK_CODEGEN_GPU_GPUKERNELS_H

#include "../Emit/KernelRewriter.h"

namespace mlir::reblock {

/// Replaces the kernels in `root` by `gpu.launch` ops.
void lowerGpuKernels(Operation *root, const KernelOptions &options);

} // namespace mlir::reblock

#endif // REBLOCK_CODEGEN_GPU_GPUKERNELS_H
