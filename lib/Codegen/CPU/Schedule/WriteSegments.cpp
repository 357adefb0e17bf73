//===- WriteSegments.cpp - Loops that write contiguous ranges -------------===//

#include "WriteSegments.h"

#include "../../MachineModel/CompileBudget.h"
#include "LoopNest.h"
#include "reblock/Dialect/ElementTypes.h"

using namespace mlir;
using namespace mlir::reblock;

/// The most that `address` grows in one step of `loop`, if it never shrinks.
static std::optional<int64_t> getMaxStep(const Expr &address,
                                         const InductionVar &loop) {
  int64_t maxStep = 0;
  for (const Expr::Term &term : address.getTerms()) {
    if (!Expr(term).dependsOn(loop.id))
      continue;
    if (term.factors.size() != 1 || term.coefficient < 0)
      return std::nullopt;
    const Atom &atom = *term.factors.front();
    std::optional<int64_t> step;
    if (atom.isInductionVar(loop.id)) {
      step = 1;
    } else if (atom.kind == AtomKind::Min) {
      std::optional<int64_t> lhs = getMaxStep(atom.lhs, loop),
                             rhs = getMaxStep(atom.rhs, loop);
      if (lhs && rhs)
        step = std::max(*lhs, *rhs);
    }
    if (!step)
      return std::nullopt;
    maxStep += term.coefficient * *step;
  }
  return maxStep;
}

static WrittenRange getRangeAt(WrittenRange range, const InductionVar &loop,
                               int64_t value) {
  range.begin = range.begin.replaceInductionVar(loop.id, value);
  for (RangeCheck &rangeCheck : range.predicate) {
    rangeCheck.value = rangeCheck.value.replaceInductionVar(loop.id, value);
    rangeCheck.size = rangeCheck.size.replaceInductionVar(loop.id, value);
  }
  return range;
}

namespace {
/// Exactly what a part of a nest writes: `ranges`, at each iteration of
/// `streamLoops`.
struct WriteSet {
  /// A range of a tile, and the one of `ranges` that holds it.
  struct Writer {
    Expr *slot;
    size_t rangeIndex;
  };

  static WriteSet get(TiledAssignment &body) {
    const Tile &tile = body.tile;
    WriteSet set{getElementBytes(tile.root.scalarExpr.type)};
    body.slots.resize(tile.ranges.size());
    for (auto [index, range] : llvm::enumerate(tile.ranges)) {
      const Element &start = tile.stores[range.firstStore];
      const MemoryAccessGroup &group = tile.accessGroups[start.group];
      set.ranges.push_back(
          {group.base + start.offset, range.length, tile.predicate});
      llvm::append_range(set.ranges.back().predicate, group.predicate);
      set.writers.push_back({&body.slots[index], index});
    }
    return set;
  }

  int64_t countSlots() const {
    return std::ssize(ranges) * countIterations(streamLoops).getConstantTerm();
  }

  int64_t getMaxRangeBytes() const {
    return std::ranges::max(ranges, {}, &WrittenRange::length).length *
           elementBytes;
  }

  void append(const WriteSet &other) {
    for (const Writer &writer : other.writers)
      writers.push_back({writer.slot, writer.rangeIndex + ranges.size()});
    llvm::append_range(ranges, other.ranges);
  }

  /// Joins the ranges that touch, and returns the new index of each.
  SmallVector<size_t> merge() {
    auto order = llvm::to_vector(llvm::seq(ranges.size()));
    llvm::stable_sort(order, [&](size_t lhs, size_t rhs) {
      return ranges[lhs].begin.getConstantTerm() <
             ranges[rhs].begin.getConstantTerm();
    });
    std::vector<WrittenRange> merged;
    SmallVector<size_t> newIndices(ranges.size());
    for (size_t index : order) {
      const WrittenRange &range = ranges[index];
      auto earlier = llvm::find_if(merged, [&](const WrittenRange &other) {
        std::optional<int64_t> offset =
            (range.begin - other.begin).getConstant();
        return offset && *offset <= other.length &&
               range.predicate == other.predicate;
      });
      newIndices[index] = earlier - merged.begin();
      if (earlier == merged.end())
        merged.push_back(range);
      else
        earlier->length = std::max(
            earlier->length,
            (range.begin - earlier->begin).getConstantTerm() + range.length);
    }
    ranges = std::move(merged);
    for (Writer &writer : writers)
      writer.rangeIndex = newIndices[writer.rangeIndex];
    return newIndices;
  }

  /// The most that a step of `loop` adds to a range, if it continues them all.
  std::optional<int64_t> getGrowth(const InductionVar &loop) const {
    int64_t growth = 1;
    for (const WrittenRange &range : ranges) {
      std::optional<int64_t> step = getMaxStep(range.begin, loop);
      if (!step || *step > range.length ||
          llvm::any_of(range.predicate, [&](const RangeCheck &rangeCheck) {
            return dependsOnAny(rangeCheck, loop);
          }))
        return std::nullopt;
      growth = std::max(growth, *step);
    }
    return growth;
  }

  /// Adds the iterations of the static `loop`, if they only make each range
  /// longer.
  bool extend(const InductionVar &loop) {
    int64_t tripCount = loop.extent.getConstantTerm();
    if (!getGrowth(loop))
      return fillGaps(loop);
    for (WrittenRange &range : ranges) {
      Expr last = getRangeAt(range, loop, tripCount - 1).begin;
      range = getRangeAt(range, loop, 0);
      if (!(last - range.begin).isConstant())
        return false;
      range.length += (last - range.begin).getConstantTerm();
    }
    merge();
    return true;
  }

