//===- RewritePass.cpp - Simplifies a program within its dialect ----------===//

#include "Rewrites.h"
#include "Transforms/Dilation/BlockedLayout.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Quant/IR/Quant.h"
#include "reblock/Rewrite/Passes.h"

namespace mlir::reblock {
#define GEN_PASS_DEF_REWRITEPASS
#include "reblock/Rewrite/Passes.h.inc"
} // namespace mlir::reblock

using namespace mlir;
using namespace mlir::reblock;

/// Each round only gains, and real models need two or three.
static constexpr unsigned kMaxRoundCount = 16;

/// A TFLite program may hold some of TensorFlow's ops.
static std::unique_ptr<Target> findTarget(func::FuncOp function,
                                          const TargetLimits &limits) {
  for (StringRef dialect : {"tfl", "tf", "onnx"})
    for (Operation &op : function.front())
      if (op.getName().getDialectNamespace() == dialect)
        return Target::get(&op, limits);
  return nullptr;
}

static LogicalResult rewriteFunction(func::FuncOp function,
                                     const TargetLimits &limits) {
  std::unique_ptr<Target> target = findTarget(function, limits);
  if (!target)
    return success();
  using RewriteFn = void (*)(RewriteContext &);
  constexpr RewriteFn kRewrites[] = {foldDilations, replaceExcludedOps,
                                     simplifyMovement, mergeEqualOps,
                                     chooseLayouts};
  // A shadow describes the function as it was, so one that has changed is built
  // anew.
  auto context = std::make_unique<RewriteContext>(function, *target);
  size_t unchangedCount = 0;
  for (size_t step = 0; step < kMaxRoundCount * std::size(kRewrites) &&
                        unchangedCount < std::size(kRewrites);
       ++step) {
    kRewrites[step % std::size(kRewrites)](*context);
    ++unchangedCount;
    if (context->hasChanged) {
      context.reset();
      context = std::make_unique<RewriteContext>(function, *target);
      unchangedCount = 0;
    }
  }
  for (const RewriteContext::Declined &declined : context->declined)
    remarkMissed(declined.loc, declined.rewrite, declined.reason);
  return verifyLimits(*context);
}

namespace {
struct RewritePass : reblock::impl::RewritePassBase<RewritePass> {
  using Base::Base;

  void runOnOperation() override {
    SmallVector<std::string> excluded(without.begin(), without.end());
    TargetLimits limits{maxRank, excluded};
    getOperation()->walk<WalkOrder::PreOrder>([&](func::FuncOp function) {
      if (function.getBody().hasOneBlock() &&
          failed(rewriteFunction(function, limits)))
        signalPassFailure();
      return WalkResult::skip();
    });
  }
};
} // namespace
