//===- TileSearch.cpp - Chooses the loops that become lanes ---------------===//

#include "TileSearch.h"

#include "../../MachineModel/CompileBudget.h"
#include "../../Tile/Strides.h"
#include "HalfShuffles.h"
#include "TileCost.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "reblock/Dialect/ElementTypes.h"

#include <numeric>
#include <set>

using namespace mlir;
using namespace mlir::reblock;

using Shape = SmallVector<int64_t>;

namespace {
/// Proposes the shapes that are worth planning, for vectors of `width` lanes.
/// Some store a multiple of `storeUnit` elements.
class ShapeProposer {
public:
  ShapeProposer(const Assignment &assignment, ArrayRef<int64_t> limits,
                int64_t width, int64_t storeUnit)
      : ivs(assignment.domain.ivs), limits(limits), width(width),
        storeUnit(storeUnit) {
    Strides strides(assignment);
    for (const InductionVar &iv : ivs) {
      dest.push_back(strides.getDest(iv));
      sources.push_back(strides.getSources(iv));
    }
  }

  /// Takes whole induction variables from the inside of the destination, and
  /// then a part of one more.
  std::set<Shape> propose() {
    Shape cell(ivs.size(), 1);
    int64_t run = 1;
    for (size_t i : llvm::reverse(llvm::seq(ivs.size()))) {
      if (!dest[i].isStatic || dest[i].estimate != run)
        break;

      for (int64_t count : {getCountForMultiple(width, run),
                            getCountForMultiple(storeUnit, run),
                            CompileBudget::kRangeVectorCount * width / run,
                            getCountFor(width, run)}) {
        cell[i] = std::clamp<int64_t>(count, 1, limits[i]);
        if (cell[i] != limits[i] || ivs[i].extent != limits[i])
          addWithSources(cell);
      }
      cell[i] = 1;
      if (ivs[i].extent != limits[i] ||
          limits[i] > CompileBudget::kMaxTileVectorCount * width / run)
        break;
      cell[i] = limits[i];
      run *= limits[i];
      if (2 * run >= width &&
          run <= CompileBudget::kMaxWholeLoopVectorCount * width)
        addWithSources(cell);
    }
    if (shapes.empty() || 2 * run < width)
      addWithSources(cell);
    return shapes;
  }

private:
  /// The power of two that takes steps of `stride` over `length` elements.
  static int64_t getCountFor(int64_t length, int64_t stride) {
    return static_cast<int64_t>(
        llvm::PowerOf2Ceil(llvm::divideCeil(length, stride)));
  }

  /// The steps of `stride` that make a multiple of `unit`, if a tile holds
  /// them.
  int64_t getCountForMultiple(int64_t unit, int64_t stride) const {
    int64_t count = unit / std::gcd(stride, unit);
    while (stride * count > CompileBudget::kMaxTileVectorCount * width)
      count /= 2;
    return count;
  }

  void addWithSources(const Shape &shape) {
    shapes.insert(shape);
    for (int64_t length :
         {width, width / 2, width / CompileBudget::kNarrowingFactor}) {
      Shape grown = shape;
      for (size_t load : llvm::seq(sources.empty() ? 0 : sources[0].size()))
        growAlongSource(grown, load, length);
      if (computeProduct(grown) <= CompileBudget::kMaxTileVectorCount * width)
        shapes.insert(grown);
    }
  }

  /// Adds the induction variables that use the rest of what `load` reads in
  /// `length`.
  void growAlongSource(Shape &shape, size_t load, int64_t length) const {
    for (size_t i : llvm::seq(ivs.size())) {
      auto [stride, isStatic] = sources[i][load];
      if (!isStatic || stride == 0 || stride >= length)
        continue;
      // An induction variable that the tile has in part is long enough for the
      // destination, and one that only overlaps others adds no new elements.
      int64_t count = getCountFor(length, stride);
      if (ivs[i].extent == limits[i] && limits[i] < 2 * count)
        count = limits[i];
      shape[i] = std::max(shape[i], std::min(count, limits[i]));
    }
  }

