//===- LoopNest.cpp - The loops and branches of a CPU kernel --------------===//

#include "LoopNest.h"

using namespace mlir;
using namespace mlir::reblock;

LoopNest LoopNest::getVersioned(Predicate predicate, LoopNest first,
                                LoopNest second) {
  Versioning versioning{std::move(predicate), {}};
  versioning.parts.push_back(std::move(first));
  versioning.parts.push_back(std::move(second));
  return {{}, std::move(versioning)};
}

MutableArrayRef<LoopNest> LoopNest::getParts() {
  return std::visit(
      [](auto &alternative) -> MutableArrayRef<LoopNest> {
        if constexpr (requires { alternative.parts; })
          return alternative.parts;
        return {};
      },
      body);
}

ArrayRef<LoopNest> LoopNest::getParts() const {
  return const_cast<LoopNest *>(this)->getParts();
}

int64_t LoopNest::getBufferBytes() const {
  const auto *promoted = getIf<PromotedPair>();
  int64_t bytes = promoted ? promoted->bufferBytes : 0;
  for (const LoopNest &part : getParts())
    bytes = std::max(bytes, part.getBufferBytes());
  return bytes;
}

void LoopNest::walk(function_ref<void(const Tile &)> visit) const {
  for (const LoopNest &part : getParts())
    part.walk(visit);
  if (const auto *tiled = getIf<TiledAssignment>())
    visit(tiled->tile);
}

/// The first branch in `nest` that depends on sizes alone, or null.
static const Versioning *findVersioningBySize(const LoopNest &nest) {
  const auto *versioning = nest.getIf<Versioning>();
  if (versioning &&
      llvm::none_of(versioning->predicate, [](const RangeCheck &rangeCheck) {
        return rangeCheck.value.hasInductionVars();
      }))
    return versioning;
  for (const LoopNest &part : nest.getParts())
    if (const Versioning *found = findVersioningBySize(part))
      return found;
  return nullptr;
}

/// Replaces each branch whose predicate `evaluate` knows by the part it takes.
static void
foldBranches(LoopNest &nest,
             function_ref<std::optional<bool>(const Predicate &)> evaluate) {
  for (LoopNest &part : nest.getParts())
    foldBranches(part, evaluate);
  if (const auto *versioning = nest.getIf<Versioning>())
    if (std::optional<bool> holds = evaluate(versioning->predicate))
      nest = LoopNest(std::move(nest.getParts()[*holds ? 0 : 1]));
}

static LoopNest assumePredicate(LoopNest nest, const Predicate &known,
                                bool holds) {
  foldBranches(nest, [&](const Predicate &predicate) {
    return predicate == known ? std::optional(holds) : std::nullopt;
  });
  return nest;
}

static int64_t countInstructions(const LoopNest &nest) {
  int64_t total = 0;
  nest.walk([&](const Tile &tile) { total += tile.countInstructions(); });
  return total;
}

LoopNest LoopNest::hoistVersioning(int64_t maxRepeatedSize) const {
  const Versioning *branch = findVersioningBySize(*this);
  if (!branch)
    return *this;
  LoopNest first = assumePredicate(*this, branch->predicate, true);
  if (findVersioningBySize(first) ||
      countInstructions(first) - countInstructions(branch->parts.front()) >
          maxRepeatedSize)
    return *this;
  return getVersioned(branch->predicate, std::move(first),
                      assumePredicate(*this, branch->predicate, false)
                          .hoistVersioning(maxRepeatedSize));
}

using Versions = std::vector<std::pair<Predicate, LoopNest>>;

/// Lists versions while `remainingSize` lasts. The first whose predicate holds
/// is the one to run.
static void listVersions(const LoopNest &nest, const Predicate &when,
                         int64_t &remainingSize, Versions &versions) {
  if (remainingSize <= 0)
    return;
  const Versioning *branch = findVersioningBySize(nest);
  if (!branch) {
    remainingSize -= countInstructions(nest);
    versions.emplace_back(when, nest);
    return;
  }
  Predicate both = when;
  llvm::append_range(both, branch->predicate);
  listVersions(assumePredicate(nest, branch->predicate, true), both,
               remainingSize, versions);
  listVersions(assumePredicate(nest, branch->predicate, false), when,
               remainingSize, versions);
}

LoopNest LoopNest::getFirstVersions(const Predicate &when, LoopNest general,
                                    int64_t maxSize) const {
  Versions versions;
  listVersions(*this, when, maxSize, versions);
  for (auto &[own, version] : llvm::reverse(versions))
    general = getVersioned(own, std::move(version), std::move(general));
  return general;
}

void LoopNest::specialize(const Assumptions &facts) {
  auto holds = [&](const RangeCheck &rangeCheck) {
    return rangeCheck.size == kMaxInt &&
           facts.provesLessEqual(0, rangeCheck.value);
  };
  foldBranches(*this, [&](const Predicate &predicate) {
    return llvm::all_of(predicate, holds) ? std::optional(true) : std::nullopt;
  });
}

void LoopNest::walkSegments(
    function_ref<void(const WriteSegment &)> visit) const {
  if (segment)
    visit(*segment);
  for (const LoopNest &part : getParts())
    part.walkSegments(visit);
}

void LoopNest::clearSegments() {
  segment.reset();
  for (LoopNest &part : getParts())
    part.clearSegments();
}

SmallVector<InductionVar> LoopNest::getExecutedLoops() const {
  SmallVector<InductionVar> executed = loops;
  if (blocking)
    std::swap(executed[blocking->position], executed[blocking->position + 1]);
  return executed;
}
