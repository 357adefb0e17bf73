//===- Device.cpp - The memory of the emulated GPUs -----------------------===//

#include "Device.h"

#include "llvm/Support/MathExtras.h"
#include "llvm/Support/Process.h"

#include <sys/mman.h>

using namespace mlir;
using namespace mlir::reblock;

char *DeviceMemory::allocate(size_t bytes, int device) {
  // The buffer ends as near to an inaccessible page as its alignment allows.
  constexpr size_t kAlignment = 256;
  size_t page = llvm::sys::Process::getPageSizeEstimate();
  size_t inner = llvm::alignTo(bytes, page);
  void *mapped = mmap(nullptr, inner + 2 * page, PROT_NONE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED)
    return nullptr;
  MutableArrayRef<char> mapping(static_cast<char *>(mapped), inner + 2 * page);
  if (mprotect(&mapping[page], inner, PROT_READ | PROT_WRITE) != 0) {
    munmap(mapped, mapping.size());
    return nullptr;
  }
  char *start = &mapping[page + inner - llvm::alignTo(bytes, kAlignment)];
  std::memset(start, 0xA5, bytes);
  allocations[start] = {bytes, device, mapping};
  return start;
}

bool DeviceMemory::deallocate(const void *data) {
  auto node = allocations.extract(static_cast<const char *>(data));
  if (!node.empty() && !node.mapped().mapping.empty())
    munmap(node.mapped().mapping.data(), node.mapped().mapping.size());
  return !node.empty();
}

bool DeviceMemory::holds(const void *address, size_t bytes, int device) const {
  auto it = allocations.upper_bound(static_cast<const char *>(address));
  if (it == allocations.begin())
    return false;
  const auto &[start, allocation] = *--it;
  return static_cast<const char *>(address) + bytes <=
             start + allocation.bytes &&
         (allocation.device == device || allocation.device == kEveryDevice);
}
