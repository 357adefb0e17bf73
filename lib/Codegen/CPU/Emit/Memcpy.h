//===- Memcpy.h - Emits calls of memcpy and memset --------------*- C++ -*-===//

#ifndef REBLOCK_CPU_EMIT_MEMCPY_H
#define REBLOCK_CPU_EMIT_MEMCPY_H

#include "../../Emit/KernelRewriter.h"
#include "../Schedule/MemcpyIdiom.h"

namespace mlir::reblock {

/// Emits the range of `idiom` at one iteration of its loops.
void emitMemcpy(const MemcpyIdiom &idiom, KernelMemory &memory);

} // namespace mlir::reblock

#endif // REBLOCK_CPU_EMIT_MEMCPY_H
