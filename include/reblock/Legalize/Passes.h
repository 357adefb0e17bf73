//===- Passes.h - The front end's passes after import -----------*- C++ -*-===//

#ifndef REBLOCK_LEGALIZE_PASSES_H
#define REBLOCK_LEGALIZE_PASSES_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace mlir::reblock {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "reblock/Legalize/Passes.h.inc"

} // namespace mlir::reblock

#endif // REBLOCK_LEGALIZE_PASSES_H
