//===- ShufflePlan.cpp - Loads and shuffles that fill vectors -------------===//

#include "ShufflePlan.h"

#include "../MachineModel/CompileBudget.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/bit.h"

#include <map>
#include <numeric>

using namespace mlir;
using namespace mlir::reblock;

using Instruction = ShufflePlan::Instruction;

/// The narrowest vector that holds `expected` elements, unless it would be
/// longer than `available` or `maxWidth`.
static unsigned fitWidth(uint64_t expected, uint64_t available,
                         unsigned maxWidth) {
  return std::min<uint64_t>(
      {llvm::bit_ceil(expected), llvm::bit_floor(available), maxWidth});
}

SmallVector<VectorSlice> reblock::coverWithVectors(int64_t length,
                                                   unsigned maxWidth) {
  SmallVector<VectorSlice> slices;
  for (int64_t done = 0; done < length;) {
    unsigned width = fitWidth(length - done, length, maxWidth);
    slices.push_back({std::min(done, length - width), width});
    done += width;
  }
  return slices;
}

namespace {
class ShufflePlanner {
public:
  ShufflePlanner(ShufflePlan &shufflePlan, unsigned maxWidth)
      : shufflePlan(shufflePlan), maxWidth(maxWidth) {}

  void run(ArrayRef<std::vector<Element>> vectors) {
    for (ArrayRef<Element> vector : vectors) {
      for (const Element &element : vector) {
        if (!element.isInMemory())
          continue;
        auto &[first, last] =
            extents.try_emplace(element.group, element.offset, element.offset)
                .first->second;
        first = std::min(first, element.offset);
        last = std::max(last, element.offset);
      }
    }

    shufflePlan.results.resize(vectors.size());
    SmallVector<size_t> scattered;
    std::vector<Element> needed;
    for (auto [index, vector] : llvm::enumerate(vectors)) {
      if (std::optional<unsigned> instruction = loadDirectly(vector)) {
        shufflePlan.results[index] = *instruction;
        continue;
      }
      scattered.push_back(index);
      llvm::copy_if(
          vector, std::back_inserter(needed),
          [](const Element &element) { return element.isInMemory(); });
    }
    llvm::sort(needed);
    needed.erase(llvm::unique(needed), needed.end());
    std::vector<Lane> homes = loadAll(needed);
    while (concatenate(homes))
      ;

    std::vector<Lanes> expected;
    for (size_t index : scattered) {
      Lanes &lanes = expected.emplace_back();
      for (const Element &element : vectors[index])
        lanes.push_back(
            element.isInMemory()
                ? homes[llvm::lower_bound(needed, element) - needed.begin()]
                : kNoLane);
    }
    for (auto [index, instruction] :
         llvm::zip_equal(scattered, gather(expected)))
      shufflePlan.results[index] = instruction;
    for (auto [result, vector] : llvm::zip_equal(shufflePlan.results, vectors))
      result = blendFill(result, vector);
  }

private:
  /// A lane of a load, or of several that were concatenated, as `instruction *
  /// maxWidth + lane`.
  using Lane = int;
  using Lanes = std::vector<Lane>;
  static constexpr Lane kNoLane = -1;

  unsigned getLoad(Lane lane) const { return lane / maxWidth; }

  unsigned add(Instruction instruction) {
    shufflePlan.instructions.push_back(std::move(instruction));
    return shufflePlan.instructions.size() - 1;
  }

  unsigned addLoad(Element start, unsigned width) {
    auto [it, isNew] =
        loads.try_emplace({start, width}, shufflePlan.instructions.size());
    return isNew ? add({Instruction::Kind::Load, width, start}) : it->second;
  }

  /// Returns an instruction for a vector that is one piece of memory, or needs
  /// none.
  std::optional<unsigned> loadDirectly(ArrayRef<Element> vector) {
    auto width = static_cast<unsigned>(vector.size());
    std::optional<Element> start;
    for (auto [lane, element] : llvm::enumerate(vector)) {
      Element implied{element.group,
                      element.offset - static_cast<int64_t>(lane)};
      if (!element.isInMemory())
        continue;
      if (start && !(*start == implied))
        return std::nullopt;
      start = implied;
    }
    if (!start)
      return add({Instruction::Kind::Fill, width});
    auto [first, last] = extents[start->group];
    if (start->offset < first || start->offset + width - 1 > last)
      return std::nullopt;
    return addLoad(*start, width);
  }

  /// Loads the sorted `elements`, and says where each is then.
  std::vector<Lane> loadAll(ArrayRef<Element> elements) {
    std::vector<Lane> homes;
    while (!elements.empty()) {
      Element start = elements.front();
      auto takeBefore = [&](int64_t end) {
        return elements.take_while([&](const Element &element) {
          return element < Element{start.group, end};
        });
      };
      auto [first, last] = extents[start.group];
      int64_t reach = takeBefore(start.offset + maxWidth).back().offset;
      unsigned width =
          fitWidth(reach - start.offset + 1, last - first + 1, maxWidth);
      start.offset = std::min(start.offset, last + 1 - width);
      unsigned load = addLoad(start, width);
      ArrayRef<Element> loaded = takeBefore(start.offset + width);
      for (const Element &element : loaded)
        homes.push_back(static_cast<Lane>(load * maxWidth +
                                          (element.offset - start.offset)));
      elements = elements.drop_front(loaded.size());
    }
    return homes;
  }

