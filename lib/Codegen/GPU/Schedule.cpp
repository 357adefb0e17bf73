//===- Schedule.cpp - The launches of a GPU kernel ------------------------===//
//
// Where neighbouring threads can write neighbouring vectors and also read long
// runs, each stores what it loads. Any other kernel, and any misaligned buffer,
// takes a block tile. Small or oddly shaped results take one element for each
// thread.
//
//===----------------------------------------------------------------------===//

#include "Schedule.h"

#include "../Tile/Strides.h"
#include "SourceRuns.h"
#include "SplitReduction.h"
#include "reblock/Dialect/ElementTypes.h"

#include <numeric>

using namespace mlir;
using namespace mlir::reblock;

Expr DirectLaunch::countThreads() const {
  Expr count;
  for (const ThreadTile &part : parts)
    count = count + countIterations(part.loops);
  return count;
}

/// Whether no range check or address can leave 32 bits, as a predicate on the
/// sizes.
static RangeCheck get32BitRangeCheck(Assignment assignment) {
  constexpr int64_t kLimit = 1 << 30;
  Expr largest = countIterations(assignment.domain.ivs);
  auto include = [&](const Expr &expr) {
    std::optional<Expr> low = expr.getLowerBound(), high = expr.getUpperBound();
    largest = low && high ? max(largest, max(-*low, *high)) : kLimit;
  };
  for (const Expr *expr : assignment.getAllExprs()) {
    include(*expr);
    expr->walk([&](const Atom &atom) {
      if (!atom.isVariable() && atom.hasInductionVars)
        for (const Expr &operand : {atom.lhs, atom.rhs})
          include(operand);
    });
  }
  return {largest, kLimit};
}

namespace {
class Scheduler {
public:
  Scheduler(const Assignment &assignment, InductionVarFactory &factory)
      : whole(assignment), ivs(assignment.domain.ivs), factory(factory),
        width(getVectorWidth(assignment.scalarExpr)) {}

  std::vector<LaunchVersion> schedule() {
    if (whole.isEmpty())
      return {};
    RangeCheck narrow = get32BitRangeCheck(whole);
    uses32BitIndices = !provablyFails(narrow);
    if (uses32BitIndices && !provablyInside(narrow.value, narrow.size))
      fits.push_back(narrow);
    if (addSplitVersion())
      return std::move(versions);

    addAlignedVersions();
    if (!addBlockVersion(/*isAligned=*/false)) {
      if (!coversAlignedBuffers && !isAnyInReductionExtent())
        add({}, /*isAligned=*/true, planRanges());
      add({}, /*isAligned=*/false, planElements(whole));
    }
    if (!fits.empty())
      versions.push_back({{},
                          /*isAligned=*/false,
                          /*uses32BitIndices=*/false,
                          {planElements(whole)}});
    return std::move(versions);
  }

private:
  /// Returns whether the version needs nothing more of the sizes than its
  /// indices do.
  bool add(Predicate predicate, bool isAligned,
           std::variant<DirectLaunch, BlockTile> launch) {
    bool isUnconditional = predicate.empty();
    coversAlignedBuffers |= isUnconditional;
    llvm::append_range(predicate, fits);
    versions.push_back(
        {predicate, isAligned, uses32BitIndices, {std::move(launch)}});
    return isUnconditional;
  }

  /// Returns whether that version always runs.
  bool addSplitVersion() {
    std::optional<SplitReduction> split = splitReduction(whole, factory);
    if (!split)
      return false;
    LaunchVersion version{split->predicate,
                          /*isAligned=*/false,
                          uses32BitIndices,
                          {},
                          split->laneCount * getElementBytes(split->laneType)};
    llvm::append_range(version.predicate, fits);
    for (const Assignment &stage : split->stages) {
      DirectLaunch launch = planElements(stage);
      launch.writesTemporary = &stage != &split->stages.back();
      version.launches.emplace_back(std::move(launch));
    }
    return versions.emplace_back(std::move(version)).predicate.empty();
  }

  /// Returns whether there is a block tile that serves all sizes.
  bool addBlockVersion(bool isAligned) {
    Expr bytes = countIterations(ivs) * getElementBytes(whole.scalarExpr.type);
    if (provablyLess(bytes, GpuModel::kMinPromotedBytes))
      return false;
    std::optional<BlockTile> tile = planBlockTile(whole, isAligned, factory);
    if (!tile ||
        (!uses32BitIndices && !provablyLessEqual(countIterations(tile->loops),
                                                 GpuModel::kMaxGridSize)))
      return false;
    Predicate predicate = tile->predicate;
    return add(predicate, isAligned, std::move(*tile));
  }

  void addAlignedVersions() {
    Predicate divides;
    std::optional<SmallVector<int64_t>> shape = findThreadTileShape(divides);
    if ((!shape || !isCoalesced(*shape)) && addBlockVersion(/*isAligned=*/true))
      return;
    if (shape)
      add(divides, /*isAligned=*/true, planThreadTiles(*shape));
  }

  bool isAnyInReductionExtent() const {
    return llvm::any_of(ivs, [&](const InductionVar &iv) {
      return whole.scalarExpr.isInReductionExtent(iv.id);
    });
  }

