//===- HalfShuffles.cpp - Shuffles within each half of a vector -----------===//

#include "HalfShuffles.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

#include <map>
#include <set>

using namespace mlir;
using namespace mlir::reblock;

using Instruction = ShufflePlan::Instruction;

namespace {
/// What the upper halves hold where the lower ones hold an element.
class UpperElements {
public:
  /// Fails if `lower` has another counterpart already.
  bool insert(const Element &lower, const Element &upper) {
    if (!lower.isInMemory() || !upper.isInMemory())
      return lower.group == upper.group;
    readable.insert({lower, upper});
    return counterparts.try_emplace(lower, upper).first->second == upper;
  }

  /// Where the counterpart of `load` starts, if that is contiguous too.
  std::optional<Element> findStart(const Instruction &load) const {
    std::optional<Element> start;
    for (const auto &[lower, upper] : llvm::make_range(
             counterparts.lower_bound(load.start),
             counterparts.lower_bound(
                 {load.start.group, load.start.offset + load.width}))) {
      Element implied{upper.group,
                      upper.offset - lower.offset + load.start.offset};
      if (start && *start != implied)
        return std::nullopt;
      start = implied;
    }
    if (!start || !isReadable(*start, load.width))
      return std::nullopt;
    return start;
  }

private:
  bool isReadable(const Element &start, unsigned width) const {
    auto after = readable.upper_bound(start);
    auto last = readable.lower_bound({start.group, start.offset + width - 1});
    return after != readable.begin() &&
           std::prev(after)->group == start.group && last != readable.end() &&
           last->group == start.group;
  }

  std::map<Element, Element> counterparts;
  std::set<Element> readable;
};
} // namespace

/// A shuffle of `width` lanes, whose upper half takes the lanes of `lowerMask`
/// plus `upperShift`.
static Instruction createShuffle(unsigned lhs, unsigned rhs, unsigned width,
                                 ArrayRef<int> lowerMask, int upperShift) {
  Instruction shuffle{Instruction::Kind::Shuffle, width, {}, lhs, rhs};
  shuffle.mask.assign(width, -1);
  for (auto [lane, index] : llvm::enumerate(lowerMask)) {
    if (index < 0)
      continue;
    shuffle.mask[lane] = index;
    shuffle.mask[lane + width / 2] = index + upperShift;
  }
  return shuffle;
}

std::optional<ShufflePlan>
reblock::planInHalves(ArrayRef<std::vector<Element>> vectors, unsigned width) {
  unsigned half = width / 2;
  UpperElements uppers;
  std::vector<std::vector<Element>> lowers;
  for (ArrayRef<Element> vector : vectors) {
    if (vector.size() != width)
      return std::nullopt;
    for (unsigned lane : llvm::seq(half))
      if (!uppers.insert(vector[lane], vector[lane + half]))
        return std::nullopt;
    lowers.push_back(vector.take_front(half));
  }

  ShufflePlan narrow(lowers, half), plan;
  plan.vectors = vectors;
  auto add = [&](Instruction instruction) -> unsigned {
    plan.instructions.push_back(std::move(instruction));
    return plan.instructions.size() - 1;
  };
  // A fill may come after the shuffle that blends it.
  SmallVector<unsigned> widened(narrow.instructions.size());
  for (auto [index, instruction] : llvm::enumerate(narrow.instructions))
    if (instruction.kind == Instruction::Kind::Fill)
      widened[index] = add({instruction.kind, width});
  for (auto [index, instruction] : llvm::enumerate(narrow.instructions)) {
    if (instruction.kind == Instruction::Kind::Load) {
      std::optional<Element> start = uppers.findStart(instruction);
      if (!start)
        return std::nullopt;
      unsigned lower = add(instruction);
      unsigned upper = add({instruction.kind, instruction.width, *start});
      auto loadWidth = static_cast<int>(instruction.width);
      widened[index] =
          add(createShuffle(lower, upper, width,
                            llvm::to_vector(llvm::seq(loadWidth)), loadWidth));
    } else if (instruction.kind == Instruction::Kind::Shuffle) {
      auto jointWidth = static_cast<int>(
          std::max(narrow.instructions[instruction.lhs].width,
                   narrow.instructions[instruction.rhs].width));
      auto mask = instruction.mask;
      for (int &lane : mask)
        if (lane >= jointWidth)
          lane += static_cast<int>(width) - jointWidth;
      widened[index] =
          add(createShuffle(widened[instruction.lhs], widened[instruction.rhs],
                            width, mask, static_cast<int>(half)));
    }
  }
  for (unsigned result : narrow.results)
    plan.results.push_back(widened[result]);
  return plan;
}