  /// Joins neighbouring narrow instructions in pairs, which takes no more than
  /// loading the second into place. Fails if they are wide, or mostly unused.
  bool concatenate(MutableArrayRef<Lane> homes) {
    SmallVector<unsigned> instructions = getLoads(homes);
    if (instructions.size() <= 2)
      return false;
    unsigned width = 0;
    for (unsigned instruction : instructions)
      width = std::max(width, shufflePlan.instructions[instruction].width);
    if (width == maxWidth || 2 * homes.size() < instructions.size() * width)
      return false;
    DenseMap<unsigned, Lane> moved;
    for (ArrayRef rest(instructions); !rest.empty();) {
      ArrayRef pair = rest.take_front(2);
      rest = rest.drop_front(pair.size());
      Instruction joined{
          Instruction::Kind::Shuffle, 2 * width, {}, pair.front(), pair.back()};
      joined.mask.assign(joined.width, -1);
      auto first =
          static_cast<Lane>(shufflePlan.instructions.size() * maxWidth);
      for (auto [half, instruction] : llvm::enumerate(pair)) {
        moved[instruction] = first + static_cast<Lane>(half * width);
        int *lanes = &joined.mask[half * width];
        std::iota(lanes, lanes + shufflePlan.instructions[instruction].width,
                  half == 0 ? 0 : getJointWidth(joined.lhs, joined.rhs));
      }
      add(std::move(joined));
    }
    for (Lane &home : homes)
      home = moved[getLoad(home)] + static_cast<Lane>(home % maxWidth);
    return true;
  }

  /// The distinct lanes of `lanes`, sorted.
  static Lanes toSet(Lanes lanes) {
    llvm::erase(lanes, kNoLane);
    llvm::sort(lanes);
    lanes.erase(llvm::unique(lanes), lanes.end());
    return lanes;
  }

  SmallVector<unsigned> getLoads(ArrayRef<Lane> set) const {
    SmallVector<unsigned> result;
    for (Lane lane : set)
      if (result.empty() || result.back() != getLoad(lane))
        result.push_back(getLoad(lane));
    return result;
  }

  /// An instruction and the lanes that it holds. If those are empty, it is a
  /// load.
  struct Source {
    unsigned instruction;
    ArrayRef<Lane> lanes;
  };

  int find(const Source &source, Lane lane) const {
    if (source.lanes.empty())
      return getLoad(lane) == source.instruction
                 ? static_cast<int>(lane % maxWidth)
                 : -1;
    const auto *it = llvm::find(source.lanes, lane);
    return it == source.lanes.end()
               ? -1
               : static_cast<int>(it - source.lanes.begin());
  }

  int getJointWidth(unsigned lhs, unsigned rhs) const {
    return static_cast<int>(std::max(shufflePlan.instructions[lhs].width,
                                     shufflePlan.instructions[rhs].width));
  }

  unsigned shuffle(ArrayRef<Lane> expected, const Source &lhs,
                   const Source &rhs) {
    Instruction instruction{Instruction::Kind::Shuffle,
                            static_cast<unsigned>(expected.size()),
                            {},
                            lhs.instruction,
                            rhs.instruction};
    for (Lane lane : expected) {
      int index = lane == kNoLane ? -1 : find(lhs, lane);
      if (lane != kNoLane && index < 0)
        index =
            getJointWidth(lhs.instruction, rhs.instruction) + find(rhs, lane);
      instruction.mask.push_back(index);
    }
    return add(std::move(instruction));
  }

  /// Puts the sorted `part` into a bin that shares a load with it and has room,
  /// or else into a new one.
  size_t pack(const Lanes &part, std::vector<Lanes> &bins) const {

    size_t numLoads = getLoads(part).size();
    Lanes joined;
    for (size_t tried : llvm::seq(
             std::min(bins.size(), CompileBudget::kMaxSearchedBinCount))) {
      size_t index = bins.size() - 1 - tried;
      joined.clear();
      std::set_union(part.begin(), part.end(), bins[index].begin(),
                     bins[index].end(), std::back_inserter(joined));
      size_t apart = numLoads + getLoads(bins[index]).size();
      if (joined.size() <= maxWidth && getLoads(joined).size() + 1 < apart) {
        bins[index] = joined;
        return index;
      }
    }
    bins.push_back(part);
    return bins.size() - 1;
  }

