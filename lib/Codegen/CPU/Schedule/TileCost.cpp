//===- TileCost.cpp - Estimates the time of a tile ------------------------===//

#include "TileCost.h"

#include "reblock/Dialect/ElementTypes.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/Instructions.h"

using namespace mlir;
using namespace mlir::reblock;

using Instruction = ShufflePlan::Instruction;

static double getLineShare(int64_t bytes, const CpuModel &model) {
  return static_cast<double>(bytes) / static_cast<double>(model.cacheLineBytes);
}

/// A wide access is likely to touch two cache lines.
static double getAccessCost(int64_t bytes, const CpuModel &model) {
  return 1 + getLineShare(bytes, model);
}

/// Whether each lane of `mask` comes from the same block of `blockWidth` lanes.
static bool staysInBlocks(ArrayRef<int> mask, int blockWidth) {
  return llvm::all_of(llvm::seq<int>(mask.size()), [&](int lane) {
    return mask[lane] < 0 ||
           mask[lane] % std::ssize(mask) / blockWidth == lane / blockWidth;
  });
}

/// Whether `mask` takes the same half of each such block from both operands in
/// turn.
static bool interleavesBlocks(ArrayRef<int> mask, int blockWidth) {
  return llvm::any_of(std::array{0, blockWidth / 2}, [&](int start) {
    return llvm::all_of(llvm::seq<int>(mask.size()), [&](int lane) {
      int inBlock = lane % blockWidth;
      return mask[lane] < 0 || mask[lane] == lane % 2 * std::ssize(mask) +
                                                 lane - inBlock + start +
                                                 inBlock / 2;
    });
  });
}

static double getShuffleCost(const Instruction &shuffle,
                             const ShufflePlan &plan, int64_t laneBytes,
                             const CpuModel &model) {
  unsigned lhsWidth = plan.instructions[shuffle.lhs].width;
  unsigned operandWidth =
      std::max(lhsWidth, plan.instructions[shuffle.rhs].width);
  // Joining two halves is mostly part of a load.
  if (shuffle.width >= 2 * lhsWidth &&
      llvm::ShuffleVectorInst::isIdentityMask(shuffle.mask, shuffle.width))
    return model.loadWeight;
  SmallVector<int> widest;
  llvm::getShuffleMaskWithWidestElts(shuffle.mask, widest);
  int64_t unitBytes = laneBytes * shuffle.width / std::ssize(widest);
  int64_t operandBytes = laneBytes * std::max(shuffle.width, operandWidth);
  auto blockWidth = static_cast<int>(CpuModel::kNarrowVectorBytes / unitBytes);
  if (shuffle.width == operandWidth && blockWidth > 1 &&
      staysInBlocks(widest, blockWidth)) {
    if (interleavesBlocks(widest, blockWidth))
      return 1;
    operandBytes = CpuModel::kNarrowVectorBytes;
  }
  return model.getShuffleCost(operandBytes, unitBytes);
}

double reblock::getCost(const ShufflePlan &plan, int64_t laneBytes,
                        const CpuModel &model) {
  double cost = 0;
  for (const Instruction &instruction : plan.instructions) {
    if (instruction.kind == Instruction::Kind::Load)
      cost += model.loadWeight *
              getAccessCost(instruction.width * laneBytes, model);
    if (instruction.kind == Instruction::Kind::Shuffle)
      cost += getShuffleCost(instruction, plan, laneBytes, model);
  }
  return cost;
}

/// A sum by dimension keeps partial sums for two of its loops at a time.
static int64_t countSpilledSums(const TileNode &node, const CpuModel &model) {
  if (node.scalarExpr.sumOrder != SumOrder::ByDimension)
    return 0;
  int64_t count = std::ssize(node.widths) * node.numAddends *
                  std::min<int64_t>(std::ssize(node.scalarExpr.reductions), 2);
  return std::max<int64_t>(count - model.getAccumulatorCount(), 0);
}

double reblock::getCost(const Tile &tile, const TileContext &context) {
  const CpuModel &model = context.model;
  auto getGroupCost = [&](const MemoryAccessGroup &group) {
    return model.addressCost +
           model.rangeCheckCost * static_cast<double>(group.predicate.size()) +
           model.addressOpCost *
               static_cast<double>(std::min<int64_t>(group.base.getComplexity(),
                                                     model.maxAddressOpCount));
  };
  double cost = model.loopCost;
  for (const MemoryAccessGroup &group : tile.accessGroups)
    cost += getGroupCost(group);
  // Write combining takes a call for each range. More ranges than L1 has ways
  // may evict one another.
  int64_t storedBytes = getElementBytes(tile.root.scalarExpr.type);
  if (context.isLarge || std::ssize(tile.ranges) > model.l1CacheWays)
    for (const Tile::ContiguousRange &range : tile.ranges)
      cost += model.rangeCost *
              std::min(1.0, getLineShare(range.length * storedBytes, model));
  bool writesWholeLines = tile.writesWholeLines(model.cacheLineBytes);
  double storeWeight = writesWholeLines ? model.wholeLineStoreWeight : 1;
  for (unsigned width : tile.root.widths)
    cost += storeWeight * getAccessCost(width * storedBytes, model);

  double size = cost;
  tile.walk([&](const TileNode &node, int64_t count) {
    int64_t laneBytes = getElementBytes(node.scalarExpr.type);
    double own = static_cast<double>(node.scalarExpr.rangeChecks.size());
    for (const MemoryAccessGroup &group : node.accessGroups)
      own += getGroupCost(group);
    own += getCost(node.shufflePlan, laneBytes, model);
    for (auto [index, blends] : llvm::enumerate(node.blends))
      if (!node.takesWholeFill(index))
        own += model.blendCost * static_cast<double>(blends.size());
    if (node.scalarExpr.kind == ScalarExpr::Kind::Compute ||
        node.scalarExpr.kind == ScalarExpr::Kind::Reduction)
      own +=
          model.arithmeticCost *
          static_cast<double>(node.widths.size() * node.numAddends *
                              std::max<size_t>(node.scalarExpr.ops.size(), 1));
    own += model.spilledSumCost *
           static_cast<double>(countSpilledSums(node, model));
    cost += own * static_cast<double>(count);
    // A sum's loop is emitted once, but has fewer registers to work with.
    size += count == 1 ? own : model.reductionSizeWeight * own;
  });
  // A long tile spills registers, takes long to compile, and with dynamic sizes
  // needs more versions below it. Waiting for memory hides some of that.
  cost *= 1 + size / (context.isLarge ? model.nonTemporalSpillCodeSize
                                      : model.spillCodeSize);
  if (!context.isLarge)
    return cost;
  int64_t lineCount = tile.countLoadedBlocks(model.cacheLineBytes);
  for (const Tile::ContiguousRange &range : tile.ranges) {
    int64_t bytes = range.length * storedBytes;
    lineCount += bytes < model.vectorBytes ? 1 : 0;
    if (!writesWholeLines)
      cost += model.partialLineCost * getLineShare(bytes, model);
  }
  return cost + model.touchedLineCost * static_cast<double>(lineCount);
}
