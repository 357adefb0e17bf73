//===- WindowOpInterface.cpp - Convolutions and pooling -------------------===//

#include "reblock/Transforms/WindowOpInterface.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;
using namespace mlir::reblock;

#include "reblock/Transforms/WindowOpInterface.cpp.inc"

static SmallVector<int64_t> getEntries(Operation *op, StringRef name,
                                       size_t count) {
  auto attribute = op->getAttrOfType<DenseIntElementsAttr>(name);
  return attribute ? llvm::to_vector(attribute.getValues<int64_t>())
                   : SmallVector<int64_t>(count, 1);
}

namespace {
struct LinalgWindowModel : WindowOpInterface::FallbackModel<LinalgWindowModel> {
  SmallVector<WindowAxis> getWindowAxes(Operation *op) const {
    AffineMap input = cast<linalg::LinalgOp>(op).getIndexingMapsArray().front();
    SmallVector<WindowAxis> axes;
    for (unsigned dim : llvm::seq(input.getNumResults()))
      if (!isa<AffineDimExpr>(input.getResult(dim)))
        axes.push_back({dim, 1, 1});
    for (auto [axis, stride, dilation] :
         llvm::zip_equal(axes, getEntries(op, "strides", axes.size()),
                         getEntries(op, "dilations", axes.size())))
      axis = {axis.dim, stride, dilation};
    return axes;
  }

  OpOperand *getWindowInit(Operation *op) const {
    return cast<linalg::LinalgOp>(op).getDpsInitOperand(0);
  }

  void setWindowDilations(Operation *op, ArrayRef<int64_t> dilations) const {
    op->setAttr("dilations", Builder(op).getI64TensorAttr(dilations));
    op->removeAttr(linalg::LinalgDialect::kMemoizedIndexingMapsAttrName);
  }
};
} // namespace

void reblock::registerLinalgWindowModels(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, linalg::LinalgDialect *) {
    // The ops without a batch dimension have no dilations either.
    StringAttr dilations = StringAttr::get(context, "dilations");
    for (RegisteredOperationName name : context->getRegisteredOperations())
      if (name.getDialectNamespace() == "linalg" &&
          name.hasInterface<linalg::ConvolutionOpInterface>() &&
          llvm::is_contained(name.getAttributeNames(), dilations))
        name.attachInterface<LinalgWindowModel>();
  });
}
