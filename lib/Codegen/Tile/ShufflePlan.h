//===- ShufflePlan.h - Loads and shuffles that fill vectors -----*- C++ -*-===//
//
// Given which memory element each lane of some vectors needs, a `ShufflePlan`
// says which contiguous vectors to load and how to shuffle them, two at a time.
//
// A vector that needs more than two loads is joined from two others, each of
// which uses half of the loads. Vectors share those halves where they fit
// together. For a transpose of n vectors this finds the n log n butterfly, and
// it does as well as it can for channel counts that are no power of two.
//
//===----------------------------------------------------------------------===//

#ifndef REBLOCK_CODEGEN_TILE_SHUFFLEPLAN_H
#define REBLOCK_CODEGEN_TILE_SHUFFLEPLAN_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

#include <vector>

namespace mlir::reblock {

/// An element at a constant offset in an access group. All of an access group's
/// memory between two of its elements can be read.
struct Element {
  /// The lane holds the fill value.
  static constexpr int kFill = -1;
  /// The lane may hold anything.
  static constexpr int kAny = -2;

  int group;
  int64_t offset;

  bool isInMemory() const { return group >= 0; }
  bool operator<(const Element &other) const {
    return std::tie(group, offset) < std::tie(other.group, other.offset);
  }
  bool operator==(const Element &other) const {
    return group == other.group && offset == other.offset;
  }
};

struct ShufflePlan {
  struct Instruction {
    enum class Kind : uint8_t { Load, Fill, Shuffle };

    Kind kind;
    unsigned width;
    /// The first element of a load.
    Element start = {};
    /// A shuffle's lane i is lane `mask[i]` of the two instructions'
    /// concatenation, or anything if that is negative. The narrower instruction
    /// is widened first.
    unsigned lhs = 0, rhs = 0;
    SmallVector<int, 0> mask = {};
  };

  /// Plans `vectors` through instructions whose widths are powers of two up to
  /// `maxWidth`, as their own must be.
  ShufflePlan(ArrayRef<std::vector<Element>> vectors, unsigned maxWidth);
  ShufflePlan() = default;

  std::vector<std::vector<Element>> vectors;
  std::vector<Instruction> instructions;
  /// The instruction that gives each vector.
  std::vector<unsigned> results;
};

/// The widths and starts of vectors that cover `length` elements and no more.
/// The last may overlap the one before.
struct VectorSlice {
  int64_t start;
  unsigned width;
};
SmallVector<VectorSlice> coverWithVectors(int64_t length, unsigned maxWidth);

} // namespace mlir::reblock

#endif // REBLOCK_CODEGEN_TILE_SHUFFLEPLAN_H
