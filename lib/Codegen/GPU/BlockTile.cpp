//===- BlockTile.cpp - A tile through shared memory -----------------------===//

#include "BlockTile.h"

#include "../Tile/Strides.h"
#include "SourceRuns.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "reblock/Dialect/ElementTypes.h"

#include <numeric>

using namespace mlir;
using namespace mlir::reblock;

using Shape = SmallVector<int64_t>;

static Expr replaceInductionVars(const Expr &expr, ArrayRef<InductionVar> ivs,
                                 ArrayRef<Expr> values) {
  return expr.replace([&](const Atom &atom) -> std::optional<Expr> {
    for (auto [iv, value] : llvm::zip_equal(ivs, values))
      if (atom.isInductionVar(iv.id))
        return value;
    return std::nullopt;
  });
}

/// The instructions of a thread tile away from borders.
static int64_t estimateThreadCost(const Tile &tile, bool isAligned) {
  int64_t cost = GpuModel::kThreadTileCost;
  auto countPieces = [](const Expr &address, int64_t width) {
    return width / getAlignedLaneCount(address, width);
  };
  tile.walk([&](const TileNode &node, int64_t) {
    int64_t laneBytes = getElementBytes(node.scalarExpr.type);
    for (const ShufflePlan::Instruction &instruction :
         node.shufflePlan.instructions) {
      int64_t width = instruction.width;
      // A shuffle of whole registers only renames them.
      if (instruction.kind == ShufflePlan::Instruction::Kind::Shuffle &&
          laneBytes < 4)
        cost += llvm::divideCeilSigned(width * laneBytes, 4);
      if (instruction.kind != ShufflePlan::Instruction::Kind::Load)
        continue;
      const auto &[group, offset] = instruction.start;
      int64_t pieceCount =
          isAligned ? countPieces(node.accessGroups[group].base + offset, width)
                    : width;
      cost += width * laneBytes == GpuModel::kAccessBytes && pieceCount > 2
                  ? GpuModel::kRealignedLoadCost
                  : 2 * pieceCount;
    }
  });
  for (auto [start, width] : llvm::zip_equal(tile.stores, tile.root.widths))
    cost += 2 * countPieces(tile.accessGroups[start.group].base + start.offset,
                            width);
  return cost;
}

namespace {
class BlockPlanner {
public:
  BlockPlanner(const Assignment &assignment, bool isAligned,
               InductionVarFactory &factory)
      : whole(assignment), ivs(assignment.domain.ivs), strides(assignment),
        sourceRuns(assignment), isAligned(isAligned), factory(factory),
        laneBytes(getElementBytes(assignment.scalarExpr.type)),
        width(GpuModel::kAccessBytes / laneBytes) {}

  std::optional<BlockTile> plan() {
    std::optional<BlockTile> best;
    double leastCost = 0;
    for (const Shape &lanes : getThreadShapes()) {
      std::optional<BlockTile> tile = planTile(lanes, growTile(lanes));
      if (!tile)
        continue;
      int64_t blockCost =
          estimateThreadCost(tile->copyIn.variants.front().tile, isAligned) *
          countIterations(tile->copyIn.loops).getConstantTerm();
      double cost = static_cast<double>(blockCost) /
                    static_cast<double>(computeProduct(tile->shape));
      if (!best || cost < leastCost) {
        best = std::move(tile);
        leastCost = cost;
      }
    }
    return best;
  }

private:
  /// The innermost loops of a tile, from `begin` on, which write `length`
  /// consecutive lanes.
  struct Row {
    size_t begin;
    int64_t length;
  };

  /// Grows `shape` until it has whole runs of `length` along `getStride`, or
  /// fills a thread.
  void growLanes(Shape &shape, int64_t length,
                 function_ref<int64_t(const InductionVar &)> getStride) const {
    for (int64_t run = 1; run % length != 0;) {
      // Of a window's position and tap, the position has more iterations.
      const InductionVar *next = nullptr;
      for (const InductionVar &iv : ivs)
        if (getStride(iv) == run && iv.extent != 1 &&
            (!next || estimate(iv.extent) > estimate(next->extent)))
          next = &iv;
      if (!next)
        return;
      int64_t count = length / std::gcd(run, length);
      if (int64_t extent = next->extent.getConstant().value_or(kMaxInt);
          extent < 2 * count && extent != count)
        count = extent;
      Shape grown = shape;
      int64_t &size = grown[next - ivs.begin()];
      size = std::max(size, count);
      if (!fitsInThread(grown, whole.scalarExpr))
        return;
      shape = grown;
      run *= count;
    }
  }

