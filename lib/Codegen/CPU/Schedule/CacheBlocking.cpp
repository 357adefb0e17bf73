//===- CacheBlocking.cpp - Large transposes, a block at a time ------------===//

#include "CacheBlocking.h"

#include "../../MachineModel/CompileBudget.h"
#include "../../Tile/Strides.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "reblock/Dialect/ElementTypes.h"

#include <numeric>

using namespace mlir;
using namespace mlir::reblock;

namespace {
/// The source or the result.
struct BlockedBuffer {
  /// Consecutive elements of a box, which `loopCount` loops of `order` cover.
  struct Run {
    int64_t length = 1;
    size_t loopCount = 0;
    /// The loop along which a larger box has a longer run.
    std::optional<size_t> limit = {};
  };

  /// Fails unless each loop moves `address` by a positive constant.
  static std::optional<BlockedBuffer> get(const Expr &address, Type type,
                                          ArrayRef<InductionVar> ivs) {
    BlockedBuffer buffer{address, getElementBytes(type),
                         llvm::to_vector(llvm::seq(ivs.size()))};
    for (const InductionVar &iv : ivs) {
      std::optional<Expr> stride = address.getStride(iv.id);
      if (!stride || stride->getConstant().value_or(0) <= 0)
        return std::nullopt;
      buffer.strides.push_back(stride->getConstantTerm());
    }
    llvm::stable_sort(buffer.order, [&](size_t lhs, size_t rhs) {
      return buffer.strides[lhs] < buffer.strides[rhs];
    });
    return buffer;
  }

  Run getRun(ArrayRef<int64_t> shape, ArrayRef<int64_t> extents) const {
    Run run;
    for (size_t position : order) {
      if (run.limit || strides[position] != run.length)
        break;
      run.length *= shape[position];
      ++run.loopCount;
      if (shape[position] < extents[position])
        run.limit = position;
    }
    return run;
  }

  Expr address;
  int64_t laneBytes;
  /// The positions of the loops, from the least stride on.
  SmallVector<size_t> order;
  SmallVector<int64_t> strides = {};
};

class CacheBlocker {
public:
  CacheBlocker(const Assignment &assignment, BlockedBuffer source,
               BlockedBuffer dest, const TileContext &context)
      : whole(assignment), ivs(assignment.domain.ivs),
        source(std::move(source)), dest(std::move(dest)), context(context),
        model(context.model),
        extents(llvm::map_to_vector(ivs, [](const InductionVar &iv) {
          return iv.extent.getConstantTerm();
        })) {}

  std::optional<LoopNest> plan(Value tensor, const RangeCheck &loadsMiss) {
    if (!readsShortRuns())
      return std::nullopt;
    chooseShape(model.cacheBlockBytes, model.destRunWeight);
    if (!hasAlignedRuns(dest))
      chooseShape(model.unalignedCacheBlockBytes, model.unalignedDestRunWeight);
    int64_t blockCount = 1;
    for (auto [extent, size] : llvm::zip_equal(extents, shape))
      blockCount *= llvm::divideCeilSigned(extent, size);
    InductionVar block = context.factory.create(blockCount);
    Assignment inner = whole;
    for (auto [position, origin] :
         llvm::enumerate(getOrigins(block.getValue()))) {
      InductionVar inside = context.factory.create(shape[position]);
      inner.domain.replace(position, inside, origin + inside.getValue(),
                           inner.getExprs());
    }
    inner.simplify(context.factory);
    if (!areStatic(inner.domain.ivs))
      return std::nullopt;
    auto limits =
        llvm::map_to_vector(inner.domain.ivs, [](const InductionVar &iv) {
          return iv.extent.getConstantTerm();
        });
    // A transposing tile of more than a line would spill.
    if (source.order.front() != dest.order.front())
      limits.back() =
          std::min(limits.back(), model.cacheLineBytes / dest.laneBytes);
    TiledAssignment body = chooseTile(inner, limits, context);

    LoopNest nest{{block}};
    llvm::copy_if(body.assignment.domain.ivs, std::back_inserter(nest.loops),
                  [](const InductionVar &iv) { return iv.extent != 1; });
    Expr next = min(block.getValue() + 1, blockCount - 1);
    ArrayRef<InductionVar> loops = ArrayRef(nest.loops).drop_front();
    InductionVar tile = context.factory.create(countIterations(loops));
    body.prefetches.push_back(
        {tensor, loadsMiss, std::nullopt, getSourceLines(next, tile)});
    if (!hasAlignedRuns(dest))
      body.prefetches.push_back(
          {{}, loadsMiss, std::nullopt, getPartialDestLines(next, tile)});
    Expr tileIndex = getRowMajorIndex(loops);
    for (Prefetches &prefetches : body.prefetches)
      for (Expr &address : prefetches.addresses)
        address = address.replaceInductionVar(tile.id, tileIndex);
    nest.body = std::move(body);
    return nest;
  }

private:
  /// Whether consecutive results come from short runs, which a block could make
  /// longer.
  bool readsShortRuns() const {
    SmallVector<int64_t> box(ivs.size(), 1);
    int64_t count = model.minUnblockedBytes / getLaneBytes(whole.scalarExpr);
    for (size_t position : dest.order) {
      box[position] = std::clamp<int64_t>(count, 1, extents[position]);
      count /= box[position];
    }
    BlockedBuffer::Run run = source.getRun(box, extents);
    return run.limit && run.loopCount != 0 &&
           dest.getRun(box, extents).loopCount != 0 &&
           run.length * source.laneBytes < model.minUnblockedRunBytes;
  }