  /// The same, where ranges touch only those of other writers.
  bool fillGaps(const InductionVar &loop) {
    int64_t tripCount = loop.extent.getConstantTerm();
    size_t count = ranges.size();
    if (tripCount > CompileBudget::kMaxMergedRangeCount / std::ssize(ranges))
      return false;
    std::vector<WrittenRange> body = std::exchange(ranges, {});
    for (int64_t value : llvm::seq(tripCount))
      for (const WrittenRange &range : body)
        ranges.push_back(getRangeAt(range, loop, value));
    SmallVector<size_t> newIndices = merge();
    return llvm::equal(ArrayRef(newIndices).drop_front(count),
                       ArrayRef(newIndices).drop_back(count));
  }

  int64_t elementBytes;
  std::vector<WrittenRange> ranges = {};
  SmallVector<InductionVar> streamLoops = {};
  SmallVector<Writer> writers = {};
};

class SegmentPlanner {
public:
  explicit SegmentPlanner(const CpuModel &model) : model(model) {}

  /// Returns what `nest` writes, if that is a single segment.
  std::optional<WriteSet> plan(LoopNest &nest) {
    std::optional<WriteSet> set = planBody(nest);
    if (!set)
      return std::nullopt;
    SmallVector<InductionVar> loops = nest.getExecutedLoops();
    // These loops do not run over their whole extents.
    size_t clippedCount = nest.partitionedLoopCount.value_or(0);
    if (nest.blocking)
      clippedCount = nest.blocking->position + 2;
    while (loops.size() > clippedCount && addLoop(*set, loops.back()))
      loops.pop_back();
    if (set->countSlots() > model.maxCombinedRangeCount) {
      nest.clearSegments();
      return std::nullopt;
    }

    for (LoopNest &part : nest.getParts())
      part.segment.reset();
    nest.segment = createSegment(*set);
    if (loops.empty())
      return nest.partitionedLoopCount ? std::nullopt : set;
    nest.segment->loop = loops.back();
    if (!llvm::is_contained(nest.alternatingLoops, loops.back().id))
      if (std::optional<int64_t> growth = set->getGrowth(loops.back()))
        fillBatch(*nest.segment, *growth * set->elementBytes);
    return std::nullopt;
  }

private:
  int64_t getBatchBytes(const WriteSet &set) const {
    return std::min(model.combiningBatchBytes,
                    model.getScratchBytes() / set.countSlots());
  }

  bool fitsInBuffer(const WriteSet &set) const {
    return set.countSlots() <= model.maxCombinedRangeCount &&
           set.getMaxRangeBytes() <= getBatchBytes(set);
  }

  std::optional<WriteSet> planBody(LoopNest &nest) {
    if (auto *body = std::get_if<TiledAssignment>(&nest.body)) {
      if (body->tile.ranges.empty() ||
          std::ssize(body->tile.ranges) > CompileBudget::kMaxMergedRangeCount)
        return std::nullopt;
      return WriteSet::get(*body);
    }
    SmallVector<std::optional<WriteSet>> parts = llvm::map_to_vector(
        nest.getParts().drop_front(nest.getIf<PromotedPair>() ? 1 : 0),
        [&](LoopNest &part) { return plan(part); });
    if (!nest.getIf<Sequence>() || parts.empty() ||
        llvm::any_of(parts, [](const std::optional<WriteSet> &part) {
          return !part || !part->streamLoops.empty();
        }))
      return std::nullopt;
    WriteSet set{parts.front()->elementBytes};
    for (const std::optional<WriteSet> &part : parts)
      set.append(*part);
    set.merge();
    return fitsInBuffer(set) ? std::optional(set) : std::nullopt;
  }

  /// Adds all iterations of `loop` to `set`, if the buffer has room.
  bool addLoop(WriteSet &set, const InductionVar &loop) const {
    if (!loop.extent.isConstant() || loop.extent.getConstantTerm() < 1)
      return false;
    WriteSet grown = set;
    if (!grown.extend(loop)) {
      if (loop.extent.getConstantTerm() > model.maxCombinedRangeCount)
        return false;
      grown = set;
      grown.streamLoops.push_back(loop);
    }
    if (!fitsInBuffer(grown))
      return false;
    set = std::move(grown);
    return true;
  }

  /// Also tells the writers of `set` their slots.
  WriteSegment createSegment(const WriteSet &set) const {
    std::vector<WrittenRange> ranges = set.ranges;
    Expr firstSlot;
    for (const InductionVar &loop : set.streamLoops) {
      firstSlot = firstSlot + loop.getValue() * std::ssize(ranges);
      std::vector<WrittenRange> body = std::exchange(ranges, {});
      for (int64_t value : llvm::seq(loop.extent.getConstantTerm()))
        for (const WrittenRange &range : body)
          ranges.push_back(getRangeAt(range, loop, value));
    }
    for (const WriteSet::Writer &writer : set.writers)
      *writer.slot = firstSlot + static_cast<int64_t>(writer.rangeIndex);
    return {.loop = std::nullopt,
            .tripCount = 1,
            .ranges = std::move(ranges),
            .elementBytes = set.elementBytes,
            .maxRangeBytes = set.getMaxRangeBytes(),
            .batchBytes = std::max(getBatchBytes(set), set.getMaxRangeBytes())};
  }

  static void fillBatch(WriteSegment &segment, int64_t growthBytes) {
    int64_t stepCount =
        (segment.batchBytes - segment.maxRangeBytes) / growthBytes;
    segment.tripCount += stepCount;
    segment.maxRangeBytes += stepCount * growthBytes;
  }

  const CpuModel &model;
};
} // namespace

void reblock::planWriteSegments(LoopNest &nest, const CpuModel &model) {
  SegmentPlanner(model).plan(nest);
}
