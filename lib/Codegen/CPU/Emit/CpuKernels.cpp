//===- CpuKernels.cpp - Emits each kernel as a function -------------------===//

#include "CpuKernels.h"

#include "../Schedule/CpuPlan.h"
#include "LoopNestEmitter.h"
#include "NonTemporalStores.h"
#include "Outline.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

#include <map>

using namespace mlir;
using namespace mlir::reblock;

namespace {
class CpuKernelEmitter {
public:
  CpuKernelEmitter(Operation *module, const CpuModel &model, unsigned threads)
      : symbols(module), model(model), threads(threads) {}

  void emit(const CpuPlan &plan, KernelMemory &memory) {
    ExprEmitter &emitter = memory.emitter;
    Outlined kernel = outline(
        emitter.getBuilder(), emitter.getLoc(), symbols, "reblock_kernel", 2,
        [&](ValueRange team) { emitBody(plan, {team[0], team[1]}, memory); });
    // The kernel is to see its scalars only as bits.
    kernel.function->setAttr(
        "passthrough", emitter.getBuilder().getStrArrayAttr({"noinline"}));
    if (!plan.singleThreadCondition) {
      SmallVector<Value> onlyThread = emitter.emit({Expr(0), Expr(1)});
      return kernel.call(emitter.getBuilder(), onlyThread);
    }
    // Lowering a parallel region takes time for each op of its function.
    outline(emitter.getBuilder(), emitter.getLoc(), symbols, "reblock_launch",
            0,
            [&](ValueRange) {
              emitParallelCall(kernel, *plan.singleThreadCondition, emitter);
            })
        .call(emitter.getBuilder(), {});
  }

private:
  Value allocateScratchBuffer(int64_t bytes, ExprEmitter &emitter) {
    if (bytes == 0)
      return {};
    OpBuilder &builder = emitter.getBuilder();
    return memref::AllocaOp::create(
        builder, emitter.getLoc(),
        MemRefType::get(ShapedType::kDynamic, builder.getI8Type()),
        emitter.emit(bytes), builder.getI64IntegerAttr(model.cacheLineBytes));
  }

  void emitBody(const CpuPlan &plan, ThreadPartition partition,
                KernelMemory &buffers) {
    ExprEmitter &emitter = buffers.emitter;
    Value isLarge = plan.nonTemporalCondition
                        ? emitter.emit(*plan.nonTemporalCondition)
                        : Value();
    CpuMemory memory(
        buffers, allocateScratchBuffer(plan.nest.getBufferBytes(), emitter));
    if (!isLarge)
      return emitVersions(plan.nest, emitter, [&](const LoopNest &version) {
        emitLoopNest(version, partition, memory);
      });
    NonTemporalStores nonTemporalStores(
        memory, plan.nest,
        writeCombining ? *writeCombining : writeCombining.emplace(symbols),
        model, isLarge);
    emitVersions(plan.nest, emitter, [&](const LoopNest &version) {
      nonTemporalStores.emit(version, partition);
    });
    nonTemporalStores.finish();
  }

  void emitParallelCall(const Outlined &kernel,
                        const RangeCheck &singleThreadCondition,
                        ExprEmitter &emitter) {
    OpBuilder &builder = emitter.getBuilder();
    Location loc = emitter.getLoc();
    Value zero = emitter.emit(0), one = emitter.emit(1);
    auto branch =
        scf::IfOp::create(builder, loc, emitter.emit(singleThreadCondition),
                          /*withElseRegion=*/true);
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToStart(branch.thenBlock());
    kernel.call(builder, {zero, one});
    builder.setInsertionPointToStart(branch.elseBlock());
    Value count = emitThreadCount(emitter);
    auto team = scf::ParallelOp::create(builder, loc, zero, count, one);
    builder.setInsertionPointToStart(team.getBody());
    kernel.call(builder, {team.getInductionVars().front(), count});
  }

  Value emitThreadCount(ExprEmitter &emitter) {
    if (threads != 0)
      return emitter.emit(threads);
    OpBuilder &builder = emitter.getBuilder();
    Location loc = emitter.getLoc();
    auto query = symbols.lookup<func::FuncOp>(kThreadCountFunction);
    if (!query) {
      query = func::FuncOp::create(
          loc, kThreadCountFunction,
          builder.getFunctionType({}, builder.getI32Type()));
      query.setPrivate();
      symbols.insert(query);
    }
    return arith::IndexCastOp::create(
        builder, loc, builder.getIndexType(),
        func::CallOp::create(builder, loc, query).getResult(0));
  }

  SymbolTable symbols;
  const CpuModel &model;
  unsigned threads;
  std::optional<WriteCombiningFunctions> writeCombining;
};
} // namespace

void reblock::lowerCpuKernels(Operation *root, const CpuModel &model,
                              unsigned threads, const KernelOptions &options) {
  std::map<Operation *, CpuKernelEmitter> emitters;
  auto emitKernel = [&](const KernelEmitContext &emitContext) {
    CpuPlan plan = CpuPlan::get(emitContext, model, threads != 1);
    if (emitContext.explanation)
      plan.print(*emitContext.explanation);
    Operation *module =
        emitContext.kernel.root->getParentWithTrait<OpTrait::SymbolTable>();
    emitters.try_emplace(module, module, model, threads)
        .first->second.emit(plan, emitContext.memory);
  };
  rewriteKernels(root, model.cacheLineBytes, options, emitKernel);
}