  /// Doubles the shorter run until a block reads about `maxBytes`.
  void chooseShape(int64_t maxBytes, int64_t destRunWeight) {
    shape.assign(ivs.size(), 1);
    while (2 * computeProduct(shape) * source.laneBytes <= maxBytes) {
      BlockedBuffer::Run read = source.getRun(shape, extents),
                         written = dest.getRun(shape, extents);
      bool growsSource =
          !written.limit ||
          (read.limit && read.length * source.laneBytes * destRunWeight <
                             written.length * dest.laneBytes);
      std::optional<size_t> limit = growsSource ? read.limit : written.limit;
      if (!limit)
        break;
      shape[*limit] = std::min(2 * shape[*limit], extents[*limit]);
    }
    for (size_t position : llvm::seq(ivs.size()))
      shape[position] = getEvenSize(position);
  }

  /// A size near the shape's with which the last block overlaps least. Where
  /// the extent allows it, a block has whole lines.
  int64_t getEvenSize(size_t position) const {
    int64_t extent = extents[position], best = shape[position], unit = 1;
    for (const BlockedBuffer *buffer : {&source, &dest}) {
      int64_t strideBytes = buffer->strides[position] * buffer->laneBytes;
      unit = std::max(unit, model.cacheLineBytes /
                                std::gcd(model.cacheLineBytes, strideBytes));
    }
    unit = std::gcd(unit, best);
    auto getCost = [&](int64_t size) {
      return std::pair(llvm::alignTo(extent, size),
                       std::abs(size - shape[position]));
    };
    for (int64_t size =
             llvm::alignTo(llvm::divideCeilSigned(2 * best, 3), unit);
         size <= std::min(extent, 3 * shape[position] / 2); size += unit)
      if (getCost(size) < getCost(best))
        best = size;
    return 2 * extent <= 3 * shape[position] ? extent : best;
  }

  /// Blocks follow the source. The last of a loop overlaps the one before.
  SmallVector<Expr> getOrigins(Expr block) const {
    SmallVector<Expr> origins(ivs.size());
    for (size_t position : source.order) {
      int64_t extent = extents[position], size = shape[position],
              count = llvm::divideCeilSigned(extent, size);
      origins[position] = min(mod(block, count) * size, extent - size);
      block = floorDiv(block, count);
    }
    return origins;
  }

  /// The address of run `index` of `block`.
  Expr getRunStart(const BlockedBuffer &buffer, const Expr &block,
                   Expr index) const {
    Expr address = buffer.address;
    for (auto [iv, origin] : llvm::zip_equal(ivs, getOrigins(block)))
      address = address.replaceInductionVar(iv.id, origin);
    for (size_t position :
         ArrayRef(buffer.order)
             .drop_front(buffer.getRun(shape, extents).loopCount)) {
      address =
          address + mod(index, shape[position]) * buffer.strides[position];
      index = floorDiv(index, shape[position]);
    }
    return address;
  }

  /// Whether each run starts on a line, if the buffer does.
  bool hasAlignedRuns(const BlockedBuffer &buffer) const {
    Expr any = context.factory.create(computeProduct(extents)).getValue();
    return isMultiple(getRunStart(buffer, any, any),
                      model.cacheLineBytes / buffer.laneBytes);
  }

