//===- Passes.h - Conversion to upstream dialects ---------------*- C++ -*-===//

#ifndef REBLOCK_CONVERSION_PASSES_H
#define REBLOCK_CONVERSION_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::reblock {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "reblock/Conversion/Passes.h.inc"

} // namespace mlir::reblock

#endif // REBLOCK_CONVERSION_PASSES_H