  ArrayRef<InductionVar> ivs;
  ArrayRef<int64_t> limits;
  int64_t width, storeUnit;
  SmallVector<Stride> dest;
  SmallVector<SmallVector<Stride>> sources;
  std::set<Shape> shapes;
};
} // namespace

static TiledAssignment planTile(const Assignment &assignment,
                                const Shape &shape, unsigned width,
                                InductionVarFactory &factory) {
  Assignment tiled = assignment;
  SmallVector<InductionVar> lanes;
  for (auto [position, count] : llvm::enumerate(shape)) {
    if (count == 1)
      continue;
    Expr extent = assignment.domain.ivs[position].extent;
    InductionVar tile = factory.create(ceilDiv(extent, count));
    Expr origin = tile.getValue() * count;
    if (mod(extent, count) != 0)
      origin = min(origin, extent - count);
    lanes.push_back(factory.create(count));
    tiled.domain.replace(position, tile, origin + lanes.back().getValue(),
                         tiled.getExprs());
  }
  Tile tile(tiled, lanes, width, CompileBudget::kMaxAddendCount);
  return {shape, std::move(tiled), std::move(tile)};
}

/// Replaces each plan of `node` and its operands that is cheaper in halves.
static void preferHalfShuffles(TileNode &node, const CpuModel &model) {
  for (TileNode &operand : node.operands)
    preferHalfShuffles(operand, model);
  ShufflePlan &plan = node.shufflePlan;
  int64_t laneBytes = getElementBytes(node.scalarExpr.type);
  if (plan.instructions.size() <= plan.results.size())
    return;
  std::optional<ShufflePlan> halves =
      planInHalves(plan.vectors, 2 * CpuModel::kNarrowVectorBytes / laneBytes);
  if (halves &&
      getCost(*halves, laneBytes, model) < getCost(plan, laneBytes, model))
    plan = std::move(*halves);
}

/// How many of a tile's elements are new, on average.
static double getUsefulElements(ArrayRef<InductionVar> ivs,
                                const Shape &shape) {

  double elements = 1;
  for (auto [iv, count] : llvm::zip_equal(ivs, shape)) {
    int64_t extent =
        iv.extent.getConstant().value_or(SizeEstimates::kRowLength);
    elements *= static_cast<double>(extent) /
                static_cast<double>(llvm::divideCeil(extent, count));
  }
  return elements;
}

TiledAssignment reblock::chooseTile(const Assignment &assignment,
                                    ArrayRef<int64_t> limits,
                                    const TileContext &context) {
  const CpuModel &model = context.model;
  int64_t laneBytes = getLaneBytes(assignment.scalarExpr);
  SmallVector<int64_t> vectorSizes{model.vectorBytes};
  if (model.getShuffleCost(model.vectorBytes, laneBytes) >
      model.narrowVectorCostRatio *
          model.getShuffleCost(CpuModel::kNarrowVectorBytes, laneBytes))
    vectorSizes.push_back(CpuModel::kNarrowVectorBytes);

  std::optional<TiledAssignment> best;
  double bestCost = 0;
  for (int64_t vectorBytes : vectorSizes) {
    unsigned width = vectorBytes / laneBytes;
    int64_t storeUnit =
        context.isLarge
            ? model.cacheLineBytes / getElementBytes(assignment.scalarExpr.type)
            : width;
    for (const Shape &shape :
         ShapeProposer(assignment, limits, width, storeUnit).propose()) {
      TiledAssignment choice =
          planTile(assignment, shape, width, context.factory);
      if (model.hasSplitVectors)
        preferHalfShuffles(choice.tile.root, model);
      double cost = getCost(choice.tile, context) /
                    getUsefulElements(assignment.domain.ivs, shape);
      if (!best || cost < bestCost) {
        best = std::move(choice);
        bestCost = cost;
      }
    }
  }
  assert(best && "there is always a shape to propose");
  return std::move(*best);
}
