//===- ExprTest.cpp - The algebra against brute force ---------------------===//

#include "reblock/Algebra/IterationDomain.h"

#include "llvm/Support/MathExtras.h"

#include <gtest/gtest.h>
#include <random>

using namespace mlir;
using namespace mlir::reblock;

/// The values of two symbols and three induction variables.
using Point = std::array<int64_t, 5>;

static int64_t evaluate(const Expr &expr, const Point &iteration) {
  return expr.evaluate([&](const Atom &atom) { return iteration[atom.id]; });
}

static int64_t floorQuotient(int64_t lhs, int64_t rhs) {
  return static_cast<int64_t>(
      std::floor(static_cast<double>(lhs) / static_cast<double>(rhs)));
}

/// Symbol 0 is a size, and symbol 1 a block. The induction variables have
/// extents 4, size and block.
static void forEachIteration(function_ref<void(const Point &)> visit) {
  for (int64_t size : {1, 2, 5})
    for (int64_t block : {1, 3})
      for (int64_t first : llvm::seq(4))
        for (int64_t second : llvm::seq(size))
          for (int64_t third : llvm::seq(block))
            visit({size, block, first, second, third});
}

namespace {
/// An expression, and the same computed without any simplification.
struct Sample {
  Expr expr;
  std::function<int64_t(const Point &)> value;
};
} // namespace

static Sample generateSample(std::mt19937 &random, int depth) {
  Expr size = Expr::symbol(0, 0), block = Expr::symbol(1, 1);
  Expr variables[] = {size, block, Expr::inductionVar(2, 4),
                      Expr::inductionVar(3, size),
                      Expr::inductionVar(4, block)};
  auto number = static_cast<int64_t>(random() % 13) - 4;
  unsigned choice = random() % 9;
  if (depth == 0 && choice >= 5)
    return {number, [=](const Point &) { return number; }};
  if (depth == 0)
    return {variables[choice],
            [=](const Point &iteration) { return iteration[choice]; }};

  Sample lhs = generateSample(random, depth - 1),
         rhs = generateSample(random, static_cast<int>(random() % depth));
  if (choice >= 6)
    rhs =
        number < 2
            ? Sample{block, [](const Point &iteration) { return iteration[1]; }}
            : Sample{number, [=](const Point &) { return number; }};
  Expr exprs[] = {lhs.expr + rhs.expr,          lhs.expr - rhs.expr,
                  lhs.expr * rhs.expr,          lhs.expr * number + rhs.expr,
                  min(lhs.expr, rhs.expr),      max(lhs.expr, rhs.expr),
                  floorDiv(lhs.expr, rhs.expr), mod(lhs.expr, rhs.expr),
                  outside(lhs.expr, rhs.expr)};
  return {exprs[choice], [=](const Point &iteration) {
            int64_t a = lhs.value(iteration), b = rhs.value(iteration);
            int64_t quotient = b > 0 ? floorQuotient(a, b) : 0;
            return std::array<int64_t, 9>{
                a + b,          a - b,          a * b,    a * number + b,
                std::min(a, b), std::max(a, b), quotient, a - quotient * b,
                a < 0 || a >= b}[choice];
          }};
}

TEST(Expr, SimplificationAndProofsAreSound) {
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): repeatable.
  unsigned numProofs = 0;
  for (int round = 0; round < 3000; ++round) {
    Sample sample = generateSample(random, 1 + round % 4),
           other = generateSample(random, round % 3);
    std::optional<Expr> low = sample.expr.getLowerBound(),
                        high = sample.expr.getUpperBound();
    bool isProved = provablyLessEqual(sample.expr, other.expr);
    numProofs += isProved;
    forEachIteration([&](const Point &iteration) {
      int64_t value = sample.value(iteration);
      ASSERT_EQ(evaluate(sample.expr, iteration), value) << sample.expr.str();
      ASSERT_TRUE(!low || evaluate(*low, iteration) <= value)
          << sample.expr.str();
      ASSERT_TRUE(!high || evaluate(*high, iteration) >= value)
          << sample.expr.str();
      ASSERT_TRUE(!isProved || value <= other.value(iteration))
          << sample.expr.str();
    });
  }
  EXPECT_GT(numProofs, 300U);
}

TEST(Expr, ProofsDoNotWrapAtTheEndsOfInt64) {
  Expr n = Expr::symbol(0, 0);
  for (int64_t value : {kMinInt, kMinInt + 1, kMaxInt - 1, kMaxInt}) {
    for (int64_t offset : {-2, -1, 0, 1}) {
      Expr size = max(n, 6) + offset;
      int64_t actual = 6 + offset;
      EXPECT_EQ(evaluate(floorDiv(value, size), {}),
                llvm::divideFloorSigned(value, actual));
      EXPECT_EQ(evaluate(mod(value, size), {}), llvm::mod(value, actual));
      EXPECT_EQ(evaluate(outside(value, size), {}), 1);
    }
  }
}

