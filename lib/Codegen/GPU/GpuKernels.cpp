//===- GpuKernels.cpp - Emits each kernel as a choice of launches ---------===//

#include "GpuKernels.h"

#include "GpuMemory.h"
#include "Launch.h"
#include "PrintGpuPlan.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "reblock/Dialect/ElementTypes.h"

using namespace mlir;
using namespace mlir::reblock;

/// A constant moves into the GPU module, where the host cannot see its address.
/// It is aligned there.
static bool isConstant(Value tensor) {
  return matchPattern(tensor, m_Constant());
}

static Value emitAreAligned(KernelMemory &memory) {
  ExprEmitter &emitter = memory.emitter;
  auto getAddress = [&](Value buffer) -> Value {
    return memref::ExtractAlignedPointerAsIndexOp::create(
        emitter.getBuilder(), emitter.getLoc(), buffer);
  };
  Value bits = getAddress(memory.dest);
  for (auto [tensor, buffer] : memory.sources)
    if (!isConstant(tensor))
      bits = emitter.create<arith::OrIOp>(bits, getAddress(buffer));
  bits = emitter.create<arith::AndIOp>(
      bits, emitter.emit(GpuModel::kAccessBytes - 1));
  return emitter.compare(arith::CmpIPredicate::eq, bits, emitter.emit(0));
}

namespace {
class VersionEmitter {
public:
  VersionEmitter(const LaunchVersion &version,
                 const KernelEmitContext &emitContext)
      : version(version), memory(emitContext.memory),
        scalarExpr(emitContext.kernel.assignment.scalarExpr),
        emitter(memory.emitter), builder(emitter.getBuilder()),
        loc(emitter.getLoc()) {}

  void emit() {
    if (version.temporaryBytes != 0)
      temporary = memref::AllocOp::create(
          builder, loc,
          getBytesType(
              cast<MemRefType>(memory.dest.getType()).getMemorySpace()),
          emitter.emit(version.temporaryBytes),
          builder.getI64IntegerAttr(GpuModel::kBufferAlignment));
    for (const auto &plan : version.launches) {
      gpu::LaunchOp launch =
          std::visit([&](const auto &each) { return emit(each); }, plan);
      sinkIntoBranches(launch);
      if (version.uses32BitIndices)
        convertTo32BitIndices(launch);
    }
  }

private:
  MemRefType getBytesType(Attribute memorySpace) {
    return MemRefType::get(ShapedType::kDynamic, builder.getI8Type(),
                           AffineMap(), memorySpace);
  }

  GpuMemory getMemory(Value scratch, bool writesScratch) {
    return {memory,
            scalarExpr,
            version.isAligned,
            scratch,
            {writesScratch ? scratch : memory.dest,
             writesScratch || version.isAligned}};
  }

  /// Binds `loops` to the row-major position `index`.
  void bindLoops(ArrayRef<InductionVar> loops, Value index) {
    for (const InductionVar &loop : llvm::reverse(loops)) {
      if (&loop == &loops.front())
        return emitter.bind(loop, index);
      Value extent = emitter.emitDivisor(loop.extent);
      Value quotient = emitter.create<arith::DivUIOp>(index, extent);
      emitter.bind(loop, emitter.create<arith::RemUIOp>(index, extent));
      index = quotient;
    }
  }

  void emitThreadTile(const ThreadTile &part, Value index,
                      GpuMemory &tileMemory) {
    OpBuilder::InsertionGuard guard(builder);
    bindLoops(part.loops, index);
    for (const ThreadTile::Variant &variant :
         ArrayRef(part.variants).drop_back()) {
      auto branch =
          scf::IfOp::create(builder, loc, emitter.emit(variant.predicate),
                            /*withElseRegion=*/true);
      builder.setInsertionPointToStart(branch.thenBlock());
      emitTile(variant.tile, emitter, tileMemory);
      builder.setInsertionPointToStart(branch.elseBlock());
    }
    emitTile(part.variants.back().tile, emitter, tileMemory);
  }

