//===- Tile.cpp - The vector code for a block of iterations ---------------===//

#include "Tile.h"

#include "../MachineModel/CompileBudget.h"
#include "reblock/Dialect/ElementTypes.h"
#include "llvm/Support/SaveAndRestore.h"

#include <map>
#include <numeric>

using namespace mlir;
using namespace mlir::reblock;

using Kind = ScalarExpr::Kind;

int64_t reblock::estimate(const Expr &expr) {

  // Beyond any memory, and small enough to scale without overflow.
  constexpr int64_t kHuge = int64_t(1) << 48;
  int64_t value = expr.evaluate([](const Atom &atom) {
    return atom.kind == AtomKind::Symbol ? SizeEstimates::kDimension
                                         : estimate(atom.lhs) / 2;
  });
  return std::clamp(value, -kHuge, kHuge);
}

namespace {
/// Numbers values in the order in which they are first seen.
template <typename T, typename Less = std::less<>>
class Numbering {
public:
  int operator[](const T &value) {
    auto [it, isNew] = numbers.try_emplace(value, values.size());
    if (isNew)
      values.push_back(value);
    return it->second;
  }

  std::vector<T> values;

private:
  std::map<T, int, Less> numbers;
};

struct ExprPairLess {
  bool operator()(const std::pair<Expr, Expr> &lhs,
                  const std::pair<Expr, Expr> &rhs) const {
    int order = lhs.first.compare(rhs.first);
    return (order != 0 ? order : lhs.second.compare(rhs.second)) < 0;
  }
};

/// The iterations of a rectangular domain, in row-major order, grouped into
/// vectors.
struct Iterations {
  bool varies(const RangeCheck &rangeCheck) const {
    return llvm::any_of(ivs, [&](const InductionVar &iv) {
      return rangeCheck.value.dependsOn(iv.id);
    });
  }

  SmallVector<InductionVar> ivs;
  /// For each iteration, the number of the predicate under which it is
  /// computed.
  std::vector<int> predicates;
  std::vector<std::vector<unsigned>> vectors;
};

class TilePlanner {
public:
  TilePlanner(unsigned maxWidth, unsigned maxAddends)
      : maxWidth(maxWidth), maxAddends(maxAddends) {
    predicates[{}];
  }

  /// Groups the iterations into ranges of the destination, and those into
  /// vectors.
  Iterations planStores(const Assignment &assignment, Tile &tile) {
    Iterations iterations{tile.lanes, {kAlways}, {}};
    for (const InductionVar &iv : tile.lanes)
      iterations.predicates.resize(iterations.predicates.size() *
                                   iv.extent.getConstantTerm());
    Predicate varying = partitionRangeChecks(assignment.domain.rangeChecks,
                                             iterations, tile.predicate);
    iterations.predicates =
        restrict(iterations, varying, iterations.predicates);

    std::vector<std::pair<Element, unsigned>> order;
    for (auto [iteration, element] : llvm::enumerate(
             locate(assignment.dest, iterations, tile.accessGroups)))
      if (element.isInMemory())
        order.emplace_back(element, iteration);
    llvm::sort(order);
    for (ArrayRef rest(order); !rest.empty();) {
      size_t length = 1;
      while (length < rest.size() &&
             rest[length].first == Element{rest[0].first.group,
                                           rest[length - 1].first.offset + 1})
        ++length;
      SmallVector<VectorSlice> slices =
          coverWithVectors(static_cast<int64_t>(length), maxWidth);
      tile.ranges.push_back({static_cast<unsigned>(tile.stores.size()),
                             static_cast<unsigned>(slices.size()),
                             static_cast<int64_t>(length)});
      for (auto [start, width] : slices) {
        auto slice = llvm::make_second_range(rest.slice(start, width));
        tile.stores.push_back(rest[start].first);
        iterations.vectors.emplace_back(slice.begin(), slice.end());
      }
      rest = rest.drop_front(length);
    }
    return iterations;
  }

