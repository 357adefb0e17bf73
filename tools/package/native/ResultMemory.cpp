//===- ResultMemory.cpp - The host memory of results ----------------------===//

#include "ResultMemory.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <list>
#include <sys/mman.h>

using namespace mlir::reblock;

/// From this size, `malloc` may return a block to the system.
static constexpr size_t kMinPooledBytes = 64 << 10;
static constexpr size_t kMaxUnusedBytes = 1 << 30;
static constexpr size_t kMaxUnusedBlockCount = 32;
static constexpr size_t kHugePageBytes = 2 << 20;

namespace {
struct Allocation {
  explicit Allocation(size_t minByteCount) {
    size_t alignment = minByteCount < kHugePageBytes ? 64 : kHugePageBytes;
    byteCount = llvm::alignTo(std::max<size_t>(minByteCount, 1), alignment);
    data = std::aligned_alloc(alignment, byteCount);
    if (!data) {
      PyErr_Format(PyExc_MemoryError, "cannot allocate %zu bytes for a result",
                   minByteCount);
      throw nanobind::python_error();
    }
    if (alignment == kHugePageBytes)
      madvise(data, byteCount, MADV_HUGEPAGE);
  }
  Allocation(const Allocation &) = delete;
  ~Allocation() { std::free(data); }

  void *data;
  size_t byteCount;
};
} // namespace

/// The most recently used comes first.
static std::list<std::unique_ptr<Allocation>> unusedBlocks;

static void releaseBlock(void *pointer) noexcept {
  std::unique_ptr<Allocation> block(static_cast<Allocation *>(pointer));
  if (block->byteCount < kMinPooledBytes || block->byteCount > kMaxUnusedBytes)
    return;
  unusedBlocks.push_front(std::move(block));
  size_t byteCount = 0, blockCount = 0;
  unusedBlocks.remove_if([&](const std::unique_ptr<Allocation> &unused) {
    return (byteCount += unused->byteCount) > kMaxUnusedBytes ||
           ++blockCount > kMaxUnusedBlockCount;
  });
}

nanobind::capsule python::allocateResult(size_t byteCount, void *&data) {
  auto reused = llvm::find_if(unusedBlocks,
                              [&](const std::unique_ptr<Allocation> &unused) {
                                return byteCount <= unused->byteCount &&
                                       unused->byteCount / 2 <= byteCount;
                              });
  Allocation *block = nullptr;
  if (reused == unusedBlocks.end()) {
    block = new Allocation(byteCount);
  } else {
    block = reused->release();
    unusedBlocks.erase(reused);
  }
  data = block->data;
  return {block, releaseBlock};
}

void python::freeUnusedResults() { unusedBlocks.clear(); }
