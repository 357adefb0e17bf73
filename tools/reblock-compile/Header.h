//===- Header.h - The C header of a compiled library ------------*- C++ -*-===//

#ifndef REBLOCK_TOOLS_COMPILE_HEADER_H
#define REBLOCK_TOOLS_COMPILE_HEADER_H

#include "reblock/Driver/Compiler.h"
#include "llvm/Support/Error.h"

namespace mlir::reblock {

/// Requires that `name` can be a function of C and C++, and of the library.
llvm::Error checkFunctionName(StringRef name);

/// Requires that a header at `path`, if there is one, may be replaced.
llvm::Error checkHeaderIsGenerated(StringRef path);

void writeHeader(raw_ostream &os, const CompileOptions &options,
                 FunctionType type);

} // namespace mlir::reblock

#endif // REBLOCK_TOOLS_COMPILE_HEADER_H
