//===- IndexMapTest.cpp - Solving a map against enumerating it ------------===//

#include "reblock/Algebra/IndexMap.h"

#include <gtest/gtest.h>

using namespace mlir;
using namespace mlir::reblock;

using Positions = std::vector<int64_t>;

/// The sorted source positions that a map of rank 1 adds up at `index`.
static Positions solve(const IndexMap &map, int64_t index) {
  InductionVarFactory factory;
  InductionVar iv = factory.create(map.dest[0].size);
  SourceIndexing indexing = map.computeSourceIndexing(iv.getValue(), factory);
  int64_t round = 0;
  auto valueOf = [&](const Atom &atom) {
    return atom.id == iv.id ? index : round;
  };
  Positions positions;
  for (int64_t count = indexing.reductions.empty()
                           ? 1
                           : indexing.reductions[0].extent.evaluate(valueOf);
       round < count; ++round)
    if (llvm::all_of(indexing.rangeChecks, [&](const RangeCheck &rangeCheck) {
          return outside(rangeCheck.value, rangeCheck.size).evaluate(valueOf) ==
                 0;
        }))
      positions.push_back(indexing.coordinates[0].evaluate(valueOf));
  llvm::sort(positions);
  return positions;
}

static int64_t fold(BoundaryMode boundary, int64_t index, int64_t size) {
  int64_t skip = boundary == BoundaryMode::Reflect;
  if (boundary == BoundaryMode::Clamp)
    return std::clamp<int64_t>(index, 0, size - 1);
  if (boundary == BoundaryMode::Wrap)
    return (index + 100 * size) % size;
  if (index < 0)
    return skip - 1 - index;
  return index < size ? index : 2 * size - 1 - skip - index;
}

TEST(IndexMap, PaddingAndItsAdjoint) {
  for (BoundaryMode boundary : {BoundaryMode::Reflect, BoundaryMode::Symmetric,
                                BoundaryMode::Clamp, BoundaryMode::Wrap}) {
    for (int64_t size : llvm::seq(1, 7)) {
      int64_t limit = boundary >= BoundaryMode::Clamp
                          ? 9
                          : size + (boundary == BoundaryMode::Symmetric);
      for (int64_t amounts : llvm::seq(limit * limit)) {
        int64_t low = amounts / limit, high = amounts % limit;
        IndexMap map = IndexMap::getPadding({size}, {low}, {high}, boundary);
        std::vector<Positions> sums(size);
        for (int64_t padded : llvm::seq(low + size + high)) {
          int64_t index = fold(boundary, padded - low, size);
          EXPECT_EQ(solve(map, padded), Positions{index});
          sums[index].push_back(padded);
        }
        for (int64_t index : llvm::seq(size))
          EXPECT_EQ(solve(map.getAdjoint(), index), sums[index]);
      }
    }
  }
}

TEST(IndexMap, AdjointOfWindows) {
  constexpr int64_t kSize = 23, kCount = 4, kLow = 2;
  for (int64_t choice : llvm::seq(6 * 6 * 5)) {
    int64_t stride = choice % 6 + 1, dilation = choice / 6 % 6 + 1,
            taps = choice / 36 + 1;
    IndexMap map{{kCount, taps}, {}, {}};
    map.source.push_back(map.getRadixAxis({0, 1}));
    map.dest.push_back({kSize,
                        {{0, stride}, {1, dilation}},
                        -kLow,
                        BoundaryMode::Constant,
                        true});
    for (int64_t index : llvm::seq(kSize)) {
      Positions expected;
      for (int64_t position : llvm::seq(kCount * taps))
        if (position / taps * stride + position % taps * dilation - kLow ==
            index)
          expected.push_back(position);
      EXPECT_EQ(solve(map, index), expected);
    }
  }
}