  TileNode plan(const ScalarExpr &scalarExpr, const Iterations &iterations) {
    switch (scalarExpr.kind) {
    case Kind::Load:
      return planLoad(scalarExpr, iterations);
    case Kind::Select:
      return planSelect(scalarExpr, iterations);
    case Kind::Reduction:
      return planReduction(scalarExpr, iterations);
    default:
      TileNode node = createNode(scalarExpr, iterations);
      for (const ScalarExpr &operand : scalarExpr.operands)
        node.operands.push_back(plan(operand, iterations));
      return node;
    }
  }

private:
  static constexpr int kAlways = 0, kNever = -1;

  static TileNode createNode(const ScalarExpr &scalarExpr,
                             const Iterations &iterations) {
    TileNode node{scalarExpr};
    node.scalarExpr.operands.clear();
    for (const std::vector<unsigned> &vector : iterations.vectors)
      node.widths.push_back(vector.size());
    return node;
  }

  /// Returns the range checks that vary among the iterations, and puts the
  /// others into `shared`.
  static Predicate partitionRangeChecks(ArrayRef<RangeCheck> rangeChecks,
                                        const Iterations &iterations,
                                        Predicate &shared) {
    Predicate varying;
    shared.clear();
    for (const RangeCheck &rangeCheck : rangeChecks)
      (iterations.varies(rangeCheck) ? varying : shared).push_back(rangeCheck);
    return varying;
  }

  /// The value of `expr` at each iteration, as a numbered base and an offset.
  std::vector<Element> evaluate(Expr expr, ArrayRef<InductionVar> ivs) {
    // Greater distances go into the base, so that no offset can overflow.
    constexpr int64_t kReach = int64_t(1) << 40;
    if (ivs.empty()) {
      int64_t offset = expr.getConstantTerm() % kReach;
      return {{bases[expr - offset], offset}};
    }
    const InductionVar &iv = ivs.front();
    std::optional<Expr> stride = expr.getStride(iv.id);
    bool isNear = stride && stride->isConstant() &&
                  stride->getConstantTerm() / kReach == 0;
    std::vector<Element> values, row;
    for (int64_t i : llvm::seq(iv.extent.getConstantTerm())) {
      if (i == 0 || !isNear)
        row = evaluate(expr.replaceInductionVar(iv.id, i), ivs.drop_front());
      else
        for (Element &element : row)
          element.offset += stride->getConstantTerm();
      llvm::append_range(values, row);
    }
    return values;
  }

  int conjoin(int predicate, const RangeCheck &rangeCheck) {
    if (provablyInside(rangeCheck.value, rangeCheck.size))
      return predicate;
    if (provablyFails(rangeCheck))
      return kNever;
    std::vector<int> joined = predicates.values[predicate];
    joined.push_back(rangeChecks[{rangeCheck.value, rangeCheck.size}]);
    llvm::sort(joined);
    joined.erase(llvm::unique(joined), joined.end());
    return predicates[joined];
  }

  /// Adds `added` to the predicate that each iteration has in `numbers`.
  std::vector<int> restrict(const Iterations &iterations,
                            ArrayRef<RangeCheck> added,
                            std::vector<int> numbers) {
    for (const RangeCheck &rangeCheck : added) {
      std::map<std::pair<int, Element>, int> known;
      for (auto [number, value] : llvm::zip_equal(
               numbers, evaluate(rangeCheck.value, iterations.ivs))) {
        if (number == kNever)
          continue;
        auto [it, isNew] = known.try_emplace({number, value});
        if (isNew)
          it->second =
              conjoin(number, {bases.values[value.group] + value.offset,
                               rangeCheck.size});
        number = it->second;
      }
    }
    return numbers;
  }

  Predicate getPredicate(int number) const {
    Predicate predicate;
    for (int rangeCheck : predicates.values[number])
      predicate.push_back({rangeChecks.values[rangeCheck].first,
                           rangeChecks.values[rangeCheck].second});
    return predicate;
  }

  /// The element at `address` for each iteration that uses it.
  std::vector<Element> locate(const Expr &address, const Iterations &iterations,
                              std::vector<MemoryAccessGroup> &accessGroups) {
    Numbering<std::pair<int, int>> numbers;
    std::vector<Element> elements = evaluate(address, iterations.ivs);
    for (auto [element, predicate] :
         llvm::zip_equal(elements, iterations.predicates))
      element.group = predicate == kNever ? Element::kAny
                                          : numbers[{element.group, predicate}];
    for (auto [base, predicate] : numbers.values)
      accessGroups.push_back({bases.values[base], getPredicate(predicate)});
    return elements;
  }