  /// Returns an instruction for each of `expected`.
  std::vector<unsigned> gather(ArrayRef<Lanes> expected) {
    std::vector<unsigned> instructions(expected.size());
    SmallVector<std::pair<size_t, Lanes>> hard;
    SmallVector<unsigned> hardLoads;
    for (auto [index, lanes] : llvm::enumerate(expected)) {
      Lanes set = toSet(lanes);
      SmallVector<unsigned> own = getLoads(set);
      if (own.size() <= 2) {
        instructions[index] =
            shuffle(lanes, {own.front(), {}}, {own.back(), {}});
        continue;
      }
      hard.emplace_back(index, std::move(set));
      llvm::append_range(hardLoads, own);
    }
    if (hard.empty())
      return instructions;
    llvm::sort(hardLoads);
    hardLoads.erase(llvm::unique(hardLoads), hardLoads.end());
    auto middle = static_cast<Lane>(hardLoads[hardLoads.size() / 2] * maxWidth);

    // Each half gathers bins, which vectors share, and then whole vectors.
    std::vector<Lanes> halves[2];
    SmallVector<std::array<std::optional<size_t>, 2>> halfIndices(hard.size());
    for (auto [entry, halfIndex] : llvm::zip_equal(hard, halfIndices)) {
      Lanes &set = entry.second;
      auto split = llvm::lower_bound(set, middle);
      if (split == set.begin() || split == set.end())
        continue;
      Lanes parts[] = {{set.begin(), split}, {split, set.end()}};
      for (int half : {0, 1})
        if (getLoads(parts[half]).size() > 1)
          halfIndex[half] = pack(parts[half], halves[half]);
    }
    // In the order of their use, a transpose's lanes need only interleaving.
    for (int half : {0, 1}) {
      std::vector<Lanes> &bins = halves[half];
      bins.assign(bins.size(), {});
      for (auto [entry, halfIndex] : llvm::zip_equal(hard, halfIndices))
        if (std::optional<size_t> index = halfIndex[half])
          for (Lane lane : expected[entry.first])
            if (lane != kNoLane && (lane >= middle) == (half == 1) &&
                !llvm::is_contained(bins[*index], lane))
              bins[*index].push_back(lane);
      for (Lanes &bin : bins)
        bin.resize(llvm::bit_ceil(bin.size()), kNoLane);
    }
    auto getOnlyHalf = [&](const Lanes &set) -> std::optional<int> {
      if ((set.front() < middle) != (set.back() < middle))
        return std::nullopt;
      return set.front() >= middle;
    };
    for (auto [entry, halfIndex] : llvm::zip_equal(hard, halfIndices)) {
      if (std::optional<int> half = getOnlyHalf(entry.second)) {
        halfIndex[*half] = halves[*half].size();
        halves[*half].push_back(expected[entry.first]);
      }
    }

    std::vector<unsigned> gathered[] = {gather(halves[0]), gather(halves[1])};
    for (auto [entry, halfIndex] : llvm::zip_equal(hard, halfIndices)) {
      auto getSource = [&, halfIndex = halfIndex](int half,
                                                  Lane lane) -> Source {
        if (std::optional<size_t> index = halfIndex[half])
          return {gathered[half][*index], halves[half][*index]};
        return {getLoad(lane), {}};
      };
      const auto &[index, set] = entry;
      std::optional<int> half = getOnlyHalf(set);
      instructions[index] =
          half ? getSource(*half, kNoLane).instruction
               : shuffle(expected[index], getSource(0, set.front()),
                         getSource(1, set.back()));
    }
    return instructions;
  }

  unsigned blendFill(unsigned instruction, ArrayRef<Element> vector) {
    auto isFill = [](const Element &element) {
      return element.group == Element::kFill;
    };
    if (shufflePlan.instructions[instruction].kind == Instruction::Kind::Fill ||
        llvm::none_of(vector, isFill))
      return instruction;
    auto width = static_cast<unsigned>(vector.size());
    // A shuffle of one vector has an operand to spare.
    bool isSpare = shufflePlan.instructions[instruction].kind ==
                       Instruction::Kind::Shuffle &&
                   shufflePlan.instructions[instruction].lhs ==
                       shufflePlan.instructions[instruction].rhs;
    if (!isSpare)
      instruction =
          add({Instruction::Kind::Shuffle,
               width,
               {},
               instruction,
               instruction,
               llvm::to_vector<0>(llvm::seq(static_cast<int>(width)))});
    unsigned fill = add({Instruction::Kind::Fill, width});
    Instruction &blend = shufflePlan.instructions[instruction];
    blend.rhs = fill;
    for (auto [lane, element] : llvm::enumerate(vector))
      if (isFill(element))
        blend.mask[lane] =
            getJointWidth(blend.lhs, fill) + static_cast<int>(lane);
    return instruction;
  }

  ShufflePlan &shufflePlan;
  const unsigned maxWidth;
  /// The first and last offset of each access group.
  std::map<int, std::pair<int64_t, int64_t>> extents;
  std::map<std::pair<Element, unsigned>, unsigned> loads;
};
} // namespace

ShufflePlan::ShufflePlan(ArrayRef<std::vector<Element>> vectors,
                         unsigned maxWidth)
    : vectors(vectors) {
  ShufflePlanner(*this, maxWidth).run(vectors);
}