/// Checks the slice of each tile of a map of rank 1. It is computed once, for
/// a run-time offset and size.
static void expectBoundingSlices(const IndexMap &map, bool isTight) {
  TensorSlice slice =
      map.computeBoundingSlice({{Expr::symbol(0, 0)}, {Expr::symbol(1, 0)}});
  int64_t destSize = map.dest[0].size.getConstantTerm();
  for (int64_t offset : llvm::seq(destSize)) {
    Positions reads;
    for (int64_t size : llvm::seq_inclusive<int64_t>(1, destSize - offset)) {
      llvm::append_range(reads, solve(map, offset + size - 1));
      auto valueOf = [&](const Atom &atom) {
        return atom.id == 0 ? offset : size;
      };
      int64_t begin = slice.offsets[0].evaluate(valueOf);
      int64_t end = begin + slice.sizes[0].evaluate(valueOf);
      ASSERT_TRUE(0 <= begin && begin <= end &&
                  end <= map.source[0].size.getConstantTerm());
      if (reads.empty())
        continue;
      auto [least, greatest] = std::ranges::minmax(reads);
      ASSERT_TRUE(begin <= least && greatest < end);
      ASSERT_TRUE(!isTight || (begin == least && greatest + 1 == end));
    }
  }
}

TEST(IndexMap, BoundingSlicesOfPadding) {
  for (BoundaryMode boundary :
       {BoundaryMode::Constant, BoundaryMode::Reflect, BoundaryMode::Symmetric,
        BoundaryMode::Clamp, BoundaryMode::Wrap}) {
    for (int64_t amounts : llvm::seq(6 * 6)) {
      IndexMap map =
          IndexMap::getPadding({6}, {amounts / 6}, {amounts % 6}, boundary);
      expectBoundingSlices(map, /*isTight=*/true);
      expectBoundingSlices(map.getAdjoint(), /*isTight=*/false);
    }
  }
}

TEST(IndexMap, BoundingSlicesOfWindows) {
  for (int64_t choice : llvm::seq(4 * 3 * 4)) {
    int64_t stride = choice % 4 + 1, dilation = choice / 4 % 3 + 1,
            taps = choice / 12 + 1;
    IndexMap map{{5, taps}, {}, {}};
    map.source.push_back(
        {20, {{0, stride}, {1, dilation}}, -2, BoundaryMode::Constant, true});
    map.dest.push_back(map.getRadixAxis({0, 1}));
    expectBoundingSlices(map, /*isTight=*/false);
    expectBoundingSlices(map.getAdjoint(), /*isTight=*/false);
  }
}

TEST(IndexMap, LoopOnOneSide) {
  IndexMap tile;
  tile.addSharedAxis(3);
  tile.dest[0] = tile.getRadixAxis({tile.addInductionVar(2), 0});
  EXPECT_EQ(solve(tile, 4), Positions{1});
  EXPECT_EQ(solve(tile.getAdjoint(), 1), (Positions{1, 4}));
  EXPECT_TRUE(tile.repeatsSource());
  EXPECT_FALSE(tile.addsElements());
  EXPECT_TRUE(tile.getAdjoint().addsElements());
}

TEST(IndexMap, Defects) {
  auto findDefect = [](const Axis &dest) {
    return IndexMap{{2, 3}, {}, {dest}}.findDefect().value_or("none");
  };
  EXPECT_EQ(findDefect({6, {{0, 3}, {1, 1}}}), "none");
  EXPECT_EQ(findDefect({4, {{0, 3}, {1, 1}}, -1, BoundaryMode::Constant}),
            "none");
  EXPECT_EQ(findDefect({6, {{2, 1}}}),
            "expected an extent for d2, but got 2 extents");
  EXPECT_EQ(findDefect({4, {{0, 2}, {0, 1}}}),
            "expected d0 in at most 1 term of the destination, but got 2");
  EXPECT_EQ(findDefect({6, {{1, 2}}}),
            "expected destination axis 0 to have weight 1 for d1, but got 2");
  EXPECT_EQ(
      findDefect({5, {{1, 1}}, 1}),
      "expected destination axis 0 to cover size 5, but got 3 indices from 1");
  EXPECT_EQ(findDefect({3, {{1, 1}}, 0, BoundaryMode::None, true}),
            "expected destination axis 0 to be a window of 2 terms with "
            "positive static weights");
  EXPECT_EQ(findDefect({6, {{0, 3}, {1, 1}}, 0, BoundaryMode::Wrap}),
            "expected destination axis 0 to have 1 term under its boundary "
            "mode, but got 2");
}
