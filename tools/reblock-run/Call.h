//===- Call.h - Calls compiled code on arrays -------------------*- C++ -*-===//

#ifndef REBLOCK_TOOLS_REBLOCK_RUN_CALL_H
#define REBLOCK_TOOLS_REBLOCK_RUN_CALL_H

#include "reblock/Arrays/Array.h"
#include "reblock/Driver/Compiler.h"

namespace mlir::reblock {

/// The error for what a function of the C interface returns.
llvm::Error toError(const char *message);

std::vector<DLTensor> describe(ArrayRef<Array> arrays);

/// Allocates the results, with the sizes that `inputs` give them.
llvm::Expected<std::vector<Array>> allocateOutputs(const Executable &executable,
                                                   ArrayRef<Array> inputs);

} // namespace mlir::reblock

#endif // REBLOCK_TOOLS_REBLOCK_RUN_CALL_H
