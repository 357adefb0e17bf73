//===- PromoteShortRows.cpp - Joins dynamic rows that are short -----------===//

#include "PromoteShortRows.h"

#include "../../Tile/Strides.h"
#include "reblock/Dialect/ElementTypes.h"

using namespace mlir;
using namespace mlir::reblock;

static ScalarExpr &getOnlyLoad(ScalarExpr &scalarExpr) {
  ScalarExpr *load = nullptr;
  scalarExpr.walk([&](ScalarExpr &node) {
    if (node.kind == ScalarExpr::Kind::Load)
      load = &node;
  });
  return *load;
}

namespace {
/// Sorts the induction variables by their part in one row's move.
class RowJoiner {
public:
  RowJoiner(const Assignment &assignment, const InductionVar &column,
            const CpuModel &model, InductionVarFactory &factory)
      : model(model), whole(assignment), strides(assignment), column(column),
        factory(factory), load(getOnlyLoad(whole.scalarExpr)),
        isDestPlanar(strides.getDest(column).estimate <
                     strides.getSources(column).front().estimate),
        planar(isDestPlanar ? whole.dest : load.coordinates.front()),
        laneBytes(getElementBytes(isDestPlanar ? whole.scalarExpr.type
                                               : load.type)) {}

  std::optional<ShortRows> join(const RangeCheck &isSmall) {
    std::optional<Expr> slice = planar.getStride(column.id);
    Stride step = getInterleavedStride(column);
    if (!slice || !slice->isConstant() || !step.isStatic ||
        !provablyInside(*slice - 1, step.estimate - 1) || !isPlanarSideWhole())
      return std::nullopt;
    others = whole.domain.ivs;
    take([&](const InductionVar &iv) { return iv.id == column.id; });
    cell = take([&](const InductionVar &iv) {
      return hasStrideBelow(iv, step.estimate);
    });
    takeRows(*slice * column.extent);
    if (rows.empty() || cell.empty() ||
        !provablyLessEqual(countIterations(cell), model.getScratchBytes()))
      return std::nullopt;

    int64_t pieceBytes = slice->getConstantTerm() * laneBytes;
    int64_t cellBytes = countIterations(cell).getConstantTerm() * laneBytes;
    // If each image has planes of its own, they are near and may be tiny.
    int64_t rangeBytes =
        areStatic(others) ? model.minPackedRangeBytes : model.cacheLineBytes;
    takeBand(cellBytes * llvm::divideCeilSigned(rangeBytes, pieceBytes));
    int64_t columnBytes = countIterations(band).getConstantTerm() * cellBytes;
    // While a chunk is small, the processor reads one as it writes another.
    int64_t capacity =
        std::min(std::max(model.packedRangeBytes / pieceBytes,
                          model.minPackedChunkBytes / columnBytes),
                 model.getScratchBytes() / columnBytes);
    int64_t maxLength =
        std::min((model.vectorBytes - 1) / pieceBytes, capacity);
    if (maxLength < model.minPackedRowLength)
      return std::nullopt;
    if (isDestPlanar)
      takeOutsideChunkIf(isSmall);
    return ShortRows{column.extent, maxLength, getPromotion(capacity)};
  }

private:
  Stride getInterleavedStride(const InductionVar &iv) const {
    return isDestPlanar ? strides.getSources(iv).front() : strides.getDest(iv);
  }

  bool hasStrideBelow(const InductionVar &iv, int64_t distance) const {
    return iv.extent.isConstant() &&
           getInterleavedStride(iv).estimate < distance;
  }

  /// Whether the planes have an element at every iteration of the loops.
  bool isPlanarSideWhole() const {
    if (isDestPlanar)
      return whole.domain.rangeChecks.empty();
    return whole.scalarExpr.count(ScalarExpr::Kind::Select) == 0 &&
           (whole.domain.rangeChecks.empty() ||
            provablyInside(planar, load.size));
  }

  /// Takes induction variables from `others`, in the order of the interleaved
  /// side.
  SmallVector<InductionVar>
  take(function_ref<bool(const InductionVar &)> isSelected) {
    SmallVector<InductionVar> taken;
    llvm::copy_if(others, std::back_inserter(taken), isSelected);
    llvm::erase_if(others, isSelected);
    llvm::sort(taken, [&](const InductionVar &lhs, const InductionVar &rhs) {
      return getInterleavedStride(lhs).estimate >
             getInterleavedStride(rhs).estimate;
    });
    return taken;
  }

  void takeRows(const Expr &stride) {
    auto *row = llvm::find_if(others, [&](const InductionVar &iv) {
      return planar.getStride(iv.id) == stride;
    });
    if (row == others.end())
      return;
    rows.insert(rows.begin(), *row);
    others.erase(row);
    takeRows(stride * rows.front().extent);
  }

