//===- SupportedOps.h - The ops that the pipelines compile ------*- C++ -*-===//

#ifndef REBLOCK_LEGALIZE_SUPPORTEDOPS_H
#define REBLOCK_LEGALIZE_SUPPORTEDOPS_H

#include "mlir/IR/Operation.h"

namespace mlir::reblock {

/// Whether the pipelines compile ops of this name, in some form.
bool isSupportedOp(Operation *op);

/// What to do about an op that is not supported.
StringRef getUnsupportedOpAdvice(Operation *op);

} // namespace mlir::reblock

#endif // REBLOCK_LEGALIZE_SUPPORTEDOPS_H
