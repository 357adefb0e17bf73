//===- BlockedLayout.h - Ops that commute with space-to-batch ---*- C++ -*-===//
//
// Between `space_to_batch` and `batch_to_space` a tensor is blocked: part of
// its position in space has moved into its batch. Folding and expanding a
// dilation both rebuild such ops on the other form of their tensors.
//
//===----------------------------------------------------------------------===//

#ifndef REBLOCK_TRANSFORMS_DILATION_BLOCKEDLAYOUT_H
#define REBLOCK_TRANSFORMS_DILATION_BLOCKEDLAYOUT_H

#include "Utils/TensorBuilder.h"
#include "reblock/Transforms/WindowOpInterface.h"

namespace mlir::reblock {

/// Where one tensor has the batch, and the dimensions with a block above 1.
struct BlockedLayout {
  struct Dim {
    unsigned dim;
    int64_t block;

    bool operator==(const Dim &other) const {
      return dim == other.dim && block == other.block;
    }
  };

  /// That of `space_to_batch` with these blocks.
  static BlockedLayout get(ArrayRef<int64_t> blocks);

  int64_t getVolume() const;
  /// The block of `dim`, which is 1 if it is not blocked.
  int64_t getBlock(unsigned dim) const;
  bool operator==(const BlockedLayout &other) const {
    return batch == other.batch && dims == other.dims;
  }

  unsigned batch = 0;
  /// In the order in which they count through the batch.
  SmallVector<Dim> dims;
};

/// What blocking its result means for an op.
struct LayoutPropagation {
  enum class Kind : uint8_t {
    /// Elementwise ops, constants, transposes and reshapes.
    Pointwise,
    Window,
    /// A constant pad or a crop.
    Border,
    Impossible,
  };

  Kind kind;
  /// The operands that are blocked too.
  SmallVector<std::pair<OpOperand *, BlockedLayout>, 2> operands = {};
  /// Why it is impossible.
  StringRef reason = {};
};

LayoutPropagation propagateLayout(Operation *op, const BlockedLayout &result,
                                  SymbolScope &scope);

/// Builds a pointwise or window op again, with a result of `sizes` and with
/// `operands` instead of the blocked ones. `dilate` maps each window axis
/// to its new dilation.
Value rebuild(TensorBuilder &tensors, Operation *op,
              const LayoutPropagation &propagation, ValueRange operands,
              ArrayRef<Expr> sizes,
              function_ref<int64_t(const WindowAxis &)> dilate);

/// Reports why a rewrite did not fire, to those who ask for remarks.
void remarkMissed(Location loc, StringRef rewrite, const Twine &reason);

} // namespace mlir::reblock

#endif // REBLOCK_TRANSFORMS_DILATION_BLOCKEDLAYOUT_H
