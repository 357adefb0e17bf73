//===- NonTemporalStores.h - Stores that bypass the cache -------*- C++ -*-===//

#ifndef REBLOCK_CPU_EMIT_NONTEMPORALSTORES_H
#define REBLOCK_CPU_EMIT_NONTEMPORALSTORES_H

#include "LoopNestEmitter.h"

namespace mlir::reblock {

/// One thread's work on a kernel whose store policies apply if `isLarge` holds.
class NonTemporalStores {
public:
  NonTemporalStores(CpuMemory &memory, const LoopNest &nest,
                    const WriteCombiningFunctions &functions,
                    const CpuModel &model, Value isLarge);

  /// Emits `version` for each way of storing that its policy has.
  void emit(const LoopNest &version, ThreadPartition partition);
  /// Must follow all versions.
  void finish();

private:
  CpuMemory &memory;
  const WriteCombiningFunctions &functions;
  int64_t lineBytes;
  Value isLarge;
  std::optional<WriteCombiningBuffer> combined;
};

} // namespace mlir::reblock

#endif // REBLOCK_CPU_EMIT_NONTEMPORALSTORES_H
