//===- Prefetch.cpp - Asks early for what later tiles need ----------------===//

#include "Prefetch.h"

#include "../../Tile/Strides.h"
#include "reblock/Dialect/ElementTypes.h"

#include <set>

using namespace mlir;
using namespace mlir::reblock;

/// How far `address` moves with each step of `loop`, if that is fixed apart
/// from the borders and the last tile.
static std::optional<Expr> getStep(const Expr &address,
                                   const InductionVar &loop) {
  return address
      .replace([&](const Atom &atom) -> std::optional<Expr> {
        if (atom.kind == AtomKind::Min && atom.rhs.dependsOn(loop.id))
          return atom.rhs;
        if ((atom.kind == AtomKind::Min || atom.isBoundary()) &&
            atom.lhs.dependsOn(loop.id))
          return atom.lhs;
        return std::nullopt;
      })
      .getStride(loop.id);
}

namespace {
/// A number of iterations of one loop.
struct PrefetchDistance {
  Expr apply(const Expr &address) const {
    std::optional<Expr> step = getStep(address, loop);
    Expr later = loop.getValue() + distance;
    if (!step)
      return address.replaceInductionVar(loop.id, later);
    if (std::abs(estimate(*step)) <= maxOvershoot / distance)
      return address + *step * distance;
    return address.replaceInductionVar(loop.id, min(later, loop.extent - 1));
  }

  InductionVar loop;
  int64_t distance;
  /// In elements past the end of the loop, and so perhaps of the buffer. Each
  /// prefetch of an unmapped page walks the page tables.
  int64_t maxOvershoot;
};
} // namespace

/// The distance over which tiles of `tileBytes` move about the prefetch
/// distance, on the side where `getStride` gives each loop's stride.
static std::optional<PrefetchDistance>
findPrefetchDistance(ArrayRef<InductionVar> loops, bool isBlocked,
                     int64_t tileBytes, int64_t laneBytes,
                     function_ref<int64_t(const InductionVar &)> getStride,
                     const CpuModel &model) {
  if (tileBytes < model.cacheLineBytes)
    return std::nullopt;
  int64_t line = model.cacheLineBytes / laneBytes;
  auto getDistance = [&](const InductionVar &loop, int64_t distance) {
    // A short stride comes back to the lines that are at hand.
    if (int64_t stride = getStride(loop); stride != 0)
      distance = std::max(distance, llvm::divideCeilSigned(line, stride));
    return PrefetchDistance{loop, distance,
                            model.maxPrefetchOvershootBytes / laneBytes};
  };
  // The first few iterations of the loop go without, so it must be long.
  auto isShort = [&](const PrefetchDistance &ahead) {
    return estimate(ahead.loop.extent) <
           model.minPrefetchLoopRatio * ahead.distance;
  };
  // In a block of rows, the next line of each row comes before later rows.
  if (isBlocked && getStride(loops.back()) >= line) {
    PrefetchDistance ahead = getDistance(loops.drop_back().back(), 1);
    if (getStride(ahead.loop) <= line && !isShort(ahead))
      return ahead;
  }
  for (const InductionVar &loop : llvm::reverse(loops)) {
    PrefetchDistance ahead = getDistance(
        loop, llvm::divideCeilSigned(model.prefetchDistanceBytes, tileBytes));
    if (!isShort(ahead))
      return ahead;
    tileBytes *= std::clamp<int64_t>(estimate(loop.extent), 1,
                                     model.maxPrefetchDistanceBytes + 1);
    if (tileBytes > model.maxPrefetchDistanceBytes)
      break;
  }
  return std::nullopt;
}

static std::vector<Expr> getPrefetchAddresses(const TileNode &node,
                                              const PrefetchDistance &ahead,
                                              const CpuModel &model) {
  std::vector<Expr> addresses;
  std::set<Element> starts;
  for (const ShufflePlan::Instruction &instruction :
       node.shufflePlan.instructions)
    if (instruction.kind == ShufflePlan::Instruction::Kind::Load)
      starts.insert(instruction.start);

  int64_t line = model.cacheLineBytes / getElementBytes(node.scalarExpr.type);
  std::optional<Element> latest;
  for (const Element &start : llvm::reverse(starts)) {
    const Expr &base = node.accessGroups[start.group].base;
    if (!base.dependsOn(ahead.loop.id))
      continue;
    bool isSameGroup = latest && latest->group == start.group;
    if (isSameGroup && latest->offset - start.offset < line)
      continue;
    // What the next iteration loads too has been asked for already.
    std::optional<Expr> step = getStep(base, ahead.loop);
    if (step && step->isConstant() &&
        starts.count({start.group, start.offset + step->getConstantTerm()}))
      continue;
    addresses.push_back(ahead.apply(base) + start.offset);
    latest = start;
  }
  return addresses;
}

static void prefetchLoads(TiledAssignment &body, ArrayRef<InductionVar> loops,
                          bool isBlocked, const RangeCheck &predicate,
                          const CpuModel &model) {
  Tile &tile = body.tile;
  int64_t bytes = 0;
  tile.walk([&](const TileNode &node, int64_t count) {
    for (const ShufflePlan::Instruction &instruction :
         node.shufflePlan.instructions) {
      if (instruction.kind == ShufflePlan::Instruction::Kind::Load)
        bytes +=
            count * instruction.width * getElementBytes(node.scalarExpr.type);
    }
  });
  Strides strides(body.assignment);
  std::optional<PrefetchDistance> ahead = findPrefetchDistance(
      loops, isBlocked, bytes, getLaneBytes(body.assignment.scalarExpr),
      [&](const InductionVar &loop) {
        return strides.getLeastSource(loop).value_or(0);
      },
      model);
  if (!ahead)
    return;
  unsigned nodeIndex = 0;
  tile.walk([&](const TileNode &node, int64_t) {
    if (node.scalarExpr.tensor)
      body.prefetches.push_back({node.scalarExpr.tensor, predicate, nodeIndex,
                                 getPrefetchAddresses(node, *ahead, model)});
    ++nodeIndex;
  });
}

