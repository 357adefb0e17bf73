//===- ShufflePlanTest.cpp - Shuffle networks against their simulation ----===//

#include "../../lib/Codegen/Tile/ShufflePlan.h"

#include "../../lib/Codegen/CPU/Schedule/HalfShuffles.h"
#include "llvm/ADT/Sequence.h"

#include <gtest/gtest.h>
#include <random>

using namespace mlir;
using namespace mlir::reblock;

using Vector = std::vector<Element>;
using Kind = ShufflePlan::Instruction::Kind;

static Vector simulate(const ShufflePlan &shufflePlan, unsigned index) {
  const ShufflePlan::Instruction &instruction = shufflePlan.instructions[index];
  Vector lanes(instruction.width, {Element::kFill, 0});
  if (instruction.kind == Kind::Load)
    for (auto [lane, element] : llvm::enumerate(lanes))
      element = {instruction.start.group,
                 instruction.start.offset + static_cast<int64_t>(lane)};
  if (instruction.kind != Kind::Shuffle)
    return lanes;
  Vector both = simulate(shufflePlan, instruction.lhs),
         rhs = simulate(shufflePlan, instruction.rhs);
  both.resize(std::max(both.size(), rhs.size()), {Element::kAny, 0});
  llvm::append_range(both, rhs);
  for (auto [element, source] : llvm::zip_equal(lanes, instruction.mask))
    element = source < 0 ? Element{Element::kAny, 0} : both.at(source);
  return lanes;
}

TEST(ShufflePlan, ProducesExpectedLanesWithInBoundsLoads) {
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): repeatable.
  for (int round = 0; round < 500; ++round) {
    auto groupCount = static_cast<int>(1 + random() % 4);
    int64_t length = 1 + random() % 70;
    std::vector<Vector> vectors(1 + random() % 6);
    for (Vector &vector : vectors)
      for (unsigned lanes = 1U << random() % 5; lanes != 0; --lanes)
        vector.push_back({static_cast<int>(random() % (groupCount + 1)) - 1,
                          static_cast<int64_t>(random() % length)});
    ShufflePlan shufflePlan(vectors, /*maxWidth=*/16);
    for (auto [vector, result] : llvm::zip_equal(vectors, shufflePlan.results))
      for (auto [expected, actual] :
           llvm::zip_equal(vector, simulate(shufflePlan, result)))
        ASSERT_TRUE(expected.isInMemory() ? expected == actual
                                          : actual.group == Element::kFill);
    for (const ShufflePlan::Instruction &instruction : shufflePlan.instructions)
      ASSERT_TRUE(instruction.kind != Kind::Load ||
                  (instruction.start.offset >= 0 &&
                   instruction.start.offset + instruction.width <= length));
  }
}

TEST(ShufflePlan, TransposesWithAButterfly) {
  std::vector<Vector> columns(16);
  for (int64_t element : llvm::seq(16 * 16))
    columns[element % 16].push_back({0, element / 16 * 100 + element % 16});
  ShufflePlan shufflePlan(columns, /*maxWidth=*/16);
  auto count = [&](Kind kind) {
    return llvm::count_if(shufflePlan.instructions,
                          [&](const ShufflePlan::Instruction &instruction) {
                            return instruction.kind == kind;
                          });
  };
  EXPECT_EQ(count(Kind::Load), 16);
  EXPECT_EQ(count(Kind::Shuffle), 16 * 4);
}

TEST(ShufflePlan, PlansInHalvesWithInBoundsLoads) {
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): repeatable.
  int planCount = 0;
  for (int round = 0; round < 500; ++round) {
    int64_t length = 1 + random() % 40, shift = random() % 50;
    std::vector<Vector> vectors(1 + random() % 6, Vector(16));
    for (Vector &vector : vectors) {
      for (int lane : llvm::seq(8)) {
        Element lower{static_cast<int>(random() % 3) - 1,
                      static_cast<int64_t>(random() % length)};
        vector[lane] = lower;
        // A few upper halves break the pattern.
        vector[lane + 8] = {lower.group,
                            lower.offset + (random() % 100 == 0 ? 0 : shift)};
      }
    }
    std::optional<ShufflePlan> plan = planInHalves(vectors, /*width=*/16);
    if (!plan)
      continue;
    ++planCount;
    for (auto [vector, result] : llvm::zip_equal(vectors, plan->results))
      for (auto [expected, actual] :
           llvm::zip_equal(vector, simulate(*plan, result)))
        ASSERT_TRUE(expected.isInMemory() ? expected == actual
                                          : actual.group == Element::kFill);
    for (const ShufflePlan::Instruction &instruction : plan->instructions)
      ASSERT_TRUE(
          instruction.kind != Kind::Load ||
          (instruction.start.offset >= 0 &&
           instruction.start.offset + instruction.width <= length + shift));
  }
  EXPECT_GT(planCount, 300);
}
