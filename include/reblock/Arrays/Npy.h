//===- Npy.h - NumPy's file format ------------------------------*- C++ -*-===//

#ifndef REBLOCK_ARRAYS_NPY_H
#define REBLOCK_ARRAYS_NPY_H

#include "reblock/Arrays/Array.h"
#include "llvm/Support/MemoryBuffer.h"

namespace mlir::reblock {

/// Reads a `.npy` file of version 1 to 3 whose array must fit `expected`. A
/// file in C order and little-endian is used in place.
llvm::Expected<Array> readNpy(std::unique_ptr<llvm::MemoryBuffer> file,
                              TensorType expected);

void writeNpy(raw_ostream &os, const Array &array);

} // namespace mlir::reblock

#endif // REBLOCK_ARRAYS_NPY_H