  /// Takes the induction variables that go between two rows, if each value can
  /// have `leastBytes` of the buffer.
  void takeBand(int64_t leastBytes) {
    int64_t rowStride = getInterleavedStride(rows.back()).estimate;
    band = take(
        [&](const InductionVar &iv) { return hasStrideBelow(iv, rowStride); });
    while (!band.empty() &&
           !provablyLessEqual(countIterations(band),
                              model.getScratchBytes() / leastBytes)) {
      insideChunk.push_back(band.front());
      band.erase(band.begin());
    }
  }

  /// Gives each loop inside a chunk a second loop outside it. One of the two
  /// has a single step.
  void takeOutsideChunkIf(const RangeCheck &isOutside) {
    for (InductionVar &iv : insideChunk) {
      Expr steps = outside(isOutside.value, isOutside.size) * (iv.extent - 1);
      InductionVar inner = factory.create(steps + 1);
      others.push_back(factory.create(iv.extent - steps));
      Expr value = others.back().getValue() + inner.getValue();
      planar = planar.replaceInductionVar(iv.id, value);
      for (Expr *expr : whole.getAllExprs())
        *expr = expr->replaceInductionVar(iv.id, value);
      iv = inner;
    }
  }

  /// The buffer has `capacity` cells for each value of the band.
  Promotion getPromotion(int64_t capacity) {
    Chunks chunks(countIterations(rows), floorDiv(capacity, column.extent),
                  factory);
    Expr row = chunks.origin + chunks.inside.getValue();
    Expr address = getIndex(band) * capacity +
                   chunks.inside.getValue() * column.extent + column.getValue();
    address = address * countIterations(cell) + getIndex(cell);

    Expr joined = planar;
    for (const InductionVar &iv : rows)
      joined = joined.replaceInductionVar(
          iv.id, iv.id == rows.back().id ? row : Expr(0));
    Assignment planes{
        {}, joined, ScalarExpr::getScratchLoad(whole.scalarExpr.type, address)};
    if (isDestPlanar) {
      whole.dest = address;
    } else {
      planes.dest = address;
      planes.scalarExpr =
          std::exchange(load, ScalarExpr::getScratchLoad(load.type, address));
      planes.scalarExpr.coordinates = {joined};
    }
    for (const InductionVar &iv : llvm::reverse(rows)) {
      Expr value = iv.id == rows.front().id ? row : mod(row, iv.extent);
      for (Expr *expr : whole.getAllExprs())
        *expr = expr->replaceInductionVar(iv.id, value);
      row = floorDiv(row, iv.extent);
    }

    whole.domain.ivs = concat({chunks.inside, band, column, cell});
    planes.domain.ivs = concat({band, chunks.inside, column, cell});
    SmallVector<InductionVar> loops =
        concat({others, chunks.loop, insideChunk});
    if (!isDestPlanar)
      return {loops, planes, whole, model.getScratchBytes()};
    // Tiles follow the destination.
    Strides order(planes);
    llvm::sort(planes.domain.ivs, [&](const InductionVar &lhs,
                                      const InductionVar &rhs) {
      return order.getDest(lhs).estimate > order.getDest(rhs).estimate;
    });
    return {loops, whole, planes, model.getScratchBytes()};
  }

  static Expr getIndex(ArrayRef<InductionVar> ivs) {
    return linearize(getValues(ivs),
                     llvm::map_to_vector(ivs, [](const InductionVar &iv) {
                       return iv.extent;
                     }));
  }

  static SmallVector<InductionVar>
  concat(ArrayRef<ArrayRef<InductionVar>> lists) {
    SmallVector<InductionVar> all;
    for (ArrayRef<InductionVar> list : lists)
      llvm::append_range(all, list);
    return all;
  }

  const CpuModel &model;
  Assignment whole;
  const Strides strides;
  const InductionVar column;
  InductionVarFactory &factory;
  ScalarExpr &load;
  const bool isDestPlanar;
  /// The address on the side that has planes.
  Expr planar;
  const int64_t laneBytes;
  /// In a plane, `rows` continue the column. On the interleaved side, `cell`
  /// has the loops with a smaller stride than the column, such as the channels,
  /// and `band` those between the column and `rows`, such as a block's rows.
  SmallVector<InductionVar> rows, band, cell;
  /// The loops around both halves.
  SmallVector<InductionVar> others, insideChunk;
};
} // namespace

std::optional<ShortRows>
reblock::promoteShortRows(const Assignment &assignment, const CpuModel &model,
                          const RangeCheck &isSmall,
                          InductionVarFactory &factory) {
  if (assignment.scalarExpr.count(ScalarExpr::Kind::Load) != 1 ||
      assignment.scalarExpr.count(ScalarExpr::Kind::Reduction) != 0)
    return std::nullopt;
  for (const InductionVar &column : assignment.domain.ivs)
    if (!column.extent.isConstant())
      if (auto rows =
              RowJoiner(assignment, column, model, factory).join(isSmall))
        return rows;
  return std::nullopt;
}
