//===- KernelRewriter.h - Replaces ops by kernels ---------------*- C++ -*-===//

#ifndef REBLOCK_CODEGEN_EMIT_KERNELREWRITER_H
#define REBLOCK_CODEGEN_EMIT_KERNELREWRITER_H

#include "../Fusion/Fusion.h"
#include "TileEmitter.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "reblock/Codegen/ExplainLevel.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::reblock {

/// The flat buffers of one kernel, with plain vector loads and stores.
class KernelMemory : public TileMemory {
public:
  KernelMemory(ExprEmitter &emitter, Value dest,
               llvm::MapVector<Value, Value> sources)
      : emitter(emitter), dest(dest), sources(std::move(sources)) {}

  Value load(Value tensor, const Expr &address, VectorType type) override {
    return createLoad(sources.lookup(tensor), address, type);
  }
  void store(const Expr &address, Value vector) override {
    createStore(address, vector);
  }
  vector::LoadOp createLoad(Value memref, const Expr &address, VectorType type);
  vector::StoreOp createStore(const Expr &address, Value vector);

  /// `memref` with another type of element, in which addresses then count.
  Value viewAs(Value memref, Type elementType);
  /// The address of a byte of `memref`, as an `i64`.
  Value getAddress(Value memref, const Expr &offset);

  ExprEmitter &emitter;
  /// Memrefs of rank 1.
  Value dest;
  llvm::MapVector<Value, Value> sources;
};

/// What a back end needs to emit one kernel at the emitter's insertion point.
struct KernelEmitContext {
  Kernel &kernel;
  KernelMemory &memory;
  /// The size of the result, and of the tensors that it is made from.
  Expr bytes, sourceBytes;
  /// Where to print the rest of the plan, if anywhere.
  raw_ostream *explanation;
  /// A fallback runs only where an operand is empty or has no contiguous
  /// dimension, so it is not worth tuning.
  bool isFallback = false;
};

struct KernelOptions {
  /// Whether upstream ops may form a kernel alone. Otherwise the rest of the
  /// program is a host compiler's.
  bool allOps;
  ExplainLevel explain;
};

/// Replaces the tensor ops in `root` that form kernels by code on buffers,
/// which `emit` provides. Bufferization takes care of the other ops.
void rewriteKernels(Operation *root, int64_t bufferAlignment,
                    const KernelOptions &options,
                    function_ref<void(const KernelEmitContext &)> emit);

} // namespace mlir::reblock

#endif // REBLOCK_CODEGEN_EMIT_KERNELREWRITER_H
