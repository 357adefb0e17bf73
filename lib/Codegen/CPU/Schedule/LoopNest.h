//===- LoopNest.h - The loops and branches of a CPU kernel ------*- C++ -*-===//

#ifndef REBLOCK_CPU_SCHEDULE_LOOPNEST_H
#define REBLOCK_CPU_SCHEDULE_LOOPNEST_H

#include "LargeStrides.h"
#include "MemcpyIdiom.h"
#include "TileSearch.h"
#include "WriteSegments.h"

#include <variant>

namespace mlir::reblock {

struct LoopNest;

/// Runs its parts in turn: a loop's borders and its interior.
struct Sequence {
  std::vector<LoopNest> parts;
};

/// Runs the first of two parts if `predicate` holds, and otherwise the second.
struct Versioning {
  Predicate predicate;
  std::vector<LoopNest> parts;
};

/// The first of two parts writes a buffer on the stack, which the second reads.
struct PromotedPair {
  int64_t bufferBytes;
  std::vector<LoopNest> parts;
};

/// How a version stores a result that exceeds the cache.
struct StorePolicy {
  /// If the result is aligned, its own stores are non-temporal.
  bool isDirect = false;
  /// Otherwise its stores go through a write-combining buffer.
  bool isCombined = false;
};

/// Runs `loops` around `body`.
struct LoopNest {
  static LoopNest getVersioned(Predicate predicate, LoopNest first,
                               LoopNest second);

  template <typename T>
  const T *getIf() const {
    return std::get_if<T>(&body);
  }
  MutableArrayRef<LoopNest> getParts();
  ArrayRef<LoopNest> getParts() const;
  bool isEmpty() const { return getIf<Sequence>() && getParts().empty(); }
  /// The size of the largest promoted buffer, or 0.
  int64_t getBufferBytes() const;
  void walk(function_ref<void(const Tile &)> visit) const;

  void walkSegments(function_ref<void(const WriteSegment &)> visit) const;
  void clearSegments();
  /// `loops`, with a blocked loop inside the next one.
  SmallVector<InductionVar> getExecutedLoops() const;

  /// Unswitches the loops around a branch that depends on sizes alone, if that
  /// repeats at most `maxRepeatedSize` instructions.
  LoopNest hoistVersioning(int64_t maxRepeatedSize) const;
  /// Where `when` holds, runs the versions for the longest rows, which have
  /// about `maxSize` instructions together. Otherwise runs `general`.
  LoopNest getFirstVersions(const Predicate &when, LoopNest general,
                            int64_t maxSize) const;
  /// Drops the versions for sizes that are smaller than `facts` allow.
  void specialize(const Assumptions &facts);

  /// Outermost first. A `Versioning` has none.
  SmallVector<InductionVar> loops;
  std::variant<Sequence, Versioning, PromotedPair, TiledAssignment, MemcpyIdiom>
      body = {};

  std::optional<LoopBlocking> blocking = {};
  /// The ids of the loops that count from both ends in turn.
  SmallVector<unsigned> alternatingLoops = {};
  /// If threads divide the work here: over how many of the outer loops.
  std::optional<size_t> partitionedLoopCount = {};
  /// Of the inner loops.
  size_t unrolledLoopCount = 0;
  /// Set for the nests that the outermost branches lead to.
  StorePolicy stores = {};
  /// Where stores are combined. No nest inside this one has a segment.
  std::optional<WriteSegment> segment = {};
};

} // namespace mlir::reblock

#endif // REBLOCK_CPU_SCHEDULE_LOOPNEST_H
