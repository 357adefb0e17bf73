//===- CudaImage.h - The device code in a library ---------------*- C++ -*-===//

#ifndef REBLOCK_CODEGEN_GPU_CUDAIMAGE_H
#define REBLOCK_CODEGEN_GPU_CUDAIMAGE_H

#include "mlir/IR/Location.h"

namespace mlir::reblock {

/// The bytes of a `ReblockCudaImage` that holds `ptx`. If `ptxas` is in `PATH`
/// or in `toolkitPath`, it also has a cubin for each of `chips`.
std::string createCudaImage(StringRef ptx, ArrayRef<std::string> chips,
                            StringRef toolkitPath, Location loc);

} // namespace mlir::reblock

#endif // REBLOCK_CODEGEN_GPU_CUDAIMAGE_H
