//===- WindowOpInterface.h - Convolutions and pooling -----------*- C++ -*-===//

#ifndef REBLOCK_TRANSFORMS_WINDOWOPINTERFACE_H
#define REBLOCK_TRANSFORMS_WINDOWOPINTERFACE_H

#include "mlir/IR/OpDefinition.h"

namespace mlir::reblock {

struct WindowAxis {
  unsigned dim;
  int64_t stride, dilation;
};

/// Attaches `WindowOpInterface` to linalg's named convolution and pooling ops.
void registerLinalgWindowModels(DialectRegistry &registry);

} // namespace mlir::reblock

#include "reblock/Transforms/WindowOpInterface.h.inc"

#endif // REBLOCK_TRANSFORMS_WINDOWOPINTERFACE_H
