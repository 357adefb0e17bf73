//===- Patterns.cpp - The rewrites as patterns ----------------------------===//

#include "reblock/Transforms/Patterns.h"

#include "Rewrites.h"
#include "Utils/DeadOps.h"
#include "mlir/Analysis/TopologicalSortUtils.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace mlir::reblock;

/// `op` and the producers that may die with it, in program order.
static SmallVector<Operation *> getTensorProducers(Operation *op) {
  SetVector<Operation *> ops;
  ops.insert(op);
  for (size_t index = 0; index < ops.size(); ++index)
    if (index == 0 || !isLive(ops[index]))
      for (Value operand : ops[index]->getOperands())
        if (Operation *producer = operand.getDefiningOp();
            producer && isa<TensorType>(operand.getType()))
          ops.insert(producer);
  return topologicalSort(ops).takeVector();
}

/// An op that is read only for its sizes would stay. Upstream's pattern for
/// this gives a wrong size for a `linalg` op whose output map has a stride.
static LogicalResult resolveSizeOfDeadOp(tensor::DimOp op,
                                         PatternRewriter &rewriter) {
  Value tensor = op.getSource();
  Operation *producer = tensor.getDefiningOp();
  SymbolScope scope(SymbolScope::Reach::Operands, SymbolScope::Rules::Hold);
  if (!producer || !wouldOpBeTriviallyDead(producer) ||
      !getElementUses(tensor).empty() || isSureToFail(producer, scope))
    return failure();
  Expr size = scope.getSizes(tensor)[op.getConstantIndex().value_or(0)];
  if (const Atom *atom = size.getAtom();
      atom && atom->isVariable() && scope.getOrigin(*atom).value == tensor)
    return failure();
  rewriter.replaceOp(op, ExprEmitter(rewriter, op.getLoc(), scope).emit(size));
  return success();
}

namespace {
/// Runs a function of Rewrites.h. That builds ops before it knows whether it
/// matches, so the rewriter hears of them only afterwards.
template <typename OpTy, template <typename> typename PatternTy>
struct RewriteAdaptor : PatternTy<OpTy> {
  using BuildFn = std::function<Value(OpTy, TensorBuilder &, Region &)>;

  RewriteAdaptor(MLIRContext *context, BuildFn build, bool checks)
      : PatternTy<OpTy>(context), build(std::move(build)), checks(checks) {}

  LogicalResult matchAndRewrite(OpTy op,
                                PatternRewriter &rewriter) const override {
    Value result = op->getResult(0);
    if (!isSupportedElementType(getElementTypeOrSelf(result)) || !isLive(op))
      return failure();
    Operation *previous = op->getPrevNode();
    auto getNewOps = [&] {
      return llvm::make_range(previous ? std::next(previous->getIterator())
                                       : op->getBlock()->begin(),
                              op->getIterator());
    };
    Value replacement = buildReplacement(op);
    if (!replacement) {
      while (op->getPrevNode() != previous)
        op->getPrevNode()->erase();
      return failure();
    }
    if (OpBuilder::Listener *listener = rewriter.getListener())
      for (Operation &created : getNewOps())
        created.walk([&](Operation *nested) {
          listener->notifyOperationInserted(nested, /*previous=*/{});
        });
    rewriter.replaceAllUsesWith(result, replacement);
    if (checks)
      keepChecksOfDeadOps(getTensorProducers(op), rewriter.getListener());
    rewriter.eraseOp(op);
    return success();
  }

  Value buildReplacement(OpTy op) const {
    Region discarded;
    SymbolScope scope(SymbolScope::Reach::Producers, SymbolScope::Rules::Hold);
    OpBuilder builder(op);
    TensorBuilder tensors(builder, op->getLoc(), scope);
    Value replacement = build(op, tensors, discarded);
    return replacement ? tensors.cast(replacement, op->getResultTypes()[0])
                       : Value();
  }

  BuildFn build;
  bool checks;
};

using MovementPattern =
    RewriteAdaptor<MovementOpInterface, OpInterfaceRewritePattern>;
} // namespace

void reblock::populateSimplifyChainPatterns(RewritePatternSet &patterns,
                                            bool checks) {
  patterns.add<MovementPattern>(
      patterns.getContext(),
      [](MovementOpInterface op, TensorBuilder &tensors, Region &discarded) {
        return op.isDescribed() ? simplifyChain(op, tensors, discarded)
                                : Value();
      },
      checks);
  patterns.add<RewriteAdaptor<tensor::ConcatOp, OpRewritePattern>>(
      patterns.getContext(),
      [](tensor::ConcatOp op, TensorBuilder &tensors, Region &) {
        return rejoinConcat(op, tensors);
      },
      checks);
  patterns.add(resolveSizeOfDeadOp);
}

void reblock::populateFoldDilationPatterns(RewritePatternSet &patterns,
                                           bool checks) {
  patterns.add<RewriteAdaptor<BatchToSpaceOp, OpRewritePattern>>(
      patterns.getContext(),
      [](BatchToSpaceOp op, TensorBuilder &tensors, Region &) {
        return foldDilatedConv(op, tensors);
      },
      checks);
  patterns.add(resolveSizeOfDeadOp);
}

void reblock::populateFoldConstantPatterns(RewritePatternSet &patterns,
                                           int64_t maxElementCount) {
  patterns.add<MovementPattern>(
      patterns.getContext(),
      [=](MovementOpInterface op, TensorBuilder &tensors, Region &) {
        return op.isDescribed() ? foldConstant(op, tensors, maxElementCount)
                                : Value();
      },
      /*checks=*/true);
}