/// An ordinary store waits for its line too.
static void prefetchStores(TiledAssignment &body, ArrayRef<InductionVar> loops,
                           const RangeCheck &predicate, const CpuModel &model) {
  Tile &tile = body.tile;
  int64_t laneBytes = getElementBytes(tile.root.scalarExpr.type), bytes = 0;
  for (const Tile::ContiguousRange &range : tile.ranges)
    bytes += range.length * laneBytes;
  Strides strides(body.assignment);
  std::optional<PrefetchDistance> ahead = findPrefetchDistance(
      loops, /*isBlocked=*/false, bytes, laneBytes,
      [&](const InductionVar &loop) { return strides.getDest(loop).estimate; },
      model);
  if (!ahead)
    return;
  Prefetches &lines = body.prefetches.emplace_back(Prefetches{{}, predicate});
  for (const Tile::ContiguousRange &range : tile.ranges) {
    const Element &start = tile.stores[range.firstStore];
    Expr address =
        ahead->apply(tile.accessGroups[start.group].base) + start.offset;
    for (int64_t offset = range.length - 1; offset >= 0;
         offset -= model.cacheLineBytes / laneBytes)
      lines.addresses.push_back(address + offset);
  }
}

/// The least constant step of a line or more that `loops` give `address`.
static int64_t getStepAlongRow(const Expr &address,
                               ArrayRef<InductionVar> loops, int64_t line) {
  int64_t least = kMaxInt;
  for (const InductionVar &loop : loops)
    if (std::optional<Expr> step = getStep(address, loop);
        step && step->isConstant() && step->getConstantTerm() >= line)
      least = std::min(least, step->getConstantTerm());
  return least;
}

/// A sum over windows reads a part of each patch in several rows. Memory is
/// quicker to give all of the next row, in order. Fails for other scalar
/// expressions.
static bool prefetchNextRow(TiledAssignment &body, ArrayRef<InductionVar> loops,
                            const RangeCheck &predicate,
                            const CpuModel &model) {

  const ScalarExpr *load = nullptr;
  SmallVector<InductionVar> taps;
  body.assignment.scalarExpr.walk([&](const ScalarExpr &node) {
    llvm::append_range(taps, node.reductions);
    if (node.tensor)
      load = &node;
  });
  if (taps.empty() || !load ||
      body.assignment.scalarExpr.count(ScalarExpr::Kind::Load) != 1)
    return false;
  Expr address = load->coordinates.front();
  int64_t laneBytes = getElementBytes(load->type);
  int64_t line = model.cacheLineBytes / laneBytes;
  int64_t length = getStepAlongRow(address, loops, line);
  if (length > model.maxPrefetchedRowLines * line)
    return false;
  // Later taps go back. The last induction variable with a large stride is the
  // one for rows.
  int64_t leastRow = std::max(length / 2, model.minPrefetchedRowLines * line);
  std::optional<Expr> back;
  for (const InductionVar &tap : taps)
    if (std::optional<Expr> stride = address.getStride(tap.id);
        stride && -estimate(*stride) >= leastRow)
      back = stride;
  if (!back)
    return false;
  int64_t rows = llvm::divideCeilSigned(model.prefetchDistanceBytes / laneBytes,
                                        -estimate(*back));

  for (const InductionVar &iv :
       llvm::concat<const InductionVar>(taps, body.tile.lanes))
    address = address.replaceInductionVar(iv.id, 0);
  Prefetches &lines =
      body.prefetches.emplace_back(Prefetches{load->tensor, predicate});
  for (int64_t offset = 0; offset < length; offset += line)
    lines.addresses.push_back(address - *back * rows + offset);
  return true;
}

static bool shufflesEachLoad(const Tile &tile) {
  return tile.count(ShufflePlan::Instruction::Kind::Shuffle) >=
         tile.count(ShufflePlan::Instruction::Kind::Load);
}

static void planInside(LoopNest &nest, SmallVector<InductionVar> loops,
                       const MemoryFootprint &footprint, const CpuModel &model,
                       bool writesResult, bool isCombined) {
  isCombined |= nest.stores.isCombined;
  llvm::append_range(loops, nest.getExecutedLoops());
  for (auto [index, part] : llvm::enumerate(nest.getParts()))
    planInside(part, loops, footprint, model,
               writesResult && !(nest.getIf<PromotedPair>() && index == 0),
               isCombined);
  if (!nest.getIf<TiledAssignment>())
    return;
  auto &body = std::get<TiledAssignment>(nest.body);
  if (body.prefetches.empty() && !provablyFails(footprint.loadsMiss)) {
    // A sum of wide loads has asked for all of a row by the time it is done.
    bool readsLittle = !writesResult || shufflesEachLoad(body.tile);
    if (!readsLittle ||
        !prefetchNextRow(body, loops, footprint.loadsMiss, model))
      prefetchLoads(body, loops, nest.blocking.has_value(), footprint.loadsMiss,
                    model);
  }
  if (writesResult && !isCombined && !provablyFails(footprint.storesMiss))
    prefetchStores(body, loops, footprint.storesMiss, model);
  llvm::erase_if(body.prefetches, [](const Prefetches &prefetches) {
    return prefetches.addresses.empty();
  });
}

void reblock::planPrefetches(LoopNest &nest, const MemoryFootprint &footprint,
                             const CpuModel &model) {
  planInside(nest, {}, footprint, model, /*writesResult=*/true,
             /*isCombined=*/false);
}