  /// Vectors of the source, with lanes, words or vectors of the result.
  SmallVector<Shape> getThreadShapes() const {
    int64_t vectorWidth = getVectorWidth(whole.scalarExpr);
    SmallVector<Shape> shapes;
    for (int64_t sourceLength : {vectorWidth, int64_t{1}}) {
      for (int64_t destLength :
           {vectorWidth, std::max<int64_t>(vectorWidth / 4, 1), int64_t{1}}) {
        Shape shape(ivs.size(), 1);
        growLanes(shape, sourceLength, [&](const InductionVar &iv) {
          return strides.getLeastSource(iv).value_or(0);
        });
        growLanes(shape, destLength, [&](const InductionVar &iv) {
          return strides.getDest(iv).estimate;
        });
        if (!llvm::is_contained(shapes, shape))
          shapes.push_back(shape);
      }
    }
    return shapes;
  }

  /// The lanes of a row for each step of `rangeCheck`: 0 if it is the same for
  /// the whole row, and null if its lanes form no interval.
  std::optional<int64_t> getRowStep(const RangeCheck &rangeCheck,
                                    size_t rowBegin) const {
    int64_t step = 0;
    for (const InductionVar &iv : llvm::reverse(ivs.drop_front(rowBegin))) {
      std::optional<Expr> stride = rangeCheck.value.getStride(iv.id);
      if (!stride || rangeCheck.size.dependsOn(iv.id))
        return std::nullopt;
      int64_t destStride = strides.getDest(iv).estimate;
      if (step == 0 && *stride != 0)
        step = destStride;
      if (step != 0 && *stride * step != destStride)
        return std::nullopt;
    }
    return step;
  }

  bool continuesRow(const Row &row, ArrayRef<int64_t> shape) const {
    return row.begin != 0 &&
           (row.begin == ivs.size() ||
            ivs[row.begin].extent == shape[row.begin]) &&
           whole.dest.getStride(ivs[row.begin - 1].id) == row.length &&
           llvm::all_of(
               whole.domain.rangeChecks, [&](const RangeCheck &rangeCheck) {
                 return getRowStep(rangeCheck, row.begin - 1).has_value();
               });
  }

  Row getRow(ArrayRef<int64_t> shape) const {
    Row row{ivs.size(), 1};
    while (continuesRow(row, shape))
      row.length *= shape[--row.begin];
    return row;
  }

  /// Doubles the shorter of the tile's runs, and then its innermost partial
  /// loop.
  Shape growTile(Shape shape) const {
    auto canGrow = [&](size_t position) {
      return shape[position] < estimate(ivs[position].extent);
    };
    while (true) {
      Row row = getRow(shape);
      std::optional<SourceRuns::Run> run = sourceRuns.findShortest(shape);
      SourceRuns::Run destRun{row.length * laneBytes / GpuModel::kDestRunWeight,
                              row.begin};
      if (row.begin != ivs.size() && canGrow(row.begin) &&
          (!run || destRun.bytes <= run->bytes))
        run = destRun;
      for (size_t position : llvm::reverse(llvm::seq(ivs.size())))
        if (!run && canGrow(position))
          run = {kMaxInt, position};
      if (!run)
        return shape;
      // A dynamic loop may be short, so once its run is long enough, others
      // grow.
      if (!ivs[run->limit].extent.isConstant() &&
          run->bytes >= GpuModel::kMinSourceRunBytes)
        for (size_t position : llvm::reverse(llvm::seq<size_t>(1, ivs.size())))
          if (canGrow(position) && shape[position] < shape[run->limit])
            run->limit = position;

      int64_t bytes = computeProduct(shape) * laneBytes,
              &size = shape[run->limit];
      // A loop that would take two tiles takes one if that fits.
      int64_t extent = ivs[run->limit].extent.getConstant().value_or(kMaxInt);
      int64_t grown = extent < 4 * size && bytes / size * extent <=
                                               GpuModel::kMaxBlockTileBytes
                          ? extent
                          : std::min(2 * size, extent);
      if ((bytes >= GpuModel::kBlockTileBytes &&
           run->bytes >= GpuModel::kMinSourceRunBytes) ||
          bytes / size * grown > GpuModel::kMaxBlockTileBytes)
        return shape;
      size = grown;
    }
  }