  /// The share of `tile` in the lines that `block` reads: a few groups of
  /// consecutive ones, so that the last tile takes the last.
  std::vector<Expr> getSourceLines(const Expr &block,
                                   const InductionVar &tile) const {
    int64_t length = source.getRun(shape, extents).length,
            line = model.cacheLineBytes / source.laneBytes;
    int64_t lineCount = llvm::divideCeilSigned(
        length + (hasAlignedRuns(source) ? 0 : line - 1), line);
    int64_t runCount = computeProduct(shape) / length;
    auto countGroups = [&](int64_t size) {
      return llvm::divideCeilSigned(runCount *
                                        llvm::divideCeilSigned(lineCount, size),
                                    tile.extent.getConstantTerm());
    };
    int64_t groupSize = lineCount;
    for (int64_t size = lineCount;
         size >= 1 &&
         countGroups(size) <= CompileBudget::kMaxPrefetchGroupCount;
         --size)
      if (size * countGroups(size) < groupSize * countGroups(groupSize))
        groupSize = size;

    int64_t groupsPerRun = llvm::divideCeilSigned(lineCount, groupSize);
    std::vector<Expr> addresses;
    for (int64_t group : llvm::seq(countGroups(groupSize))) {
      Expr index = min(tile.getValue() * countGroups(groupSize) + group,
                       runCount * groupsPerRun - 1);
      Expr first =
          getRunStart(source, block, floorDiv(index, groupsPerRun)) +
          min(mod(index, groupsPerRun) * groupSize, lineCount - groupSize) *
              line;
      for (int64_t offset : llvm::seq(groupSize))
        addresses.push_back(first + offset * line);
    }
    return addresses;
  }

  /// The share of `tile` in the lines that `block` writes a part of. Their
  /// stores wait for them to be read.
  std::vector<Expr> getPartialDestLines(const Expr &block,
                                        const InductionVar &tile) const {
    int64_t length = dest.getRun(shape, extents).length,
            runCount = computeProduct(shape) / length;
    int64_t tileCount = tile.extent.getConstantTerm();
    std::vector<Expr> addresses;
    for (int64_t run : llvm::seq(llvm::divideCeilSigned(runCount, tileCount))) {
      Expr start =
          getRunStart(dest, block,
                      min(floorDiv(tile.getValue() * runCount, tileCount) + run,
                          runCount - 1));
      addresses.insert(addresses.end(), {start, start + length - 1});
    }
    return addresses;
  }

  const Assignment &whole;
  ArrayRef<InductionVar> ivs;
  BlockedBuffer source, dest;
  const TileContext &context;
  const CpuModel &model;
  /// Of a block, and of the whole.
  SmallVector<int64_t> shape, extents;
};
} // namespace

/// Blocks are not peeled, so they would test such range checks every few lanes.
static bool hasFrequentChecks(const Assignment &assignment,
                              const CpuModel &model) {
  SmallVector<RangeCheck> rangeChecks(assignment.domain.rangeChecks);
  assignment.scalarExpr.walk([&](const ScalarExpr &node) {
    llvm::append_range(rangeChecks, node.rangeChecks);
  });
  Strides strides(assignment);
  int64_t minStep = model.peelStrideVectors * model.vectorBytes /
                    getLaneBytes(assignment.scalarExpr);
  return llvm::any_of(assignment.domain.ivs, [&](const InductionVar &iv) {
    return strides.isShort(iv, minStep) &&
           llvm::any_of(rangeChecks, [&](const RangeCheck &rangeCheck) {
             return dependsOnAny(rangeCheck, iv);
           });
  });
}

std::optional<LoopNest> reblock::blockForCache(const Assignment &assignment,
                                               const RangeCheck &loadsMiss,
                                               const TileContext &context) {
  const ScalarExpr &scalarExpr = assignment.scalarExpr, *load = nullptr;
  ArrayRef<InductionVar> ivs = assignment.domain.ivs;
  scalarExpr.walk([&](const ScalarExpr &node) {
    if (node.tensor)
      load = &node;
  });
  if (!load || assignment.isEmpty() || !areStatic(ivs) ||
      scalarExpr.count(ScalarExpr::Kind::Load) != 1 ||
      scalarExpr.count(ScalarExpr::Kind::Reduction) != 0 ||
      hasFrequentChecks(assignment, context.model))
    return std::nullopt;
  std::optional<BlockedBuffer> source = BlockedBuffer::get(
                                   load->coordinates.front(), load->type, ivs),
                               dest = BlockedBuffer::get(assignment.dest,
                                                         scalarExpr.type, ivs);
  if (!source || !dest)
    return std::nullopt;
  return CacheBlocker(assignment, *source, *dest, context)
      .plan(load->tensor, loadsMiss);
}
