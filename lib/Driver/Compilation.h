//===- Compilation.h - One function through the compiler --------*- C++ -*-===//

#ifndef REBLOCK_DRIVER_COMPILATION_H
#define REBLOCK_DRIVER_COMPILATION_H

#include "reblock/Codegen/CpuTarget.h"
#include "reblock/Driver/Compiler.h"

namespace mlir::reblock {

/// What a pipeline leaves of a module's clone.
struct LoweredProgram {
  OwningOpRef<ModuleOp> module;
  Signature signature;
};

using BuildBackendFn =
    function_ref<void(OpPassManager &, const PipelineOptions &)>;

/// Runs the front end and then a back end, on the entry function alone.
FailureOr<LoweredProgram> lowerProgram(ModuleOp module,
                                       const CompileOptions &options,
                                       const CpuTarget &target,
                                       BuildBackendFn buildBackend);

} // namespace mlir::reblock

#endif // REBLOCK_DRIVER_COMPILATION_H
