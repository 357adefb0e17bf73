//===- Passes.h - The import pass -------------------------------*- C++ -*-===//

#ifndef REBLOCK_IMPORT_PASSES_H
#define REBLOCK_IMPORT_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::reblock {

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "reblock/Import/Passes.h.inc"

} // namespace mlir::reblock

#endif // REBLOCK_IMPORT_PASSES_H
