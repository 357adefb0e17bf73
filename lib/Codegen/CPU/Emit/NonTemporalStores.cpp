//===- NonTemporalStores.cpp - Writes a large result past the cache -------===//

#include "NonTemporalStores.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::reblock;

NonTemporalStores::NonTemporalStores(CpuMemory &memory, const LoopNest &nest,
                                     const WriteCombiningFunctions &functions,
                                     const CpuModel &model, Value isLarge)
    : memory(memory), functions(functions), lineBytes(model.cacheLineBytes),
      isLarge(isLarge) {
  int64_t slotCount = 0, batchBytes = 0;
  nest.walkSegments([&](const WriteSegment &segment) {
    slotCount = std::max(slotCount, std::ssize(segment.ranges));
    batchBytes = std::max(batchBytes, segment.batchBytes);
  });
  if (slotCount != 0)
    combined.emplace(memory, functions, model, slotCount, batchBytes, isLarge);
}

void NonTemporalStores::emit(const LoopNest &version,
                             ThreadPartition partition) {
  ExprEmitter &emitter = memory.emitter;
  OpBuilder &builder = emitter.getBuilder();
  OpBuilder::InsertionGuard guard(builder);
  if (version.stores.isDirect) {
    Value address = memref::ExtractAlignedPointerAsIndexOp::create(
        builder, emitter.getLoc(), memory.dest);
    Value isAligned = emitter.compare(
        arith::CmpIPredicate::eq,
        emitter.create<arith::RemUIOp>(address, emitter.emit(lineBytes)),
        emitter.emit(0));
    auto choice =
        scf::IfOp::create(builder, emitter.getLoc(),
                          emitter.create<arith::AndIOp>(isLarge, isAligned),
                          /*withElseRegion=*/true);
    builder.setInsertionPointToStart(choice.thenBlock());
    NonTemporalMemory nonTemporal(memory);
    emitLoopNest(version, partition, nonTemporal);
    builder.setInsertionPointToStart(choice.elseBlock());
  }
  emitLoopNest(version, partition, memory, combined ? &*combined : nullptr);
}

void NonTemporalStores::finish() {
  OpBuilder &builder = memory.emitter.getBuilder();
  Location loc = memory.emitter.getLoc();
  auto branch = scf::IfOp::create(builder, loc, isLarge);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(branch.thenBlock());
  if (combined)
    combined->close();
  LLVM::CallOp::create(builder, loc, functions.fence, ValueRange());
}
