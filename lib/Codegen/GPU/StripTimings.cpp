//===- StripTimings.cpp - Makes a gpu.binary reproducible -----------------===//

#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "reblock/Codegen/Passes.h"

namespace mlir::reblock {
#define GEN_PASS_DEF_STRIPTIMINGSPASS
#include "reblock/Codegen/Passes.h.inc"
} // namespace mlir::reblock

using namespace mlir;
using namespace mlir::reblock;

static Attribute stripTimings(gpu::ObjectAttr object) {
  if (!object.getProperties())
    return object;
  SmallVector<NamedAttribute> properties(object.getProperties().getValue());
  llvm::erase_if(properties, [](NamedAttribute property) {
    return property.getName().getValue().ends_with("TimeInMs");
  });
  return gpu::ObjectAttr::get(
      object.getTarget(), object.getFormat(), object.getObject(),
      DictionaryAttr::get(object.getContext(), properties),
      object.getKernels());
}

namespace {
struct StripTimingsPass
    : reblock::impl::StripTimingsPassBase<StripTimingsPass> {
  void runOnOperation() override {
    getOperation()->walk([&](gpu::BinaryOp binary) {
      binary.setObjectsAttr(ArrayAttr::get(
          &getContext(),
          llvm::map_to_vector(binary.getObjects().getAsRange<gpu::ObjectAttr>(),
                              stripTimings)));
    });
  }
};
} // namespace
