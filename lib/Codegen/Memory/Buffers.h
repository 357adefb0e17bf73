//===- Buffers.h - Buffers in the host's code -------------------*- C++ -*-===//

#ifndef REBLOCK_CODEGEN_MEMORY_BUFFERS_H
#define REBLOCK_CODEGEN_MEMORY_BUFFERS_H

#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "reblock/Dialect/ExprEmitter.h"

namespace mlir::reblock {

/// A compact memref of `type` and `sizes` on the LLVM pointer `data`.
Value createBuffer(ExprEmitter &emitter, Value data, ArrayRef<Expr> sizes,
                   MemRefType type);

/// The linalg ops on buffers within `root`, once each `memref.copy` is one too.
SmallVector<linalg::LinalgOp> collectBufferOps(RewriterBase &rewriter,
                                               Operation *root);

} // namespace mlir::reblock

#endif // REBLOCK_CODEGEN_MEMORY_BUFFERS_H
