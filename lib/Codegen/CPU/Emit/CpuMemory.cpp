//===- CpuMemory.cpp - The buffers of a CPU kernel ------------------------===//

#include "CpuMemory.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "reblock/Dialect/ElementTypes.h"

using namespace mlir;
using namespace mlir::reblock;

Value CpuMemory::load(Value tensor, const Expr &address, VectorType type) {
  return tensor ? KernelMemory::load(tensor, address, type)
                : createLoad(scratchBuffer, address, type);
}

void CpuMemory::prefetch(const Prefetches &prefetches) {
  OpBuilder &builder = emitter.getBuilder();
  auto branch = scf::IfOp::create(builder, emitter.getLoc(),
                                  emitter.emit(prefetches.predicate));
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(branch.thenBlock());
  bool isWrite = !prefetches.tensor;
  for (const Expr &address : prefetches.addresses)
    memref::PrefetchOp::create(builder, emitter.getLoc(),
                               isWrite ? dest
                                       : sources.lookup(prefetches.tensor),
                               emitter.emit(address), isWrite,
                               /*localityHint=*/3, /*isDataCache=*/true);
}

void NonTemporalMemory::prefetch(const Prefetches &prefetches) {
  if (prefetches.tensor)
    CpuMemory::prefetch(prefetches);
}

void NonTemporalMemory::store(const Expr &address, Value vector) {
  auto type = cast<VectorType>(vector.getType());
  vector::StoreOp op = createStore(address, vector);
  op.setNontemporal(true);
  op.setAlignment(type.getNumElements() *
                  getElementBytes(type.getElementType()));
}
