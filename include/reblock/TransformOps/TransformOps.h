//===- TransformOps.h - Ops of the transform dialect ------------*- C++ -*-===//

#ifndef REBLOCK_TRANSFORMOPS_TRANSFORMOPS_H
#define REBLOCK_TRANSFORMOPS_TRANSFORMOPS_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.h"
#include "mlir/IR/OpImplementation.h"

#define GET_OP_CLASSES
#include "reblock/TransformOps/TransformOps.h.inc"

namespace mlir::reblock {

/// Adds the `transform.apply_patterns.reblock.*` ops to the transform dialect.
void registerReblockTransformOps(DialectRegistry &registry);

} // namespace mlir::reblock

#endif // REBLOCK_TRANSFORMOPS_TRANSFORMOPS_H
