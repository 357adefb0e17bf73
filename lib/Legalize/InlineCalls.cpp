//===- InlineCalls.cpp - Inlines calls, whatever ops they hold ------------===//

#include "Utils/Calls.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

#include "reblock/Legalize/Passes.h"

namespace mlir::reblock {
#define GEN_PASS_DEF_INLINECALLSPASS
#include "reblock/Legalize/Passes.h.inc"
} // namespace mlir::reblock

using namespace mlir;
using namespace mlir::reblock;

namespace {
struct InlineCallsPass : reblock::impl::InlineCallsPassBase<InlineCallsPass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(inlineCalls(getOperation(), maxOpCount)))
      signalPassFailure();
  }
};
} // namespace
