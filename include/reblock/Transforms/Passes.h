//===- Passes.h - Passes on reblock ops -------------------------*- C++ -*-===//

#ifndef REBLOCK_TRANSFORMS_PASSES_H
#define REBLOCK_TRANSFORMS_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::reblock {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "reblock/Transforms/Passes.h.inc"

} // namespace mlir::reblock

#endif // REBLOCK_TRANSFORMS_PASSES_H