TEST(Expr, DividesBySymbols) {
  Expr n = Expr::symbol(0, 0), r = Expr::inductionVar(1, 4),
       i = Expr::inductionVar(2, n);
  EXPECT_EQ(floorDiv(r * n + i, n).str(), "d1");
  EXPECT_EQ(mod(r * n + i, n).str(), "d2");
  EXPECT_EQ((exactDiv(n + 3, 3) * 3).str(), "s0 + 3");
  EXPECT_TRUE(provablyEqual(floorDiv(i, 3) * 3 + mod(i, 3), i));
}

TEST(Expr, DividesASkewedIndex) {
  Expr row = Expr::inductionVar(0, 5), column = Expr::inductionVar(1, 5);
  Expr index = row * 9 + column + 4;
  EXPECT_EQ(floorDiv(index, 10).str(), "d0");
  EXPECT_EQ(mod(index, 10).str(), "-d0 + d1 + 4");
  // The remainder would be -1 in the last row.
  EXPECT_NE(floorDiv(index - 1, 10).str(), "d0");
}

TEST(Expr, LongProductsStaySmall) {
  Expr volume = 1;
  for (unsigned id : llvm::seq(40U))
    volume = volume * (Expr::symbol(id, 0) + 1);
  EXPECT_LT(volume.getComplexity(), 20000U);
  EXPECT_EQ(volume.evaluate([](const Atom &) { return 1; }), int64_t{1} << 40);
}

TEST(Assumptions, SimplifyUnderTheirPredicate) {
  Expr n = Expr::symbol(0, 0), m = Expr::symbol(1, 0);
  Assumptions assumptions;
  assumptions.assumeAtLeast(*n.getAtom(), 8);
  assumptions.assumeMultiple(*m.getAtom(), 4);
  EXPECT_EQ(assumptions.simplify(min(n, 4) + mod(m, 2)).str(), "4");
  auto holds = [&](const Point &iteration) {
    return llvm::all_of(
        assumptions.getPredicate(), [&](const RangeCheck &rangeCheck) {
          return evaluate(outside(rangeCheck.value, rangeCheck.size),
                          iteration) == 0;
        });
  };
  EXPECT_TRUE(holds({8, 12}));
  EXPECT_FALSE(holds({7, 12}));
  EXPECT_FALSE(holds({8, 10}));
}

TEST(Assumptions, FactorsOfNonEmptyExtentsArePositive) {
  Expr n = Expr::symbol(0, 0), m = Expr::symbol(1, 0);
  Assumptions assumptions;
  assumptions.assumeNonEmpty(InductionVarFactory().create(n * m + m * 2));
  EXPECT_TRUE(assumptions.tryAssumePositive(m * 3));
  EXPECT_FALSE(assumptions.tryAssumePositive(n));
  EXPECT_TRUE(assumptions.getPredicate().empty());
}

TEST(IterationDomain, StripMinesByASizeOnlyIfItIsPositive) {
  for (auto mode : {Assumptions::Mode::Fixed, Assumptions::Mode::Speculative}) {
    Expr n = Expr::symbol(0, 0);
    InductionVarFactory factory;
    IterationDomain domain{{factory.create(n * 4 + 3)}, {}};
    Expr index = domain.ivs[0].getValue();
    Expr source = mod(index, n) * 4 + floorDiv(index, n);
    Assumptions assumptions(mode);
    domain.simplify({&source}, assumptions, factory);
    bool isSpeculative = mode == Assumptions::Mode::Speculative;
    EXPECT_EQ(domain.ivs.size(), isSpeculative ? 2U : 1U);
    EXPECT_EQ(assumptions.getPredicate().size(), isSpeculative ? 1U : 0U);
  }
}

TEST(IterationDomain, StripMinesAndCollapsesLoops) {
  InductionVarFactory factory;
  IterationDomain domain{factory.create({Expr(2), Expr(3)}), {}};
  Expr position = linearize(getValues(domain.ivs), {2, 3});
  Expr source = floorDiv(position, 2) + mod(position, 2) * 3;
  Assumptions assumptions;
  domain.simplify({&position, &source}, assumptions, factory);
  ASSERT_EQ(domain.ivs.size(), 2U);
  SmallVector<Expr> ivs = getValues(domain.ivs);
  EXPECT_TRUE(position == ivs[0] * 2 + ivs[1]);
  EXPECT_TRUE(source == ivs[0] + ivs[1] * 3);
}
