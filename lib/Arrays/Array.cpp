//===- Array.cpp - A tensor in host memory --------------------------------===//

#include "reblock/Arrays/Array.h"

#include "reblock/Dialect/ElementTypes.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/Support/CheckedArithmetic.h"
#include "llvm/Support/FormatVariadic.h"

#include <atomic>
#include <sys/mman.h>
#include <unistd.h>

using namespace mlir;
using namespace mlir::reblock;

std::optional<int64_t> reblock::getByteCount(ArrayRef<int64_t> shape,
                                             int64_t elementBytes) {
  if (llvm::is_contained(shape, 0))
    return 0;
  std::optional<int64_t> bytes = elementBytes;
  for (int64_t size : shape)
    bytes = bytes ? llvm::checkedMul(*bytes, size) : bytes;
  return bytes;
}

MutableArrayRef<char> Array::getBytes() const {
  return {data.get(), static_cast<size_t>(
                          getByteCount(type.getShape(),
                                       getElementBytes(type.getElementType()))
                              .value_or(0))};
}

llvm::Expected<Array> Array::allocate(RankedTensorType type) {
  // Memory is only promised at first, so what is already held is counted here.
  static std::atomic<int64_t> held = 0;
  int64_t limit = sysconf(_SC_PHYS_PAGES) / 10 * 9 * sysconf(_SC_PAGESIZE);
  std::optional<int64_t> bytes =
      getByteCount(type.getShape(), getElementBytes(type.getElementType()));
  size_t length = std::max<int64_t>(bytes.value_or(0), 1);
  void *memory = bytes && *bytes <= limit - held
                     ? mmap(nullptr, length, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                     : MAP_FAILED;
  if (memory == MAP_FAILED)
    return llvm::createStringError(llvm::formatv(
        "out of memory: {0} needs {1} bytes, and at most {2} are left", type,
        bytes ? std::to_string(*bytes) : "over 2^63", limit - held));
#ifdef MADV_HUGEPAGE
  madvise(memory, length, MADV_HUGEPAGE);
#endif
  held += static_cast<int64_t>(length);
  return Array(type, std::shared_ptr<char>(
                         static_cast<char *>(memory), [length](char *start) {
                           munmap(start, length);
                           held -= static_cast<int64_t>(length);
                         }));
}

template <typename T>
static void count(MutableArrayRef<char> bytes, size_t step) {
  for (size_t i = 0; i * step < bytes.size(); ++i) {
    auto value = static_cast<T>(i + 1);
    std::memcpy(&bytes[i * step], &value, sizeof(T));
  }
}

llvm::Expected<Array> Array::createCounting(RankedTensorType type) {
  llvm::Expected<Array> array = allocate(type);
  if (!array)
    return array;
  MutableArrayRef<char> bytes = array->getBytes();
  Type element = type.getElementType();
  size_t step = getElementBytes(element);
  if (auto complex = dyn_cast<ComplexType>(element))
    element = complex.getElementType();

  if (element.isF32()) {
    count<float>(bytes, step);
  } else if (element.isF64()) {
    count<double>(bytes, step);
  } else {
    auto real = dyn_cast<FloatType>(element);
    for (size_t i = 0; i * step < bytes.size(); ++i) {
      uint64_t bits = element.isInteger(1) ? (i + 1) % 2 : i + 1;
      if (real) {
        APFloat value(real.getFloatSemantics());
        value.convertFromAPInt(APInt(64, bits), /*IsSigned=*/false,
                               APFloat::rmNearestTiesToEven);
        bits = value.bitcastToAPInt().getZExtValue();
      }
      std::memcpy(&bytes[i * step], &bits, step);
    }
  }
  return array;
}
