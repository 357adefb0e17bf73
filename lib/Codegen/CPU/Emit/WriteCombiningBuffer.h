//===- WriteCombiningBuffer.h - Joins ranges into lines ---------*- C++ -*-===//

#ifndef REBLOCK_CODEGEN_CPU_EMIT_WRITECOMBININGBUFFER_H
#define REBLOCK_CODEGEN_CPU_EMIT_WRITECOMBININGBUFFER_H

#include "../Schedule/WriteSegments.h"
#include "CpuMemory.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"

namespace mlir::reblock {

/// The functions of WriteCombining.mlir that kernels call.
struct WriteCombiningFunctions {
  /// Adds the whole file to a module.
  explicit WriteCombiningFunctions(SymbolTable &symbols);

  LLVM::LLVMFuncOp open, reserve, close, fence;
};

/// Stores to a small buffer on the stack, from which WriteCombining.mlir copies
/// whole lines with non-temporal stores.
class WriteCombiningBuffer : public CpuMemory {
public:
  /// Emits the start of one thread's work. Its stores go straight to the result
  /// unless `isLarge` holds.
  WriteCombiningBuffer(const CpuMemory &memory,
                       const WriteCombiningFunctions &functions,
                       const CpuModel &model, int64_t slotCount,
                       int64_t batchBytes, Value isLarge);
  /// Emits the end of that work, which may only run if `isLarge` holds.
  void close();

  /// Makes room for the ranges of `segment`, from iteration `first` to `last`
  /// of its loop if those are given.
  void reserve(const WriteSegment &segment, Value first = {}, Value last = {});
  /// The stores that follow write the range that `slot` has reserved.
  void selectSlot(const Expr &slot);
  void store(const Expr &address, Value vector) override;

private:
  Value emitInteger(int64_t value);
  Value getDisplacementPointer(const Expr &slot);

  OpBuilder &builder;
  Location loc;
  const WriteCombiningFunctions &functions;
  const CpuModel &model;
  Value state, stateAddress;
  /// The first slot, the end of the last, and the size of each.
  SmallVector<Value, 3> slots;
  int64_t slotBytes;
  /// For each slot, how far its range's bytes are from where they belong.
  Value displacements;
  /// That of the selected slot.
  Value displacement;
};

} // namespace mlir::reblock

#endif // REBLOCK_CODEGEN_CPU_EMIT_WRITECOMBININGBUFFER_H
