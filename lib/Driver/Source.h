//===- Source.h - Reads programs as users save them -------------*- C++ -*-===//

#ifndef REBLOCK_DRIVER_SOURCE_H
#define REBLOCK_DRIVER_SOURCE_H

#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/SourceMgr.h"

namespace mlir::reblock {

/// A copy of `source` that MLIR can parse: it has no byte order mark, and its
/// `i1` literals are in this MLIR's form.
std::unique_ptr<llvm::MemoryBuffer>
normalizeSource(llvm::MemoryBufferRef source);

/// Reads and normalizes a file, or standard input for `-`.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> readSource(StringRef path);

/// If `source` shows a known mistake in printing a model, what to do about it.
std::optional<std::string> findPrintingMistake(StringRef source);

/// Parses and verifies text or bytecode. Returns null after an error.
OwningOpRef<ModuleOp> parseProgram(std::unique_ptr<llvm::MemoryBuffer> buffer,
                                   llvm::SourceMgr &sources,
                                   MLIRContext &context);

/// The same for the file at `path`.
OwningOpRef<ModuleOp> loadProgram(StringRef path, llvm::SourceMgr &sources,
                                  MLIRContext &context);

} // namespace mlir::reblock

#endif // REBLOCK_DRIVER_SOURCE_H
