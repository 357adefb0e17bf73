//===- CpuMemory.h - The buffers of a CPU kernel ----------------*- C++ -*-===//

#ifndef REBLOCK_CPU_EMIT_CPUMEMORY_H
#define REBLOCK_CPU_EMIT_CPUMEMORY_H

#include "../../Emit/KernelRewriter.h"
#include "../Schedule/TileSearch.h"

namespace mlir::reblock {

class CpuMemory : public KernelMemory {
public:
  /// A load without a tensor reads `scratchBuffer`.
  CpuMemory(const KernelMemory &memory, Value scratchBuffer)
      : KernelMemory(memory), scratchBuffer(scratchBuffer) {}

  Value load(Value tensor, const Expr &address, VectorType type) override;
  virtual void prefetch(const Prefetches &prefetches);

  const Value scratchBuffer;
};

/// Stores whole aligned lines without reading them.
class NonTemporalMemory : public CpuMemory {
public:
  explicit NonTemporalMemory(const CpuMemory &memory) : CpuMemory(memory) {}

  void prefetch(const Prefetches &prefetches) override;
  void store(const Expr &address, Value vector) override;
};

} // namespace mlir::reblock

#endif // REBLOCK_CPU_EMIT_CPUMEMORY_H
