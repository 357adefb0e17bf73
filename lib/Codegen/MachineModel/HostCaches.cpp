//===- HostCaches.cpp - The caches of the compiling machine ---------------===//
//
// On AMD processors `sysconf` gives the L3 of the whole package, of which a
// core uses only its own complex's.
//
//===----------------------------------------------------------------------===//

#include "HostCaches.h"

#include "llvm/Support/FormatVariadic.h"

#include <fstream>

using namespace mlir;
using namespace mlir::reblock;

template <typename T>
static T readCacheField(unsigned index, StringRef name) {
  T value{};
  std::ifstream(llvm::formatv("/sys/devices/system/cpu/cpu0/cache/index{0}/{1}",
                              index, name)
                    .str()) >>
      value;
  return value;
}

SmallVector<HostCache> reblock::readHostCaches() {
  SmallVector<HostCache> caches;
  for (unsigned index = 0;; ++index) {
    auto kibibytes = readCacheField<int64_t>(index, "size");
    if (kibibytes == 0)
      return caches;
    if (readCacheField<std::string>(index, "type") != "Instruction")
      caches.push_back({kibibytes << 10, readCacheField<int64_t>(
                                             index, "ways_of_associativity")});
  }
}