  /// `count` threads that each take `length` iterations in a row, from `begin`.
  ThreadTile planRange(Assignment assignment, const Expr &begin,
                       const Expr &count, int64_t length) {
    InductionVar thread = factory.create(count), lane = factory.create(length);
    flattenDomain(assignment,
                  begin + thread.getValue() * length + lane.getValue());
    return {thread, assignment, length == 1 ? ArrayRef<InductionVar>() : lane};
  }

  DirectLaunch planElements(const Assignment &assignment) {
    return {
        {planRange(assignment, 0, countIterations(assignment.domain.ivs), 1)}};
  }

  /// Whole vectors of the destination, whatever rows they cross, and the rest.
  DirectLaunch planRanges() {
    int64_t length = std::min(width, GpuModel::kMaxRangeLaneCount);
    Expr total = countIterations(ivs), count = floorDiv(total, length);
    DirectLaunch launch;
    if (count != 0)
      launch.parts.push_back(planRange(whole, 0, count, length));
    if (Expr rest = mod(total, length); rest != 0)
      launch.parts.push_back(planRange(whole, count * length, rest, 1));
    return launch;
  }

  /// The least box that is whole vectors of the destination, if there is one.
  /// It also takes each short loop that interleaves the source.
  std::optional<SmallVector<int64_t>>
  findThreadTileShape(Predicate &predicate) const {
    Strides strides(whole);
    SmallVector<int64_t> shape(ivs.size(), 1);
    int64_t run = 1;
    for (int64_t i = std::ssize(ivs) - 1; run % width != 0; --i) {
      if (i < 0 || !strides.getDest(ivs[i]).isStatic ||
          strides.getDest(ivs[i]).estimate != run ||
          whole.scalarExpr.isInReductionExtent(ivs[i].id))
        return std::nullopt;
      shape[i] = width / std::gcd(run, width);
      Expr rest = mod(ivs[i].extent, shape[i]);
      if (!rest.isConstant())
        predicate.push_back({rest, 1});
      else if (rest != 0)
        shape[i] = ivs[i].extent.getConstant().value_or(kMaxInt);
      if (!fitsInThread(shape, whole.scalarExpr))
        return std::nullopt;
      run *= shape[i];
    }

    int64_t sector = GpuModel::kSectorBytes / getLaneBytes(whole.scalarExpr);
    for (size_t i : llvm::reverse(llvm::seq(ivs.size()))) {
      if (shape[i] != 1 ||
          strides.getLeastSource(ivs[i]).value_or(sector) >= sector ||
          strides.getDest(ivs[i]).estimate <= run ||
          whole.scalarExpr.isInReductionExtent(ivs[i].id))
        continue;
      shape[i] = ivs[i].extent.getConstant().value_or(kMaxInt);
      if (!fitsInThread(shape, whole.scalarExpr))
        shape[i] = 1;
    }
    return shape;
  }

  /// Whether neighbouring threads write neighbouring vectors, and a block of
  /// them reads long runs.
  bool isCoalesced(SmallVector<int64_t> shape) const {
    int64_t run = 1;
    for (size_t i = ivs.size(); run < width; run *= shape[i])
      --i;
    int64_t threadCount = GpuModel::kBlockThreadCount;
    for (auto [iv, size] : llvm::reverse(llvm::zip_equal(ivs, shape))) {
      int64_t count =
          std::clamp<int64_t>(estimate(iv.extent) / size, 1, threadCount);
      size *= count;
      threadCount /= count;
    }
    std::optional<SourceRuns::Run> source =
        SourceRuns(whole).findShortest(shape);
    return run == width &&
           (!source || source->bytes >= GpuModel::kMinSourceRunBytes);
  }

  DirectLaunch planThreadTiles(ArrayRef<int64_t> shape) {
    Assignment assignment = whole;
    SmallVector<InductionVar> lanes;
    for (auto [position, count] : llvm::enumerate(shape)) {
      if (count == 1)
        continue;
      // Writing a dynamic extent as a multiple shows that its rows are aligned.
      Expr extent = ivs[position].extent;
      Expr tiles = floorDiv(extent, count);
      Assumptions facts;
      if (const Atom *atom = extent.getAtom())
        facts.assumeMultiple(*atom, count);
      for (Expr *expr : assignment.getAllExprs())
        *expr = facts.simplify(*expr);
      InductionVar tile = factory.create(tiles);
      lanes.push_back(factory.create(count));
      assignment.domain.replace(
          position, tile, tile.getValue() * count + lanes.back().getValue(),
          assignment.getExprs());
    }
    InductionVar thread =
        factory.create(countIterations(assignment.domain.ivs));
    flattenDomain(assignment, thread.getValue());
    return {{ThreadTile(thread, assignment, lanes)}};
  }

  const Assignment &whole;
  ArrayRef<InductionVar> ivs;
  InductionVarFactory &factory;
  const int64_t width;
  bool uses32BitIndices = true;
  /// Where the indices fit in 32 bits.
  Predicate fits;
  std::vector<LaunchVersion> versions;
  bool coversAlignedBuffers = false;
};
} // namespace

std::vector<LaunchVersion>
reblock::scheduleForGpu(const Assignment &assignment,
                        InductionVarFactory &factory) {
  return Scheduler(assignment, factory).schedule();
}
