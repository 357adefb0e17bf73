//===- LegalizeMemory.cpp - Adapts bools and constants to LLVM ------------===//

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "reblock/Codegen/Passes.h"

namespace mlir::reblock {
#define GEN_PASS_DEF_LEGALIZEMEMORYPASS
#include "reblock/Codegen/Passes.h.inc"
} // namespace mlir::reblock

using namespace mlir;
using namespace mlir::reblock;

/// As in NumPy and C, every byte but 0 is true.
static void widenBoolLoad(LLVM::LoadOp load) {
  if (!load.getType().isInteger(1))
    return;
  ImplicitLocOpBuilder builder(load.getLoc(), load.getContext());
  builder.setInsertionPointAfter(load);
  load.getResult().setType(builder.getI8Type());
  auto isTrue =
      LLVM::ICmpOp::create(builder, LLVM::ICmpPredicate::ne, load,
                           LLVM::ZeroOp::create(builder, load.getType()));
  load.getResult().replaceAllUsesExcept(isTrue, isTrue);
}

static void widenBoolStore(LLVM::StoreOp store) {
  if (!store.getValue().getType().isInteger(1))
    return;
  ImplicitLocOpBuilder builder(store.getLoc(), store);
  store.getValueMutable().assign(
      LLVM::ZExtOp::create(builder, builder.getI8Type(), store.getValue()));
}

static void flattenConstant(LLVM::GlobalOp global) {
  auto elements = dyn_cast_if_present<ElementsAttr>(global.getValueOrNull());
  if (!elements || !isa<TensorType>(elements.getType()) ||
      elements.getShapedType().getRank() < 2)
    return;
  Type element = global.getGlobalType();
  for ([[maybe_unused]] int64_t size : elements.getShapedType().getShape()) {
    auto array = dyn_cast<LLVM::LLVMArrayType>(element);
    if (!array)
      return;
    element = array.getElementType();
  }
  ShapedType flat = elements.getShapedType().clone(
      ArrayRef<int64_t>{elements.getNumElements()});
  if (auto dense = dyn_cast<DenseElementsAttr>(elements))
    global.setValueAttr(dense.reshape(flat));
  else if (auto resource = dyn_cast<DenseResourceElementsAttr>(elements))
    global.setValueAttr(
        DenseResourceElementsAttr::get(flat, resource.getRawHandle()));
  else
    return;
  global.setGlobalType(
      LLVM::LLVMArrayType::get(element, elements.getNumElements()));
}

namespace {
struct LegalizeMemoryPass
    : reblock::impl::LegalizeMemoryPassBase<LegalizeMemoryPass> {
  void runOnOperation() override {
    getOperation()->walk(widenBoolLoad);
    getOperation()->walk(widenBoolStore);
    getOperation()->walk(flattenConstant);
  }
};
} // namespace
