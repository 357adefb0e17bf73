//===- MergeKernels.cpp - Compiles equal kernels only once ----------------===//

#include "../Emit/Outline.h"
#include "reblock/Codegen/Passes.h"

namespace mlir::reblock {
#define GEN_PASS_DEF_MERGEKERNELSPASS
#include "reblock/Codegen/Passes.h.inc"
} // namespace mlir::reblock

using namespace mlir;
using namespace mlir::reblock;

static llvm::hash_code hashBody(func::FuncOp function) {
  llvm::hash_code hash = hash_value(function.getFunctionType());
  function.getBody().walk([&](Operation *op) {
    hash =
        llvm::hash_combine(hash, OperationEquivalence::computeHash(
                                     op, OperationEquivalence::ignoreHashValue,
                                     OperationEquivalence::ignoreHashValue,
                                     OperationEquivalence::IgnoreLocations));
  });
  return hash;
}

namespace {
struct MergeKernelsPass
    : reblock::impl::MergeKernelsPassBase<MergeKernelsPass> {
  void runOnOperation() override {
    DenseMap<StringAttr, StringAttr> replacements;
    auto redirectCall = [&](func::CallOp call) {
      if (StringAttr name = replacements.lookup(call.getCalleeAttr().getAttr()))
        call.setCallee(name);
    };
    // A function is outlined, and so appended, before the one that calls it.
    DenseMap<llvm::hash_code, SmallVector<func::FuncOp, 1>> originals;
    for (auto function :
         llvm::make_early_inc_range(getOperation().getOps<func::FuncOp>())) {
      if (!function->hasAttr(kOutlinedAttr))
        continue;
      function.walk(redirectCall);
      SmallVector<func::FuncOp, 1> &candidates = originals[hashBody(function)];
      auto *original = llvm::find_if(candidates, [&](func::FuncOp candidate) {
        return OperationEquivalence::isRegionEquivalentTo(
            &candidate.getBody(), &function.getBody(),
            OperationEquivalence::IgnoreLocations);
      });
      if (original == candidates.end()) {
        candidates.push_back(function);
        continue;
      }
      replacements[function.getSymNameAttr()] = original->getSymNameAttr();
      function.erase();
    }
    getOperation().walk(redirectCall);
  }
};
} // namespace
