//===- GpuMemory.cpp - The accesses of a GPU thread -----------------------===//

#include "GpuMemory.h"

#include "ThreadTile.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::reblock;

constexpr int64_t kWordBytes = 4,
                  kWordCount = GpuModel::kAccessBytes / kWordBytes;

static int64_t getBytesPerLane(VectorType type) {
  return type.getElementTypeBitWidth() / 8;
}

static int64_t getAlignment(bool isBufferAligned, const Expr &address,
                            VectorType type) {
  return getBytesPerLane(type) *
         (isBufferAligned ? getAlignedLaneCount(address, type.getNumElements())
                          : 1);
}

/// The vector that starts `shift` lanes into `low`, and continues in `high`.
static Value emitFunnelShift(ExprEmitter &emitter, Value low, Value high,
                             Value shift) {
  ImplicitLocOpBuilder builder(emitter.getLoc(), emitter.getBuilder());
  auto type = cast<VectorType>(low.getType());
  auto words = VectorType::get(kWordCount, builder.getI32Type());
  auto take = [&](Value first, Value second, int64_t start,
                  int64_t count) -> Value {
    return vector::ShuffleOp::create(
        builder, first, second,
        llvm::to_vector(llvm::seq(start, start + count)));
  };
  int64_t wordLanes = kWordBytes / getBytesPerLane(type),
          count = 2 * kWordCount;
  low = builder.createOrFold<vector::BitCastOp>(words, low);
  Value all =
      take(low, builder.createOrFold<vector::BitCastOp>(words, high), 0, count);
  for (int64_t distance = kWordCount / 2; distance != 0; distance /= 2) {
    Value isShifted =
        emitter.compare(arith::CmpIPredicate::ne,
                        emitter.create<arith::AndIOp>(
                            shift, emitter.emit(distance * wordLanes)),
                        emitter.emit(0));
    count -= distance;
    Value shifted = take(all, all, distance, count);
    all = arith::SelectOp::create(builder, isShifted, shifted,
                                  take(all, all, 0, count));
  }
  Value result = take(all, all, 0, kWordCount);
  if (wordLanes == 1)
    return result;
  // The intrinsic takes its amount modulo 32.
  Value bits = arith::IndexCastOp::create(
      builder, builder.getI32Type(),
      emitter.create<arith::MulIOp>(
          shift, emitter.emit(type.getElementTypeBitWidth())));
  Value next = take(all, all, 1, kWordCount);
  result = LLVM::FshrOp::create(
      builder, next, result, vector::BroadcastOp::create(builder, words, bits));
  return vector::BitCastOp::create(builder, type, result);
}

Value reblock::emitMisalignment(ExprEmitter &emitter, Value memref,
                                int64_t laneBytes) {
  Value address = memref::ExtractAlignedPointerAsIndexOp::create(
      emitter.getBuilder(), emitter.getLoc(), memref);
  return emitter.create<arith::DivUIOp>(
      emitter.create<arith::AndIOp>(address,
                                    emitter.emit(GpuModel::kAccessBytes - 1)),
      emitter.emit(laneBytes));
}

GpuMemory::GpuMemory(KernelMemory &memory, const ScalarExpr &scalarExpr,
                     bool areSourcesAligned, Value scratch, Buffer dest)
    : memory(memory), emitter(memory.emitter),
      areSourcesAligned(areSourcesAligned), scratch(scratch), dest(dest) {
  scalarExpr.walk([&](const ScalarExpr &node) {
    if (node.tensor && node.size != 0)
      sizes[node.tensor] = node.size;
  });
}

Value GpuMemory::loadPlain(const Buffer &buffer, const Expr &address,
                           VectorType type) {
  vector::LoadOp op = memory.createLoad(buffer.memref, address, type);
  op.setAlignment(getAlignment(buffer.isAligned, address, type));
  return op;
}

Value GpuMemory::loadRealigned(const Buffer &buffer, const Expr &address,
                               VectorType type, std::optional<Expr> size) {
  OpBuilder &builder = emitter.getBuilder();
  Location loc = emitter.getLoc();
  int64_t width = type.getNumElements();
  Value position = emitter.emit(address), shift = position;
  if (!buffer.isAligned)
    shift = emitter.create<arith::AddIOp>(
        shift, emitMisalignment(emitter, buffer.memref, getBytesPerLane(type)));
  shift = emitter.create<arith::AndIOp>(shift, emitter.emit(width - 1));
  Value start = emitter.create<arith::SubIOp>(position, shift);
  auto loadBoth = [&] {
    Value view = memory.viewAs(buffer.memref, type.getElementType());
    SmallVector<Value, 2> vectors;
    for (Value index :
         {start, emitter.create<arith::AddIOp>(start, emitter.emit(width))}) {
      auto op = vector::LoadOp::create(builder, loc, type, view, index);
      op.setAlignment(GpuModel::kAccessBytes);
      vectors.push_back(op);
    }
    return emitFunnelShift(emitter, vectors[0], vectors[1], shift);
  };
  if (!size)
    return loadBoth();

  // Only the first and last vectors of a buffer would reach outside it.
  Value isInside = emitter.compare(arith::CmpIPredicate::ult, start,
                                   emitter.emit(max(*size - 2 * width + 1, 0)));
  auto branch =
      scf::IfOp::create(builder, loc, type, isInside, /*withElse=*/true);
  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(branch.thenBlock());
  scf::YieldOp::create(builder, loc, loadBoth());
  builder.setInsertionPointToStart(branch.elseBlock());
  scf::YieldOp::create(builder, loc, loadPlain(buffer, address, type));
  return branch.getResult(0);
}

Value GpuMemory::load(Value tensor, const Expr &address, VectorType type) {
  Buffer buffer = tensor
                      ? Buffer{memory.sources.lookup(tensor), areSourcesAligned}
                      : Buffer{scratch, true};
  if (type.getNumElements() * getBytesPerLane(type) != GpuModel::kAccessBytes ||
      getAlignment(buffer.isAligned, address, type) > kWordBytes)
    return loadPlain(buffer, address, type);
  if (!tensor)
    return loadRealigned(buffer, address, type, std::nullopt);
  auto it = sizes.find(tensor);
  return it == sizes.end() ? loadPlain(buffer, address, type)
                           : loadRealigned(buffer, address, type, it->second);
}

void GpuMemory::store(const Expr &address, Value vector) {
  auto type = cast<VectorType>(vector.getType());
  auto op = vector::StoreOp::create(
      emitter.getBuilder(), emitter.getLoc(), vector,
      memory.viewAs(dest.memref, type.getElementType()), emitter.emit(address));
  op.setAlignment(areStoresAligned
                      ? getAlignment(true, 0, type)
                      : getAlignment(dest.isAligned, address, type));
}
