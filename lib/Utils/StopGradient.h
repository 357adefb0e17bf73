//===- StopGradient.h - Marks a lost stop of a gradient ---------*- C++ -*-===//

#ifndef REBLOCK_UTILS_STOPGRADIENT_H
#define REBLOCK_UTILS_STOPGRADIENT_H

#include "llvm/ADT/StringRef.h"

namespace mlir::reblock {

/// Marks a module in which `tf.StopGradient` was imported as its operand. The
/// results are right, but a gradient would not be.
constexpr llvm::StringLiteral kStopsGradientAttr = "reblock.stops_gradient";

} // namespace mlir::reblock

#endif // REBLOCK_UTILS_STOPGRADIENT_H
