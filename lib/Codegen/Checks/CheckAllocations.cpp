//===- CheckAllocations.cpp - Fails cleanly when memory runs out ----------===//

#include "../MachineModel/CompileBudget.h"
#include "CheckOps.h"
#include "mlir/Conversion/SCFToControlFlow/SCFToControlFlow.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Dominance.h"
#include "mlir/IR/Iterators.h"
#include "mlir/Transforms/DialectConversion.h"
#include "reblock/Codegen/Passes.h"

namespace mlir::reblock {
#define GEN_PASS_DEF_CHECKALLOCATIONSPASS
#include "reblock/Codegen/Passes.h.inc"
} // namespace mlir::reblock

using namespace mlir;
using namespace mlir::reblock;

static void checkAllocation(memref::AllocOp alloc) {
  OpBuilder builder(alloc.getContext());
  builder.setInsertionPointAfter(alloc);
  Location loc = alloc.getLoc();
  Value address =
      memref::ExtractAlignedPointerAsIndexOp::create(builder, loc, alloc);
  Value isValid =
      arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::ne, address,
                            arith::ConstantIndexOp::create(builder, loc, 0));
  SmallVector<Value> sizes;
  std::string shape;
  for (int64_t dim : llvm::seq(alloc.getType().getRank())) {
    sizes.push_back(builder.createOrFold<memref::DimOp>(loc, alloc, dim));
    shape += dim == 0 ? "{}" : ", {}";
  }
  check::RequireOp::create(
      builder, loc, isValid,
      "out of memory for a temporary of shape [" + shape + "]", sizes);
}

/// Frees, where `check` fails, what would have been freed after it.
static void freeOnFailure(Operation *check, ArrayRef<Operation *> deallocs) {
  SmallVector<Operation *> pending;
  for (Operation *dealloc : deallocs)
    if (Operation *point = dealloc->getBlock()->findAncestorOpInBlock(*check);
        point && point->isBeforeInBlock(dealloc))
      pending.push_back(dealloc);
  if (pending.empty())
    return;
  OpBuilder builder(check);
  auto branch =
      scf::IfOp::create(builder, check->getLoc(), check->getOperand(0),
                        /*withElseRegion=*/true);
  builder.setInsertionPointToStart(branch.elseBlock());
  for (Operation *dealloc : pending)
    builder.clone(*dealloc);
}

static bool isDeallocation(Operation *op) {
  return isa<memref::DeallocOp>(op) || op->hasAttr(kFreesAttr);
}

static void freeOnEachFailure(func::FuncOp function) {
  // Going backwards, a deallocation is pending until its buffer's definition.
  SetVector<Operation *> pending;
  SmallVector<std::pair<Operation *, SmallVector<Operation *, 0>>> checks;
  DenseMap<Operation *, SmallVector<Operation *, 1>> deallocsByDefinition;
  function.walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    for (Operation *dealloc : deallocsByDefinition.lookup(op))
      pending.remove(dealloc);
    if (isCheck(op))
      checks.emplace_back(op, pending.getArrayRef());
    if (!isDeallocation(op))
      return;
    Value buffer = op->getOperand(0);
    pending.insert(op);
    deallocsByDefinition[isa<OpResult>(buffer)
                             ? buffer.getDefiningOp()
                             : buffer.getParentBlock()->getParentOp()]
        .push_back(op);
  });
  DominanceInfo dominance(function);
  for (auto &[check, deallocs] : checks)
    llvm::erase_if(deallocs, [&](Operation *dealloc) {
      return !dominance.properlyDominates(dealloc->getOperand(0), check);
    });
  for (auto &[check, deallocs] : checks)
    freeOnFailure(check, deallocs);
}

/// Upstream's lowering of each loop or branch moves all later ops of its block.
static void splitLongBlocks(func::FuncOp function) {

  for (Block *block :
       llvm::to_vector(llvm::make_pointer_range(function.getBody()))) {
    SmallVector<Operation *> ops(llvm::make_pointer_range(*block));
    for (size_t end = ops.size(); end > CompileBudget::kMaxBlockLength;) {
      end -= CompileBudget::kMaxBlockLength;
      Block *rest = block->splitBlock(ops[end]);
      auto builder = OpBuilder::atBlockEnd(block);
      cf::BranchOp::create(builder, ops[end]->getLoc(), rest);
    }
  }
}

static LogicalResult serializeLoopsWithChecks(func::FuncOp function) {
  SmallVector<Operation *> loops;
  function.walk([&](scf::ParallelOp loop) {
    if (containsCheck(loop))
      loops.push_back(loop);
  });
  if (loops.empty())
    return success();
  RewritePatternSet patterns(function.getContext());
  populateSCFToControlFlowConversionPatterns(patterns);
  ConversionTarget target(*function.getContext());
  target.markUnknownOpDynamicallyLegal(
      [&](Operation *op) { return !llvm::is_contained(loops, op); });
  return applyPartialConversion(function, target, std::move(patterns));
}

namespace {
struct CheckAllocationsPass
    : reblock::impl::CheckAllocationsPassBase<CheckAllocationsPass> {
  void runOnOperation() override {
    func::FuncOp function = getOperation();
    bool returnsMessage = function->hasAttr(kReturnsMessageAttr);
    if (returnsMessage)
      function.walk(checkAllocation);
    if (failed(serializeLoopsWithChecks(function)))
      return signalPassFailure();
    if (returnsMessage)
      freeOnEachFailure(function);
    splitLongBlocks(function);
  }
};
} // namespace
