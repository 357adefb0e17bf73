//===- Placeholders.cpp - Stand-ins for compute ops -----------------------===//

#include "Placeholders.h"

#include "mlir/IR/OpImplementation.h"

using namespace mlir;
using namespace mlir::reblock;

#include "reblock/Rewrite/PlaceholderDialect.cpp.inc"

#define GET_OP_CLASSES
#include "reblock/Rewrite/Placeholders.cpp.inc"

void placeholder::PlaceholderDialect::initialize() {
  addOperations<ElementOp, WindowOp>();
}

SmallVector<WindowAxis> placeholder::WindowOp::getWindowAxes() {
  SmallVector<WindowAxis> axes;
  for (auto [dim, stride, dilation] :
       llvm::zip_equal(getDims(), getStrides(), getDilations()))
    axes.push_back({static_cast<unsigned>(dim), stride, dilation});
  return axes;
}

void placeholder::WindowOp::setWindowDilations(ArrayRef<int64_t> dilations) {
  setDilations(dilations);
}