  /// With a `fill`, that is the value at the other iterations of `needed`.
  TileNode planLoad(const ScalarExpr &load, const Iterations &iterations,
                    const ScalarExpr *fill = nullptr,
                    const Iterations *needed = nullptr) {
    TileNode node = createNode(load, iterations);
    std::vector<Element> elements =
        locate(load.coordinates.front(), iterations, node.accessGroups);
    if (fill)
      for (auto [element, predicate] :
           llvm::zip_equal(elements, needed->predicates))
        if (!element.isInMemory() && predicate != kNever)
          element.group = Element::kFill;
    std::vector<std::vector<Element>> vectors;
    for (const std::vector<unsigned> &vector : iterations.vectors) {
      vectors.emplace_back();
      for (unsigned iteration : vector)
        vectors.back().push_back(elements[iteration]);
    }
    node.shufflePlan = ShufflePlan(vectors, maxWidth);
    if (fill)
      node.operands.push_back(TileNode{*fill});
    return node;
  }

  TileNode planSelect(const ScalarExpr &scalarExpr,
                      const Iterations &iterations) {
    TileNode node = createNode(scalarExpr, iterations);
    Predicate varying = partitionRangeChecks(scalarExpr.rangeChecks, iterations,
                                             node.scalarExpr.rangeChecks);
    Iterations inside = iterations;
    inside.predicates = restrict(iterations, varying, iterations.predicates);
    const ScalarExpr &value = scalarExpr.operands[0],
                     &fill = scalarExpr.operands[1];
    // A load takes its fill in place of whole access groups, before any
    // shuffle.
    if (value.kind == Kind::Load && fill.kind == Kind::Scalar) {
      node.operands.push_back(planLoad(value, inside, &fill, &iterations));
      node.operands.push_back(plan(fill, iterations));
      node.blends.resize(iterations.vectors.size());
      return node;
    }

    std::vector<int> own =
        restrict(iterations, varying,
                 std::vector<int>(iterations.predicates.size(), kAlways));
    Iterations outside = iterations;
    for (auto [predicate, number] : llvm::zip_equal(outside.predicates, own))
      if (number == kAlways && node.scalarExpr.rangeChecks.empty())
        predicate = kNever;
    node.operands.push_back(plan(value, inside));
    node.operands.push_back(plan(fill, outside));
    node.blends.resize(iterations.vectors.size());
    for (auto [vector, blends] :
         llvm::zip_equal(iterations.vectors, node.blends)) {
      std::map<int, SmallVector<unsigned, 0>> lanes;
      for (auto [lane, iteration] : llvm::enumerate(vector))
        if (own[iteration] != kAlways &&
            iterations.predicates[iteration] != kNever)
          lanes[own[iteration]].push_back(lane);
      for (auto &[number, group] : lanes)
        blends.push_back({number == kNever
                              ? std::nullopt
                              : std::optional(getPredicate(number)),
                          std::move(group)});
    }
    return node;
  }

  TileNode planReduction(const ScalarExpr &scalarExpr,
                         const Iterations &iterations) {
    TileNode node = createNode(scalarExpr, iterations);
    Iterations addends{iterations.ivs, {}, {}};
    SmallVectorImpl<InductionVar> &loops = node.scalarExpr.reductions;
    while (!loops.empty()) {
      int64_t extent = loops.back().extent.getConstant().value_or(0);
      if (extent <= 0 || extent > maxAddends / node.numAddends ||
          scalarExpr.isInReductionExtent(loops.back().id))
        break;
      // By dimension, each addend has its own accumulator.
      if (scalarExpr.sumOrder == SumOrder::ByDimension && loops.size() > 1 &&
          iterations.vectors.size() * node.numAddends * extent > maxAddends)
        break;
      node.numAddends *= extent;
      node.addendShape.insert(node.addendShape.begin(), extent);
      addends.ivs.insert(addends.ivs.begin() + iterations.ivs.size(),
                         loops.pop_back_val());
    }
    for (int predicate : iterations.predicates)
      addends.predicates.insert(addends.predicates.end(), node.numAddends,
                                predicate);
    for (const std::vector<unsigned> &vector : iterations.vectors) {
      for (unsigned addend : llvm::seq(node.numAddends)) {
        addends.vectors.push_back(vector);
        for (unsigned &iteration : addends.vectors.back())
          iteration = iteration * node.numAddends + addend;
      }
    }
    // Sums inside this one share its budget.
    llvm::SaveAndRestore budget(maxAddends, maxAddends / node.numAddends);
    node.operands.push_back(plan(scalarExpr.operands[0], addends));
    return node;
  }

