//===- Lowering.h - Upstream's lowering of TOSA -----------------*- C++ -*-===//

#ifndef REBLOCK_IMPORT_TOSA_LOWERING_H
#define REBLOCK_IMPORT_TOSA_LOWERING_H

#include "mlir/Pass/PassManager.h"

namespace mlir::reblock {

bool isTosaOp(Operation *op);

/// Adds the passes that leave `linalg` and `tensor` ops, to a function's
/// pipeline.
void buildTosaLowering(OpPassManager &passes);

} // namespace mlir::reblock

#endif // REBLOCK_IMPORT_TOSA_LOWERING_H
