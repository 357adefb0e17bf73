//===- Array.h - A tensor in host memory ------------------------*- C++ -*-===//

#ifndef REBLOCK_ARRAYS_ARRAY_H
#define REBLOCK_ARRAYS_ARRAY_H

#include "mlir/IR/BuiltinTypes.h"
#include "llvm/Support/Error.h"

#include <memory>

namespace mlir::reblock {

/// Compact and row-major, with the elements of a static tensor type.
class Array {
public:
  /// Fails, rather than risk being killed, if the machine has too little
  /// memory.
  static llvm::Expected<Array> allocate(RankedTensorType type);
  /// 1, 2, 3 and so on, wrapped or rounded to the element type.
  static llvm::Expected<Array> createCounting(RankedTensorType type);

  /// `data` must hold the elements for as long as it lives.
  Array(RankedTensorType type, std::shared_ptr<char> data)
      : type(type), data(std::move(data)) {}

  RankedTensorType getType() const { return type; }
  MutableArrayRef<char> getBytes() const;
  /// Prints what NumPy's `print` would.
  void print(raw_ostream &os) const;

private:
  RankedTensorType type;
  std::shared_ptr<char> data;
};

/// The size of a tensor of `shape`, unless that is too large for int64.
std::optional<int64_t> getByteCount(ArrayRef<int64_t> shape,
                                    int64_t elementBytes);

} // namespace mlir::reblock

#endif // REBLOCK_ARRAYS_ARRAY_H