  const unsigned maxWidth;
  unsigned maxAddends;
  Numbering<Expr, Expr::StructuralLess> bases;
  Numbering<std::pair<Expr, Expr>, ExprPairLess> rangeChecks;
  Numbering<std::vector<int>> predicates;
};
} // namespace

Tile::Tile(const Assignment &assignment, ArrayRef<InductionVar> lanes,
           unsigned maxWidth, unsigned maxAddends)
    : lanes(lanes), root{ScalarExpr{Kind::Scalar, {}}} {
  TilePlanner planner(maxWidth, maxAddends);
  Iterations iterations = planner.planStores(assignment, *this);
  root = planner.plan(assignment.scalarExpr, iterations);
}

static void walkNode(const TileNode &node, int64_t count,
                     function_ref<void(const TileNode &, int64_t)> visit) {
  for (const InductionVar &loop : node.scalarExpr.reductions)
    count *= std::clamp<int64_t>(estimate(loop.extent), 1,
                                 SizeEstimates::kMaxReductionTripCount);
  visit(node, count);
  for (const TileNode &operand : node.operands)
    walkNode(operand, count, visit);
}

void Tile::walk(function_ref<void(const TileNode &, int64_t)> visit) const {
  walkNode(root, 1, visit);
}

int64_t Tile::count(ShufflePlan::Instruction::Kind kind) const {
  int64_t total = 0;
  walk([&](const TileNode &node, int64_t) {
    for (const ShufflePlan::Instruction &instruction :
         node.shufflePlan.instructions)
      total += instruction.kind == kind;
  });
  return total;
}

int64_t Tile::countLoadedBlocks(int64_t blockBytes) const {
  int64_t count = 0;
  walk([&](const TileNode &node, int64_t tripCount) {
    DenseSet<std::pair<int, int64_t>> blocks;
    for (const ShufflePlan::Instruction &instruction :
         node.shufflePlan.instructions)
      if (instruction.kind == ShufflePlan::Instruction::Kind::Load)
        blocks.insert({instruction.start.group,
                       instruction.start.offset *
                           getElementBytes(node.scalarExpr.type) / blockBytes});
    count += tripCount * static_cast<int64_t>(blocks.size());
  });
  return count;
}

int64_t Tile::countInstructions() const {
  auto total = static_cast<int64_t>(stores.size());
  walk([&](const TileNode &node, int64_t count) {
    total += static_cast<int64_t>(node.shufflePlan.instructions.size()) * count;
  });
  return total;
}

bool reblock::isMultiple(const Expr &expr, int64_t factor) {
  return expr.getConstantTerm() % factor == 0 &&
         llvm::all_of(expr.getTerms(), [&](const Expr::Term &term) {
           // The last tile of a loop starts at a minimum.
           int64_t rest = factor / std::gcd(term.coefficient % factor, factor);
           return rest == 1 ||
                  llvm::any_of(term.factors, [&](const AtomRef &atom) {
                    return atom->kind == AtomKind::Min &&
                           isMultiple(atom->lhs, rest) &&
                           isMultiple(atom->rhs, rest);
                  });
         });
}

bool Tile::writesWholeLines(int64_t lineBytes) const {
  int64_t line = lineBytes / getElementBytes(root.scalarExpr.type);
  return llvm::all_of(ranges, [&](const ContiguousRange &range) {
    const Element &start = stores[range.firstStore];
    return range.length % line == 0 &&
           isMultiple(accessGroups[start.group].base + start.offset, line);
  });
}
