//===- GpuMemory.h - The accesses of a GPU thread ---------------*- C++ -*-===//

#ifndef REBLOCK_CODEGEN_GPU_GPUMEMORY_H
#define REBLOCK_CODEGEN_GPU_GPUMEMORY_H

#include "../Emit/KernelRewriter.h"

namespace mlir::reblock {

/// Says how far each access is aligned, since LLVM splits one that is aligned
/// to less than its width. A misaligned vector is loaded as two aligned ones,
/// and shifted into place.
class GpuMemory : public TileMemory {
public:
  struct Buffer {
    Value memref;
    /// Whether it starts on a multiple of the widest access.
    bool isAligned;
  };

  /// The sources are those of `memory`, which `scalarExpr` reads. `scratch` is
  /// the kernel's own buffer, which has a spare vector at its end.
  GpuMemory(KernelMemory &memory, const ScalarExpr &scalarExpr,
            bool areSourcesAligned, Value scratch, Buffer dest);

  Value load(Value tensor, const Expr &address, VectorType type) override;
  void store(const Expr &address, Value vector) override;

  /// Set if the addresses of stores make up for the result's misalignment.
  bool areStoresAligned = false;

private:
  Value loadPlain(const Buffer &buffer, const Expr &address, VectorType type);
  Value loadRealigned(const Buffer &buffer, const Expr &address,
                      VectorType type, std::optional<Expr> size);

  KernelMemory &memory;
  ExprEmitter &emitter;
  bool areSourcesAligned;
  Value scratch;
  Buffer dest;
  /// The lanes of each compact source.
  DenseMap<Value, Expr> sizes;
};

/// The lanes of `laneBytes` by which `memref` starts past an aligned address.
/// The device computes it, since it may have another copy than the host.
Value emitMisalignment(ExprEmitter &emitter, Value memref, int64_t laneBytes);

} // namespace mlir::reblock

#endif // REBLOCK_CODEGEN_GPU_GPUMEMORY_H