  gpu::LaunchOp emit(const DirectLaunch &launch) {
    GpuMemory tileMemory = getMemory(temporary, launch.writesTemporary);
    return emitThreadLaunch(
        emitter, launch.countThreads(), version.uses32BitIndices,
        [&](Value thread) {
          for (const ThreadTile &part : launch.parts) {
            OpBuilder::InsertionGuard guard(builder);
            Value index = thread;
            if (launch.parts.size() > 1) {
              Value count = emitter.emit(countIterations(part.loops));
              Value isOwn =
                  emitter.compare(arith::CmpIPredicate::ult, thread, count);
              thread = emitter.create<arith::SubIOp>(thread, count);
              builder.setInsertionPointToStart(
                  scf::IfOp::create(builder, loc, isOwn).thenBlock());
            }
            emitThreadTile(part, index, tileMemory);
          }
        });
  }

  /// Shares the iterations of `part` among the threads of a block.
  void emitBlockLoop(const ThreadTile &part, Value thread,
                     GpuMemory tileMemory) {
    emitStridedLoop(emitter, thread, countIterations(part.loops),
                    GpuModel::kBlockThreadCount, [&](Value index) {
                      emitThreadTile(part, index, tileMemory);
                    });
  }

  gpu::LaunchOp emit(const BlockTile &tile) {
    return emitBlockLaunch(
        emitter, countIterations(tile.loops), tile.sharedBytes,
        [&](Value block, Value thread) {
          Value shared = gpu::DynamicSharedMemoryOp::create(
              builder, loc,
              getBytesType(gpu::AddressSpaceAttr::get(
                  builder.getContext(), gpu::AddressSpace::Workgroup)));
          bindLoops(tile.loops, block);
          emitBlockLoop(tile.copyIn, thread,
                        getMemory(shared, /*writesScratch=*/true));
          gpu::BarrierOp::create(builder, loc);
          if (!version.isAligned)
            emitter.bind(tile.misalignment,
                         emitMisalignment(emitter, memory.dest,
                                          getElementBytes(scalarExpr.type)));
          GpuMemory copyOut = getMemory(shared, /*writesScratch=*/false);
          copyOut.areStoresAligned = true;
          emitBlockLoop(tile.copyVectors, thread, copyOut);
          if (tile.copyEnds)
            emitBlockLoop(*tile.copyEnds, thread, copyOut);
        });
  }

  const LaunchVersion &version;
  KernelMemory &memory;
  const ScalarExpr &scalarExpr;
  ExprEmitter &emitter;
  OpBuilder &builder;
  Location loc;
  Value temporary;
};
} // namespace

static void emitKernel(const KernelEmitContext &emitContext) {
  std::vector<LaunchVersion> versions =
      scheduleForGpu(emitContext.kernel.assignment, emitContext.kernel.factory);
  if (emitContext.explanation)
    printGpuPlan(*emitContext.explanation, versions);
  ExprEmitter &emitter = emitContext.memory.emitter;
  OpBuilder &builder = emitter.getBuilder();
  OpBuilder::InsertionGuard guard(builder);
  Value areAligned = emitAreAligned(emitContext.memory);
  for (const LaunchVersion &version : versions) {
    Value applies = version.isAligned ? areAligned : Value();
    if (!version.predicate.empty()) {
      Value fits = emitter.emit(version.predicate);
      applies = applies ? emitter.create<arith::AndIOp>(applies, fits) : fits;
    }
    if (!applies)
      return VersionEmitter(version, emitContext).emit();
    auto branch = scf::IfOp::create(builder, emitter.getLoc(), applies,
                                    /*withElseRegion=*/true);
    builder.setInsertionPointToStart(branch.thenBlock());
    VersionEmitter(version, emitContext).emit();
    builder.setInsertionPointToStart(branch.elseBlock());
  }
}

void reblock::lowerGpuKernels(Operation *root, const KernelOptions &options) {
  rewriteKernels(root, GpuModel::kBufferAlignment, options, emitKernel);
}
