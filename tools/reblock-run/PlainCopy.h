//===- PlainCopy.h - The speed limit of data movement -----------*- C++ -*-===//

#ifndef REBLOCK_TOOLS_RUN_PLAINCOPY_H
#define REBLOCK_TOOLS_RUN_PLAINCOPY_H

#include <cstddef>

namespace mlir::reblock {

/// The C library's, a vector loop, and one with non-temporal stores.
constexpr int kNumCopyMethods = 3;

/// Reads one buffer and writes the other, in order, on
/// `getThreadPool(threads)`.
void plainCopy(char *to, size_t toBytes, const char *from, size_t fromBytes,
               int threads, int method);

} // namespace mlir::reblock

#endif // REBLOCK_TOOLS_RUN_PLAINCOPY_H