  /// The address in shared memory of the element at `at` within the tile. Each
  /// thread's rows start an odd number of vectors apart, and so in other banks.
  Expr getSharedAddress(ArrayRef<Expr> at, ArrayRef<int64_t> lanes,
                        ArrayRef<int64_t> shape,
                        int64_t *laneCount = nullptr) const {
    size_t rowBegin = getRow(shape).begin;
    Expr address;
    int64_t stride = 1;
    for (size_t i : llvm::reverse(llvm::seq(ivs.size()))) {
      if (i + 1 == rowBegin)
        stride = llvm::alignTo(stride, width);
      int64_t group = shape[i] % lanes[i] == 0 ? lanes[i] : 1;
      int64_t padding =
          i < rowBegin && shape[i] > group && group * stride / width % 2 == 0
              ? width
              : 0;
      address = address + at[i] * stride + floorDiv(at[i], group) * padding;
      stride = shape[i] * stride + shape[i] / group * padding;
    }
    if (laneCount)
      *laneCount = stride;
    return address;
  }

  /// `whole` at `origins` plus `at`, with the tests for the last tiles.
  Assignment specialize(ArrayRef<Expr> origins, ArrayRef<Expr> at) const {
    Assignment assignment = whole;
    SmallVector<Expr> coordinates;
    for (auto [origin, offset] : llvm::zip_equal(origins, at))
      coordinates.push_back(origin + offset);
    for (Expr *expr : assignment.getAllExprs())
      *expr = replaceInductionVars(*expr, ivs, coordinates);
    assignment.domain.ivs.clear();
    for (auto [iv, coordinate] : llvm::zip_equal(ivs, coordinates))
      if (!provablyLess(coordinate, iv.extent))
        assignment.domain.rangeChecks.push_back({coordinate, iv.extent});
    assignment.scalarExpr.simplify();
    return assignment;
  }

  ThreadTile planCopyIn(ArrayRef<int64_t> laneShape, ArrayRef<int64_t> shape,
                        ArrayRef<Expr> origins) {
    SmallVector<std::pair<int64_t, InductionVar>> loops;
    SmallVector<InductionVar> lanes;
    SmallVector<Expr> at;
    for (auto [iv, laneCount, size] : llvm::zip_equal(ivs, laneShape, shape)) {
      InductionVar loop =
          factory.create(llvm::divideCeilSigned(size, laneCount));
      InductionVar lane = factory.create(laneCount);
      // The last thread tile overlaps the one before.
      at.push_back(min(loop.getValue() * laneCount, size - laneCount) +
                   lane.getValue());
      if (loop.extent != 1)
        loops.emplace_back(-strides.getLeastSource(iv).value_or(0), loop);
      if (laneCount != 1)
        lanes.push_back(lane);
    }
    llvm::stable_sort(loops, llvm::less_first());
    Assignment assignment = specialize(origins, at);
    assignment.dest = getSharedAddress(at, laneShape, shape);
    return {llvm::to_vector(llvm::make_second_range(loops)), assignment, lanes,
            /*isInBlock=*/true};
  }

  /// The rows of one tile. The valid part of each has `length` lanes, of which
  /// the first `head` come before an aligned address.
  struct Rows {
    SmallVector<InductionVar> loops;
    Predicate predicate;
    Expr dest, shared, length, head;
  };

  Rows getRows(ArrayRef<int64_t> lanes, ArrayRef<int64_t> shape,
               ArrayRef<Expr> origins, const Expr &misalignment) {
    Row row = getRow(shape);
    Rows rows;
    SmallVector<Expr> at(ivs.size());
    for (size_t i : llvm::seq(row.begin))
      if (shape[i] != 1)
        at[i] = rows.loops.emplace_back(factory.create(shape[i])).getValue();
    Assignment start = specialize(origins, at);
    int64_t topSize = shape[row.begin];
    Expr begin = 0,
         end = min(ivs[row.begin].extent - origins[row.begin], topSize) *
               (row.length / topSize);
    for (auto [index, rangeCheck] : llvm::enumerate(start.domain.rangeChecks)) {
      int64_t step =
          index < whole.domain.rangeChecks.size()
              ? *getRowStep(whole.domain.rangeChecks[index], row.begin)
              : 0;
      if (step == 0) {
        rows.predicate.push_back(rangeCheck);
        continue;
      }
      begin = max(begin, -rangeCheck.value * step);
      if (rangeCheck.size != kMaxInt)
        end = min(end, (rangeCheck.size - rangeCheck.value) * step);
    }
    rows.dest = start.dest + begin;
    rows.shared = getSharedAddress(at, lanes, shape) + begin;
    rows.length = end - begin;
    if (Expr address = rows.dest + misalignment; !isMultiple(address, width))
      rows.head = width - 1 - mod(address + width - 1, width);
    return rows;
  }

