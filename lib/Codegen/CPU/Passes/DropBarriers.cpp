//===- DropBarriers.cpp - Makes threads wait for each other only once -----===//

#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "reblock/Codegen/Passes.h"

namespace mlir::reblock {
#define GEN_PASS_DEF_DROPBARRIERSPASS
#include "reblock/Codegen/Passes.h.inc"
} // namespace mlir::reblock

using namespace mlir;

namespace {
struct DropBarriersPass
    : reblock::impl::DropBarriersPassBase<DropBarriersPass> {
  void runOnOperation() override {
    getOperation()->walk([](omp::WsloopOp loop) {
      if (isa<omp::ParallelOp>(loop->getParentOp()) &&
          isa<omp::TerminatorOp>(loop->getNextNode()))
        loop.setNowait(true);
    });
  }
};
} // namespace
