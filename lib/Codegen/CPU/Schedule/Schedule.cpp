//===- Schedule.cpp - Chooses the nest of a CPU kernel --------------------===//

#include "Schedule.h"

#include "../../MachineModel/CompileBudget.h"
#include "../../Tile/Strides.h"
#include "CacheBlocking.h"
#include "LoopOrder.h"
#include "LoopPeeling.h"
#include "LoopVersioning.h"
#include "PromoteShortRows.h"
#include "SplitWindowReduction.h"
#include "TileSizes.h"

using namespace mlir;
using namespace mlir::reblock;

namespace {
class Scheduler {
public:
  Scheduler(RangeCheck mayCall, const TileContext &context)
      : mayCall(std::move(mayCall)), context(context), model(context.model),
        factory(context.factory) {}

  /// `peelBudget` bounds how many more induction variables may have their
  /// borders split off.
  LoopNest schedule(Assignment assignment, unsigned peelBudget) {
    if (!assignment.isEmpty())
      assignment.simplify(factory);
    if (assignment.isEmpty())
      return {};
    if (std::optional<LoopNest> nest = splitSources(assignment, peelBudget))
      return std::move(*nest);
    if (peelBudget == CompileBudget::kMaxPeeledLoopCount)
      blockReductionRows(assignment, factory, model);
    if (peelBudget != 0)
      for (size_t position : findLoopsToPeel(
               assignment, peelBudget == CompileBudget::kMaxPeeledLoopCount))
        if (std::optional<LoopNest> nest =
                peel(assignment, position, peelBudget))
          return std::move(*nest);
    padReductionsToMaxTripCount(assignment, model.maxPaddedReductionLength,
                                factory);
    return scheduleWhole(assignment);
  }

  LoopNest schedule(Promotion promotion) {
    // A range in the buffer is never worth a call.
    RangeCheck never{-1, kMaxInt};
    Scheduler copyInScheduler(never, {model, factory, /*isLarge=*/false,
                                      /*keepsWriteOrder=*/false});
    LoopNest fill = copyInScheduler.schedule(
        std::move(promotion.copyIn), CompileBudget::kMaxPeeledLoopCount);
    if (std::optional<KernelVersion> &faster = promotion.fasterCopyIn)
      fill = LoopNest::getVersioned(
          faster->predicate,
          copyInScheduler.schedule(std::move(faster->assignment),
                                   CompileBudget::kMaxPeeledLoopCount),
          std::move(fill));
    LoopNest nest{promotion.loops};
    llvm::erase_if(nest.loops,
                   [](const InductionVar &loop) { return loop.extent == 1; });
    nest.body = PromotedPair{
        promotion.bufferBytes,
        {std::move(fill), schedule(std::move(promotion.copyOut),
                                   CompileBudget::kMaxPeeledLoopCount)}};
    return nest;
  }

  LoopNest scheduleScalar(const Assignment &assignment) {
    SmallVector<int64_t> limits(assignment.domain.ivs.size(), 1);
    return tileForAnySize(assignment, limits, context);
  }

private:
  LoopNest scheduleWhole(const Assignment &assignment) {
    auto tile = [&] {
      return tileForAnySize(assignment, getLimits(assignment), context);
    };
    std::optional<MemcpyIdiom> idiom = MemcpyIdiom::match(assignment);
    if (!idiom)
      return tile();
    Predicate when{idiom->isWorthCall(model), mayCall};
    dropImpliedRangeChecks(when);
    if (llvm::any_of(when, provablyFails))
      return tile();
    LoopNest calls{idiom->getLoops(), *idiom};
    return when.empty() ? calls : LoopNest::getVersioned(when, calls, tile());
  }

