//===- OutputFiles.h - Writes all files or none -----------------*- C++ -*-===//

#ifndef REBLOCK_DRIVER_OUTPUTFILES_H
#define REBLOCK_DRIVER_OUTPUTFILES_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"

#include <functional>

namespace mlir::reblock {

struct OutputFile {
  std::string path;
  std::function<void(raw_ostream &)> write;
};

/// Whether `path` is `-`, a device, a pipe, or a file that this process has
/// open for writing. Those are written in place.
bool isOutputStream(StringRef path);

/// Replaces existing files only once every file is complete, and none of
/// `inputPaths`. A symbolic link is followed, and a replaced file keeps its
/// mode.
llvm::Error writeOutputFiles(ArrayRef<OutputFile> files,
                             ArrayRef<std::string> inputPaths);

} // namespace mlir::reblock

#endif // REBLOCK_DRIVER_OUTPUTFILES_H
