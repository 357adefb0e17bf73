//===- Promotion.h - One assignment as two, by way of a buffer --*- C++ -*-===//
//
// Where no tile suits both the reads and the writes, a kernel works in chunks.
// One assignment puts a chunk into a buffer on the stack, and another takes it
// from there to the result. Each is then scheduled like any other.
//
//===----------------------------------------------------------------------===//

#ifndef REBLOCK_CODEGEN_CPU_SCHEDULE_PROMOTION_H
#define REBLOCK_CODEGEN_CPU_SCHEDULE_PROMOTION_H

#include "../../MachineModel/CpuModel.h"
#include "LoopVersioning.h"

namespace mlir::reblock {

/// At each iteration of `loops`, `copyIn` writes the buffer and `copyOut` reads
/// it.
struct Promotion {
  SmallVector<InductionVar> loops;
  Assignment copyIn, copyOut;
  int64_t bufferBytes;
  std::optional<KernelVersion> fasterCopyIn = {};
};

/// Chunks of one size that cover an extent. The last overlaps the one before.
struct Chunks {
  /// `maxSize` must be positive.
  Chunks(const Expr &extent, const Expr &maxSize, InductionVarFactory &factory);

  InductionVar loop;
  /// Counts through a chunk, from `origin`.
  InductionVar inside;
  Expr origin;
};

} // namespace mlir::reblock

#endif // REBLOCK_CODEGEN_CPU_SCHEDULE_PROMOTION_H
