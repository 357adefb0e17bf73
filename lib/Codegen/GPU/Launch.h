//===- Launch.h - Runs a body once for each of many threads -----*- C++ -*-===//

#ifndef REBLOCK_CODEGEN_GPU_LAUNCH_H
#define REBLOCK_CODEGEN_GPU_LAUNCH_H

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "reblock/Dialect/ExprEmitter.h"

namespace mlir::reblock {

/// Emits a launch of `blockCount` blocks, if there is one. `body` takes the
/// indices of the block and of the thread within it.
gpu::LaunchOp emitBlockLaunch(ExprEmitter &emitter, const Expr &blockCount,
                              int64_t sharedBytes,
                              function_ref<void(Value, Value)> body);

/// Emits a launch that calls `body` on each index below `count`, if there is
/// one. Unless `count` is known to fit in a grid, threads may take several.
gpu::LaunchOp emitThreadLaunch(ExprEmitter &emitter, const Expr &count,
                               bool fitsIn32Bits,
                               function_ref<void(Value)> body);

/// Calls `body` on each `first + n * step` below `count`, for a `first` below
/// `step`. That is a loop only if there may be several.
void emitStridedLoop(ExprEmitter &emitter, Value first, const Expr &count,
                     const Expr &step, function_ref<void(Value)> body);

/// Moves the index arithmetic that only one branch needs into it.
void sinkIntoBranches(gpu::LaunchOp launch);

/// Makes a launch compute its indices in 32 bits, and multiply where it would
/// divide by a value from the host. No index may reach 2^31.
void convertTo32BitIndices(gpu::LaunchOp launch);

} // namespace mlir::reblock

#endif // REBLOCK_CODEGEN_GPU_LAUNCH_H
