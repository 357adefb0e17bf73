//===- ResultMemory.h - The host memory of results --------------*- C++ -*-===//

#ifndef REBLOCK_TOOLS_PACKAGE_RESULTMEMORY_H
#define REBLOCK_TOOLS_PACKAGE_RESULTMEMORY_H

#include <nanobind/nanobind.h>

namespace mlir::reblock::python {

/// Returns the owner of `byteCount` bytes that start at a cache line. Large
/// blocks are reused, so that a result pays no page faults. Needs the GIL.
nanobind::capsule allocateResult(size_t byteCount, void *&data);

/// Frees the blocks that wait for reuse.
void freeUnusedResults();

} // namespace mlir::reblock::python

#endif // REBLOCK_TOOLS_PACKAGE_RESULTMEMORY_H
