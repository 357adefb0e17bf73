//===- LowerKernels.cpp - Replaces tensor ops by tuned kernels ------------===//

#include "CPU/Emit/CpuKernels.h"
#include "GPU/GpuKernels.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Quant/IR/Quant.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "reblock/Codegen/Passes.h"
#include "reblock/Conversion/ReblockToLinalg.h"
#include "reblock/Dialect/Checks.h"

namespace mlir::reblock {
#define GEN_PASS_DEF_LOWERKERNELSPASS
#include "reblock/Codegen/Passes.h.inc"
} // namespace mlir::reblock

using namespace mlir;
using namespace mlir::reblock;

namespace {
struct LowerKernelsPass
    : reblock::impl::LowerKernelsPassBase<LowerKernelsPass> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    registerBarrierEffects(registry);
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    FailureOr<CpuModel> model = CpuModel::get(cpu, tune, module.getLoc());
    if (failed(model))
      return signalPassFailure();
    if (cacheSize >= 0)
      model->lastLevelCacheBytes = int64_t{cacheSize} << 20;

    lowerQuantized(module, /*onlyMovementOps=*/true);
    if (checks)
      module.walk([](MovementOpInterface op) {
        OpBuilder builder(op);
        if (needsLowering(op))
          emitShapeAsserts(builder, op, SymbolScope::Reach::Producers);
      });
    KernelOptions options{allOps, explain};
    if (target == KernelTarget::Cpu)
      lowerCpuKernels(module, *model, threads, options);
    else
      lowerGpuKernels(module, options);

    module.walk([&](MovementOpInterface op) {
      if (!needsLowering(op))
        return;
      op.emitOpError("cannot be a kernel: expected tensors without an "
                     "encoding, outside the scalar body of another op; "
                     "--convert-reblock-to-linalg lowers it");
      signalPassFailure();
    });
  }
};
} // namespace