  /// A tile that takes the whole of `iv` decides its range checks at compile
  /// time.
  bool fitsInTile(const Assignment &assignment, const InductionVar &iv) const {
    int64_t maxLength = model.maxUnpeeledRowVectors * model.vectorBytes /
                        getLaneBytes(assignment.scalarExpr);
    Stride dest = Strides(assignment).getDest(iv);
    return dest.isStatic && dest.estimate != 0 && dest.estimate <= maxLength &&
           provablyLessEqual(iv.extent, maxLength / dest.estimate);
  }

  /// Splits the outermost loop along which the source changes, so that each
  /// part is scheduled for its own source.
  std::optional<LoopNest> splitSources(const Assignment &assignment,
                                       unsigned peelBudget) {
    SmallVector<RangeCheck> rangeChecks;
    assignment.scalarExpr.walk([&](const ScalarExpr &node) {
      if (node.choosesSource())
        llvm::append_range(rangeChecks, node.rangeChecks);
    });
    for (auto [position, iv] : llvm::enumerate(assignment.domain.ivs)) {
      for (const RangeCheck &rangeCheck : rangeChecks) {
        if (sourceSplitBudget == 0 || !rangeCheck.value.dependsOn(iv.id) ||
            fitsInTile(assignment, iv))
          continue;
        auto splitRow = [&](const Assignment &row, size_t rowPosition) {
          return splitAtRangeCheck(row, rowPosition, rangeCheck, factory)
              .transform([&](PeeledLoops parts) {
                --sourceSplitBudget;
                return scheduleParts(std::move(parts), peelBudget, peelBudget);
              });
        };
        if (std::optional<LoopNest> nest =
                scheduleInRows(assignment, position, splitRow))
          return nest;
      }
    }
    return std::nullopt;
  }

  /// The induction variables whose range checks would otherwise be tested every
  /// few lanes, innermost first.
  SmallVector<size_t> findLoopsToPeel(const Assignment &assignment,
                                      bool isFirstPeel) const {
    ArrayRef<InductionVar> ivs = assignment.domain.ivs;
    Strides strides(assignment);
    int64_t width = model.vectorBytes / getLaneBytes(assignment.scalarExpr);
    SmallVector<RangeCheck> rangeChecks = getBoundaryChecks(assignment);
    // A dynamic channel count may be small, and the interior joins its ranges.
    int64_t shortStep = model.peelStrideVectors * width;
    if (!ivs.empty() && !ivs.back().extent.isConstant() && isFirstPeel &&
        llvm::any_of(ivs,
                     [&](const InductionVar &outer) {
                       return strides.continues(outer, ivs.back());
                     }) &&
        llvm::none_of(rangeChecks, [&](const RangeCheck &rangeCheck) {
          return rangeCheck.value.dependsOn(ivs.back().id);
        }))
      shortStep = std::max(shortStep, model.peelStridePixels *
                                          estimate(ivs.back().extent));

    SmallVector<std::pair<int64_t, size_t>> found;
    for (const RangeCheck &rangeCheck : rangeChecks) {
      const InductionVar *longest = nullptr;
      int64_t step = kMaxInt;
      for (const InductionVar &iv : ivs) {
        if (!rangeCheck.value.dependsOn(iv.id))
          continue;
        step = std::min(step, strides.getLeastSource(iv).value_or(kMaxInt));
        auto getLength = [](const InductionVar &each) {
          return each.extent.getConstant().value_or(kMaxInt);
        };
        if (!longest || getLength(iv) > getLength(*longest))
          longest = &iv;
      }
      if (!longest ||
          provablyLessEqual(longest->extent, CompileBudget::kMaxBorderWidth))
        continue;
      Stride dest = strides.getDest(*longest);
      step = std::min(step, dest.estimate);
      if ((step < shortStep && !fitsInTile(assignment, *longest)) ||
          assignment.scalarExpr.isInReductionExtent(longest->id))
        found.emplace_back(step, longest - ivs.begin());
    }
    llvm::sort(found);
    return llvm::to_vector(llvm::make_second_range(found));
  }

