//===- CudaModule.cpp - Fits device code to our runtime -------------------===//

#include "../Checks/CheckOps.h"
#include "../MachineModel/GpuModel.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Parser/Parser.h"
#include "reblock/Codegen/Passes.h"

namespace mlir::reblock {
#define GEN_PASS_DEF_CUDAMODULEPASS
#include "reblock/Codegen/Passes.h.inc"
} // namespace mlir::reblock

using namespace mlir;
using namespace mlir::reblock;

static constexpr char kStoreSource[] = {
#embed "CudaStore.mlir"
    , 0};

static bool isLarge(memref::GlobalOp global) {
  MemRefType type = global.getType();
  return isSupportedElementType(type.getElementType()) &&
         type.getNumElements() * getElementBytes(type.getElementType()) >
             GpuModel::kMaxInlineConstantBytes;
}

namespace {
struct CudaModulePass : reblock::impl::CudaModulePassBase<CudaModulePass> {
  void runOnOperation() override {
    SymbolTable host(getOperation());
    for (auto device : getOperation().getOps<gpu::GPUModuleOp>()) {
      for (auto global : device.getOps<memref::GlobalOp>()) {
        if (!global.getConstant() || !isLarge(global))
          continue;
        host.lookup(global.getName())
            ->setAttr(kOnDeviceAttr, UnitAttr::get(&getContext()));
        global.setConstant(false);
        global.setInitialValueAttr(UnitAttr::get(&getContext()));
        global.setPublic();
      }
      if (failed(parseSourceString(kStoreSource, device.getBody(),
                                   &getContext(), "CudaStore.mlir")))
        return signalPassFailure();
    }
  }
};
} // namespace
