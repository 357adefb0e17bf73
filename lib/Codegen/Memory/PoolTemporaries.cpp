//===- PoolTemporaries.cpp - Keeps temporaries between calls --------------===//

#include "../MachineModel/CpuModel.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Parser/Parser.h"
#include "reblock/Codegen/Passes.h"

namespace mlir::reblock {
#define GEN_PASS_DEF_POOLTEMPORARIESPASS
#include "reblock/Codegen/Passes.h.inc"
} // namespace mlir::reblock

using namespace mlir;
using namespace mlir::reblock;

static constexpr char kPoolSource[] = {
#embed "TemporaryPool.mlir"
    , 0};

namespace {
struct PoolTemporariesPass
    : reblock::impl::PoolTemporariesPassBase<PoolTemporariesPass> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    FailureOr<CpuModel> model = CpuModel::get(cpu, tune, module.getLoc());
    if (failed(model))
      return signalPassFailure();
    bool allocates = false;
    module.walk([&](LLVM::CallOp call) {
      if (call.getCallee() != "malloc" && call.getCallee() != "free")
        return;
      allocates = true;
      OpBuilder builder(call);
      call.setCallee(call.getCallee() == "malloc" ? "reblock.pool.acquire"
                                                  : "reblock.pool.release");
      call.getCalleeOperandsMutable().append(Value(
          LLVM::ConstantOp::create(builder, call.getLoc(), builder.getI64Type(),
                                   model->minPooledBytes)));
    });
    if (!allocates)
      return;

    OwningOpRef<ModuleOp> pool = parseSourceString<ModuleOp>(
        kPoolSource, &getContext(), "TemporaryPool.mlir");
    SymbolTable symbols(module);
    for (Operation &op : llvm::make_early_inc_range(*pool->getBody()))
      if (auto symbol = dyn_cast<SymbolOpInterface>(op);
          !symbol || !symbols.lookup(symbol.getName()))
        op.moveBefore(module.getBody(), module.getBody()->end());
  }
};
} // namespace