  /// Copies `count` lanes from `offset` in each row, if they are all valid.
  ThreadTile planCopyOut(const Rows &rows, ArrayRef<InductionVar> loops,
                         const Expr &offset, int64_t count) {
    InductionVar lane = factory.create(count);
    Assignment assignment{
        {{}, llvm::to_vector(rows.predicate)},
        rows.dest + offset + lane.getValue(),
        ScalarExpr::getScratchLoad(whole.scalarExpr.type,
                                   rows.shared + offset + lane.getValue())};
    if (!provablyLessEqual(offset + count, rows.length))
      assignment.domain.rangeChecks.push_back(
          {offset, rows.length - count + 1});
    return {loops, assignment, count == 1 ? ArrayRef<InductionVar>() : lane};
  }

  std::optional<ThreadTile> planCopyEnds(const Rows &rows) {
    bool isWholeVectors = isMultiple(rows.length, width);
    if (isWholeVectors && rows.head == 0)
      return std::nullopt;
    // The two ends have up to one vector's lanes each, or together.
    Expr roundCount = isWholeVectors ? 1 : 2;
    if (!isWholeVectors && !dependsOnAny({rows.length, 0}, rows.loops))
      roundCount = 1 + outside(mod(rows.length, width), 1);
    SmallVector<InductionVar> loops{
        factory.create(rows.head == 0 ? 1 : roundCount)};
    llvm::append_range(loops, rows.loops);
    loops.push_back(factory.create(width));
    Expr index = loops.front().getValue() * width + loops.back().getValue();
    Expr vectorLanes = floorDiv(max(rows.length - rows.head, 0), width) * width;
    return planCopyOut(rows, loops,
                       index + outside(index, rows.head) * vectorLanes, 1);
  }

  std::optional<BlockTile> planTile(const Shape &lanes, const Shape &shape) {
    int64_t rowLength = getRow(shape).length;
    if (rowLength < width)
      return std::nullopt;
    SmallVector<InductionVar> blockLoops;
    SmallVector<Expr> origins;
    Expr occupied = GpuModel::kMinOccupancyDivisor;
    for (auto [iv, size] : llvm::zip_equal(ivs, shape)) {
      InductionVar loop = factory.create(floorDiv(iv.extent + size - 1, size));
      origins.push_back(loop.getValue() * size);
      if (loop.extent != 1)
        blockLoops.push_back(loop);
      occupied = occupied * (size == 1 ? 1 : min(iv.extent, size));
    }
    Predicate predicate;
    if (!provablyLessEqual(computeProduct(shape), occupied))
      predicate.push_back({occupied - computeProduct(shape), kMaxInt});

    InductionVar misalignment = factory.create(isAligned ? 1 : width);
    Rows rows = getRows(lanes, shape, origins, misalignment.getValue());
    SmallVector<InductionVar> loops = rows.loops;
    loops.push_back(factory.create(rowLength / width));
    // A load that is shifted into place reads one vector more.
    int64_t laneCount = 0;
    getSharedAddress(SmallVector<Expr>(ivs.size()), lanes, shape, &laneCount);
    return BlockTile{
        blockLoops,
        shape,
        (static_cast<int64_t>(llvm::alignTo(laneCount, width)) + width) *
            laneBytes,
        misalignment,
        planCopyIn(lanes, shape, origins),
        planCopyOut(rows, loops, rows.head + loops.back().getValue() * width,
                    width),
        planCopyEnds(rows),
        predicate};
  }

  const Assignment &whole;
  ArrayRef<InductionVar> ivs;
  Strides strides;
  SourceRuns sourceRuns;
  bool isAligned;
  InductionVarFactory &factory;
  /// Of the result.
  const int64_t laneBytes, width;
};
} // namespace

std::optional<BlockTile> reblock::planBlockTile(const Assignment &assignment,
                                                bool isAligned,
                                                InductionVarFactory &factory) {
  if (assignment.scalarExpr.count(ScalarExpr::Kind::Reduction) != 0)
    return std::nullopt;
  return BlockPlanner(assignment, isAligned, factory).plan();
}