  /// Splits borders of a static width where that can be had, by making a
  /// version for sizes that are not tiny.
  std::optional<LoopNest> peel(const Assignment &assignment, size_t position,
                               unsigned peelBudget) {
    Expr extent = assignment.domain.ivs[position].extent;
    bool hasBoundaryModes = !getBoundaryModeRanges(assignment).empty();
    for (int64_t least = 2;
         !extent.isConstant() && least <= CompileBudget::kMaxAssumedSize;
         least *= 2) {
      KernelVersion large = assumeSizesAtLeast(assignment, extent, least);
      std::optional<PeeledLoops> peeled =
          peelBoundaryIterations(large.assignment, position, factory);
      // A border that is wider than the row would wrap around several times.
      int64_t maxWidth = hasBoundaryModes ? least : kMaxInt;
      auto isNarrow = [&](const Assignment &border) {
        std::optional<int64_t> width =
            border.domain.ivs[position].extent.getConstant();
        return width && *width <= maxWidth;
      };
      if (!peeled || !isNarrow(peeled->before) || !isNarrow(peeled->after))
        continue;
      std::optional<LoopNest> nest =
          peelInRows(large.assignment, position, peelBudget);
      if (!nest || large.predicate.empty())
        return nest;
      SmallVector<int64_t> limits = getLimits(assignment);
      for (auto [iv, limit] : llvm::zip(assignment.domain.ivs, limits))
        limit = std::min<int64_t>(iv.extent.isConstant() ? limit : 1,
                                  CompileBudget::kMaxAssumedSize);
      limits[position] = 1;
      return LoopNest::getVersioned(
          large.predicate, std::move(*nest),
          tileForAnySize(assignment, limits, context));
    }
    return peelInRows(assignment, position, peelBudget);
  }

  /// Lets `splitRow` schedule the loops from `position` inward. Its parts share
  /// the outer loops, so each row is still visited once.
  std::optional<LoopNest> scheduleInRows(
      const Assignment &assignment, size_t position,
      function_ref<std::optional<LoopNest>(const Assignment &, size_t)>
          splitRow) {
    Assignment row = assignment;
    SmallVector<InductionVar> loops;
    SmallVectorImpl<InductionVar> &ivs = row.domain.ivs;
    unsigned peeledId = ivs[position].id;
    Strides strides(row);
    int64_t line = model.cacheLineBytes / getLaneBytes(row.scalarExpr);
    for (const InductionVar &iv :
         orderLoops(row, 1, context.keepsWriteOrder, model)) {
      if (iv.id == peeledId)
        break;
      if (strides.isShort(iv, line))
        continue;
      loops.push_back(iv);
      llvm::erase_if(
          ivs, [&](const InductionVar &other) { return other.id == iv.id; });
    }
    position =
        llvm::find_if(
            ivs, [&](const InductionVar &iv) { return iv.id == peeledId; }) -
        ivs.begin();

    std::optional<LoopNest> nest = splitRow(row, position);
    if (!nest)
      return std::nullopt;
    LoopNest rows{loops, Sequence{{std::move(*nest)}}};
    if (!context.keepsWriteOrder)
      rows.blocking = blockSmallStrideLoop(assignment, loops, model);
    return rows.hoistVersioning(model.maxUnswitchedInstructions);
  }

  std::optional<LoopNest> peelInRows(const Assignment &assignment,
                                     size_t position, unsigned peelBudget) {
    return scheduleInRows(
        assignment, position, [&](const Assignment &row, size_t rowPosition) {
          std::optional<LoopNest> nest = peelRow(row, rowPosition, peelBudget);
          KernelVersion interior = assumeInteriorRow(row);
          if (nest && model.versionsInteriorRows && !interior.predicate.empty())
            if (std::optional<LoopNest> fast =
                    peelRow(interior.assignment, rowPosition, peelBudget))
              nest = LoopNest::getVersioned(interior.predicate,
                                            std::move(*fast), std::move(*nest));
          return nest;
        });
  }

