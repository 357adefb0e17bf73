//===- KernelCache.h - A cache of bounded size ------------------*- C++ -*-===//

#ifndef REBLOCK_TOOLS_PACKAGE_KERNELCACHE_H
#define REBLOCK_TOOLS_PACKAGE_KERNELCACHE_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringMap.h"

namespace mlir::reblock::python {

/// Maps lists of integers to values, and evicts the least recently used.
template <typename ValueT>
class KernelCache {
public:
  static constexpr unsigned kCapacity = 256;

  /// Inserts a default value if `key` is new. The reference lasts until the
  /// next call.
  ValueT &operator[](ArrayRef<int64_t> key) {
    Entry &entry = entries[StringRef(reinterpret_cast<const char *>(key.data()),
                                     key.size() * sizeof(int64_t))];
    entry.lastUse = ++useCount;
    if (entries.size() > kCapacity)
      entries.erase(
          llvm::min_element(entries, [](const auto &lhs, const auto &rhs) {
            return lhs.second.lastUse < rhs.second.lastUse;
          }));
    return entry.value;
  }

  void clear() { entries.clear(); }

private:
  struct Entry {
    ValueT value;
    uint64_t lastUse = 0;
  };

  llvm::StringMap<Entry> entries;
  uint64_t useCount = 0;
};

} // namespace mlir::reblock::python

#endif // REBLOCK_TOOLS_PACKAGE_KERNELCACHE_H
