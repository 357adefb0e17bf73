//===- LinalgLoops.cpp - Lowers the linalg ops that are in no kernel ------===//

#include "../../MachineModel/CpuModel.h"
#include "../../Memory/Buffers.h"
#include "Threading.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "reblock/Codegen/Passes.h"

namespace mlir::reblock {
#define GEN_PASS_DEF_LINALGLOOPSPASS
#include "reblock/Codegen/Passes.h.inc"
} // namespace mlir::reblock

using namespace mlir;
using namespace mlir::reblock;

/// Gives threads the first parallel loop, and leaves the inner ones to LLVM.
static void parallelizeOuterLoop(RewriterBase &rewriter, linalg::LinalgOp op,
                                 ArrayRef<Operation *> loops) {
  for (auto [nested, iterator, extent] :
       llvm::zip(loops, op.getIteratorTypesArray(), op.getStaticLoopRanges())) {
    if (extent == 1)
      continue;
    if (!linalg::isParallelIterator(iterator))
      return;
    auto loop = cast<scf::ForOp>(nested);
    rewriter.setInsertionPoint(loop);
    auto shared =
        scf::ParallelOp::create(rewriter, loop.getLoc(), loop.getLowerBound(),
                                loop.getUpperBound(), loop.getStep());
    rewriter.eraseOp(loop.getBody()->getTerminator());
    rewriter.inlineBlockBefore(loop.getBody(),
                               shared.getBody()->getTerminator(),
                               shared.getInductionVars());
    return rewriter.eraseOp(loop);
  }
}

namespace {
struct LinalgLoopsPass : reblock::impl::LinalgLoopsPassBase<LinalgLoopsPass> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<CpuModel> model =
        CpuModel::get(cpu, tune, getOperation()->getLoc());
    if (failed(model))
      return signalPassFailure();
    IRRewriter rewriter(&getContext());
    for (linalg::LinalgOp op : collectBufferOps(rewriter, getOperation())) {
      rewriter.setInsertionPoint(op);
      FailureOr<linalg::LinalgLoops> loops =
          linalg::linalgOpToLoops(rewriter, op);
      if (failed(loops))
        continue;
      if (parallel && isWorthThreads(op, *model))
        parallelizeOuterLoop(rewriter, op, *loops);
      rewriter.eraseOp(op);
    }
  }
};
} // namespace