  std::optional<LoopNest> peelRow(const Assignment &row, size_t position,
                                  unsigned peelBudget) {
    return peelBoundaryIterations(row, position, factory)
        .transform([&](PeeledLoops parts) {
          return scheduleParts(std::move(parts), peelBudget - 1,
                               /*borderBudget=*/0);
        });
  }

  LoopNest scheduleParts(PeeledLoops parts, unsigned interiorBudget,
                         unsigned borderBudget) {
    Sequence sequence;
    sequence.parts.push_back(schedule(std::move(parts.before), borderBudget));
    sequence.parts.push_back(
        schedule(std::move(parts.interior), interiorBudget));
    sequence.parts.push_back(schedule(std::move(parts.after), borderBudget));
    llvm::erase_if(sequence.parts,
                   [](const LoopNest &part) { return part.isEmpty(); });
    return LoopNest{{}, std::move(sequence)};
  }

  /// The most values of each induction variable that a tile may take.
  static SmallVector<int64_t> getLimits(const Assignment &assignment) {
    return llvm::map_to_vector(
        assignment.domain.ivs, [&](const InductionVar &iv) -> int64_t {
          if (assignment.scalarExpr.isInReductionExtent(iv.id))
            return 1;
          if (std::optional<int64_t> extent = iv.extent.getConstant())
            return *extent;
          // A border of a few iterations is not worth versions for its length.
          return provablyLessEqual(iv.extent, CompileBudget::kMaxBorderWidth)
                     ? 1
                     : kMaxInt;
        });
  }

  /// Where long ranges may go to the C library.
  RangeCheck mayCall;
  TileContext context;
  const CpuModel &model;
  InductionVarFactory &factory;
  unsigned sourceSplitBudget = CompileBudget::kMaxSourceSplitCount;
};
} // namespace

LoopNest reblock::scheduleLoopNest(const KernelEmitContext &emitContext,
                                   const MemoryFootprint &footprint,
                                   const CpuModel &model) {
  const Assignment &assignment = emitContext.kernel.assignment;
  InductionVarFactory &factory = emitContext.kernel.factory;
  bool keepsWriteOrder =
      footprint.repeatsReads || provablyLessEqual(0, footprint.isSmall.value);
  TileContext context{model, factory, provablyFails(footprint.fitsInCache),
                      keepsWriteOrder};
  Scheduler scheduler(footprint.fitsInCache, context);
  if (emitContext.isFallback)
    return scheduler.scheduleScalar(assignment);
  if (std::optional<Promotion> promotion =
          splitWindowReduction(assignment, model, factory))
    return scheduler.schedule(std::move(*promotion));

  if (context.isLarge && !footprint.repeatsReads)
    if (std::optional<LoopNest> nest =
            blockForCache(assignment, footprint.loadsMiss, context))
      return std::move(*nest);

  LoopNest nest =
      scheduler.schedule(assignment, CompileBudget::kMaxPeeledLoopCount);
  if (std::optional<ShortRows> rows =
          promoteShortRows(assignment, model, footprint.isSmall, factory)) {
    Assumptions longRows;
    Expr variable = rows->length.dropConstantTerm();
    if (const Atom *atom = variable.getAtom())
      longRows.assumeAtLeast(*atom, rows->maxLength + 1 -
                                        rows->length.getConstantTerm());
    nest.specialize(longRows);
    nest = LoopNest::getVersioned(
        {{rows->length - 1, rows->maxLength}},
        scheduler.schedule(std::move(rows->promotion)), std::move(nest));
  }
  for (KernelVersion &version :
       assumeFewChannels(assignment, model.maxVersionedChannelCount)) {
    // Its versions for short rows are not worth their compile time.
    nest = scheduler
               .schedule(std::move(version.assignment),
                         CompileBudget::kMaxPeeledLoopCount)
               .getFirstVersions(version.predicate, std::move(nest),
                                 CompileBudget::kMaxChannelVersionSize);
  }
  return nest;
}
