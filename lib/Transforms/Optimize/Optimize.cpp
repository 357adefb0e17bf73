//===- Optimize.cpp - Cancels, merges and folds ops -----------------------===//

#include "Rewrites.h"
#include "Utils/DeadOps.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "reblock/Transforms/Passes.h"
#include "reblock/Transforms/WindowOpInterface.h"

namespace mlir::reblock {
#define GEN_PASS_DEF_OPTIMIZEPASS
#include "reblock/Transforms/Passes.h.inc"
} // namespace mlir::reblock

using namespace mlir;
using namespace mlir::reblock;

namespace {
struct OptimizePass : reblock::impl::OptimizePassBase<OptimizePass> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    registerLinalgWindowModels(registry);
  }

  void runOnOperation() override {
    rewriteEach<linalg::LinalgOp>(
        [&](linalg::LinalgOp op, TensorBuilder &tensors) {
          return foldConstant(op, tensors, maxFoldedElements);
        });
    rewriteEach<tensor::ConcatOp>(rejoinConcat);
    // Dilations fold before chains, since their two batch ops could merge into
    // others.
    rewriteEach<BatchToSpaceOp>(foldDilatedConv);
    // In one walk, a transpose sinks only if its chain does not cancel it, and
    // then meets the next.
    Region discarded;
    rewriteEachOp([&](Operation *op, TensorBuilder &tensors) -> Value {
      MovementOpInterface movement = getMovement(op);
      if (!movement)
        return sinksTransposes ? sinkTransposes(op, tensors) : Value();
      Value constant = foldConstant(op, tensors, maxFoldedElements);
      return constant ? constant : simplifyChain(movement, tensors, discarded);
    });
  }

  template <typename OpTy>
  void rewriteEach(function_ref<Value(OpTy, TensorBuilder &)> rewrite) {
    rewriteEachOp([&](Operation *op, TensorBuilder &tensors) {
      auto matched = dyn_cast<OpTy>(op);
      return matched ? rewrite(matched, tensors) : Value();
    });
  }

  void
  rewriteEachOp(function_ref<Value(Operation *, TensorBuilder &)> rewrite) {
    SmallVector<Operation *> ops = getOpsWithin(getOperation()), touched;
    SymbolScope scope(SymbolScope::Reach::Producers, SymbolScope::Rules::Hold);
    for (Operation *op : ops) {
      scope.visit(op);
      if (op->getNumResults() == 1 &&
          isSupportedElementType(getElementTypeOrSelf(op->getResult(0))))
        replaceWithin(op, scope, touched, [&](TensorBuilder &tensors) {
          return rewrite(op, tensors);
        });
    }
    if (checks && !touched.empty())
      keepChecksOfDeadOps(ops);
    eraseDeadOps(touched);
  }
};
} // namespace
