//===- Passes.h - The passes of the tuned back ends -------------*- C++ -*-===//

#ifndef REBLOCK_CODEGEN_PASSES_H
#define REBLOCK_CODEGEN_PASSES_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"
#include "reblock/Codegen/ExplainLevel.h"
#include "reblock/Dialect/Reblock.h"

namespace mlir::reblock {

enum class KernelTarget : uint8_t { Cpu, Gpu };

/// Says that `gpu.barrier` may read and write any memory. Upstream's buffer
/// deallocation rejects it otherwise.
void registerBarrierEffects(DialectRegistry &registry);

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "reblock/Codegen/Passes.h.inc"

} // namespace mlir::reblock

#endif // REBLOCK_CODEGEN_PASSES_H
