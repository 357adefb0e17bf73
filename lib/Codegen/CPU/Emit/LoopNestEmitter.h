//===- LoopNestEmitter.h - Emits the loops of a CPU kernel ------*- C++ -*-===//

#ifndef REBLOCK_CODEGEN_CPU_EMIT_LOOPNESTEMITTER_H
#define REBLOCK_CODEGEN_CPU_EMIT_LOOPNESTEMITTER_H

#include "../Schedule/LoopNest.h"
#include "WriteCombiningBuffer.h"

namespace mlir::reblock {

/// Which of how many equal parts of the work a thread does.
struct ThreadPartition {
  Value index, count;
};

/// Emits the outermost branches of `nest`, and leaves to `emitVersion` each
/// nest that they lead to.
void emitVersions(const LoopNest &nest, ExprEmitter &emitter,
                  function_ref<void(const LoopNest &)> emitVersion);

/// Emits one thread's share of `nest`. Its segments write to `buffer`, if
/// given.
void emitLoopNest(const LoopNest &nest, ThreadPartition partition,
                  CpuMemory &memory, WriteCombiningBuffer *buffer = nullptr);

} // namespace mlir::reblock

#endif // REBLOCK_CODEGEN_CPU_EMIT_LOOPNESTEMITTER_H
