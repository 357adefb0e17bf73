//===- SplitWindowReduction.cpp - Adds a window's rows before its columns -===//

#include "SplitWindowReduction.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "reblock/Dialect/ElementTypes.h"

using namespace mlir;
using namespace mlir::reblock;

using Kind = ScalarExpr::Kind;

/// Finds the sum in `scalarExpr`, and adds the range checks around it to
/// `rangeChecks`.
static ScalarExpr *findReduction(ScalarExpr &scalarExpr,
                                 Predicate &rangeChecks) {
  if (scalarExpr.kind == Kind::Reduction)
    return &scalarExpr;
  for (ScalarExpr &operand : scalarExpr.operands) {
    if (ScalarExpr *sum = findReduction(operand, rangeChecks)) {
      llvm::append_range(rangeChecks, scalarExpr.rangeChecks);
      return sum;
    }
    if (scalarExpr.kind == Kind::Select)
      break;
  }
  return nullptr;
}

static bool dependsOnlyOn(const Expr &expr, ArrayRef<InductionVar> ivs) {
  bool isOwn = true;
  expr.walk([&](const Atom &atom) {
    isOwn &=
        !atom.isVariable() || llvm::any_of(ivs, [&](const InductionVar &iv) {
          return atom.isInductionVar(iv.id);
        });
  });
  return isOwn;
}

static Expr atZero(Expr expr, ArrayRef<InductionVar> ivs) {
  for (const InductionVar &iv : ivs)
    expr = expr.replaceInductionVar(iv.id, 0);
  return expr;
}

namespace {
struct Span {
  void add(int64_t value) {
    first = std::min(first, value);
    last = std::max(last, value);
  }
  int64_t getLength() const { return last - first + 1; }

  int64_t first = kMaxInt, last = kMinInt;
};

/// Reads the addend's address as `row + patch * patchStride + tap`.
class WindowSplitter {
public:
  WindowSplitter(const Assignment &assignment, InductionVarFactory &factory)
      : copyOut(assignment), factory(factory) {}

  std::optional<Promotion> split(const CpuModel &model) {
    sum = findReduction(copyOut.scalarExpr, outerChecks);
    if (!sum || sum->sumOrder != SumOrder::ByDimension ||
        sum->reductions.size() < 2 || !areStatic(sum->reductions))
      return std::nullopt;
    const ScalarExpr &addend = sum->operands.front();
    if (addend.kind != Kind::Select || !addend.operands[1].isZero() ||
        addend.operands[0].kind != Kind::Load)
      return std::nullopt;
    load = addend.operands[0];
    rowChecks = addend.rangeChecks;
    if (!findColumn() || !isWorthwhile(model))
      return std::nullopt;
    // A row that is outside the domain may have no patches to read.
    llvm::copy_if(copyOut.domain.rangeChecks, std::back_inserter(outerChecks),
                  [&](const RangeCheck &rangeCheck) {
                    return !dependsOnAny(rangeCheck, getColumn());
                  });
    if (!extractTapChecks(outerChecks) || !extractTapChecks(rowChecks) ||
        !splitAddress() || !measureSpans())
      return std::nullopt;
    return getPromotion(model);
  }

private:
  /// Finds the induction variable that goes on by one patch, where the sum goes
  /// back.
  bool findColumn() {
    const InductionVar &reduction = sum->reductions.back();
    ArrayRef<InductionVar> ivs = copyOut.domain.ivs;
    for (const RangeCheck &rangeCheck : rowChecks) {
      std::optional<Expr> back = rangeCheck.value.getStride(reduction.id);
      const InductionVar *found =
          llvm::find_if(ivs, [&](const InductionVar &iv) {
            return rangeCheck.value.getStride(iv.id) == 1;
          });
      if (!back || !provablyLessEqual(*back, -1) || found == ivs.end())
        continue;
      position = found - ivs.begin();
      inner.assign(found + 1, ivs.end());
      inner.push_back(reduction);
      patch = rangeCheck;
      rowChecks.erase(&rangeCheck);
      return areStatic(inner);
    }
    return false;
  }

  bool isWorthwhile(const CpuModel &model) const {

    return provablyInside(inner.back().extent - model.minSplitTapCount,
                          model.maxSplitTapCount - model.minSplitTapCount +
                              1) &&
           provablyLessEqual(model.minSplitRowCount,
                             countIterations(getRows())) &&
           provablyLessEqual(countIterations(ArrayRef(inner).drop_back()) *
                                 getElementBytes(load.type),
                             model.vectorBytes - 1);
  }

  const InductionVar &getColumn() const { return copyOut.domain.ivs[position]; }

  ArrayRef<InductionVar> getRows() const {
    return ArrayRef(sum->reductions).drop_back();
  }

  /// Moves the range checks that are on the taps alone to `tapChecks`. The
  /// others must be the same for a whole row.
  bool extractTapChecks(Predicate &rangeChecks) {
    auto isOnTaps = [&](const RangeCheck &rangeCheck) {
      return rangeCheck.size.isConstant() &&
             dependsOnlyOn(rangeCheck.value, inner);
    };
    llvm::copy_if(rangeChecks, std::back_inserter(tapChecks), isOnTaps);
    llvm::erase_if(rangeChecks, isOnTaps);
    return llvm::none_of(rangeChecks, [&](const RangeCheck &rangeCheck) {
      return dependsOnAny(rangeCheck, inner) ||
             dependsOnAny(rangeCheck, getColumn());
    });
  }

  bool splitAddress() {
    const Expr &address = load.coordinates.front();
    patchStride = address.getStride(getColumn().id).value_or(0);
    Expr rest = address - patch.value * patchStride;
    row = atZero(rest, inner);
    tap = rest - row;
    firstPatch = atZero(atZero(patch.value, inner), getColumn());
    shift = patch.value - firstPatch - getColumn().getValue();
    return patchStride.isConstant() && patchStride.getConstantTerm() > 0 &&
           !firstPatch.hasInductionVars() && !patch.size.hasInductionVars() &&
           dependsOnlyOn(tap, inner) && dependsOnlyOn(shift, inner);
  }

  bool measureSpans() {
    auto extents = llvm::map_to_vector(inner, [](const InductionVar &iv) {
      return iv.extent.getConstantTerm();
    });
    SmallVector<int64_t> strides = computeStrides(extents);
    for (int64_t index : llvm::seq(computeProduct(extents))) {
      SmallVector<int64_t> iteration = delinearize(index, strides);
      auto evaluate = [&](const Expr &expr) {
        return expr.evaluate([&](const Atom &atom) {
          auto isIt = [&](const InductionVar &iv) { return iv.id == atom.id; };
          return iteration[llvm::find_if(inner, isIt) - inner.begin()];
        });
      };
      if (llvm::all_of(tapChecks, [&](const RangeCheck &rangeCheck) {
            return provablyInside(evaluate(rangeCheck.value), rangeCheck.size);
          })) {
        taps.add(evaluate(tap));
        shifts.add(evaluate(shift));
      }
    }
    // The taps must be dense, or the rows' sum would add what nobody reads.
    return taps.first <= taps.last &&
           taps.getLength() <= computeProduct(extents);
  }

  /// Adds `length` taps of each row, for `patches` from `origin`.
  Assignment getFill(const InductionVar &patches, const Expr &origin,
                     int64_t length, int64_t pitch) {
    InductionVar lane = factory.create(length);
    Expr index = origin + patches.getValue();
    ScalarExpr read = load;
    read.coordinates = {row + index * patchStride + taps.first +
                        lane.getValue()};
    ScalarExpr rows = ScalarExpr::getReduction(
        getRows(),
        ScalarExpr::getSelect(rowChecks, read,
                              ScalarExpr::getScalar({}, load.type, 0)),
        SumOrder::ByDimension);
    rows.type = getAccumulatorType(load.type);
    return {{{patches, lane}, llvm::to_vector(outerChecks)},
            patches.getValue() * pitch + lane.getValue(),
            ScalarExpr::getSelect(RangeCheck{index, patch.size}, rows,
                                  ScalarExpr::getScalar({}, rows.type, 0))};
  }

  /// Whether `length` taps of any patch of any row end inside the source.
  RangeCheck canRead(int64_t length) const {
    Expr end = atZero(row, getRows()) + (patch.size - 1) * patchStride +
               taps.first + length;
    for (const InductionVar &iv : getRows()) {
      std::optional<Expr> stride = row.getStride(iv.id);
      if (!stride)
        return {-1, kMaxInt};
      end = end + max(*stride * (iv.extent - 1), 0);
    }
    return {load.size - end, kMaxInt};
  }

  std::optional<Promotion> getPromotion(const CpuModel &model) {

    Type type = getAccumulatorType(load.type);
    int64_t laneBytes = getElementBytes(type), pitch = taps.getLength();
    // One vector that reads too much is quicker than two that do not.
    if (pitch * laneBytes < model.vectorBytes)
      pitch = static_cast<int64_t>(llvm::PowerOf2Ceil(pitch));
    int64_t halo = shifts.getLength() - 1;
    int64_t maxColumns = model.getScratchBytes() / (pitch * laneBytes) - halo;
    if (maxColumns / 2 < halo || maxColumns < 1)
      return std::nullopt;

    // If a window's rows of a chunk fit in the L1 cache, the chunk goes down
    // the image, and each line is fetched once.
    int64_t cachedColumns = model.getCachedWindowBytes() /
                                getElementBytes(load.type) /
                                patchStride.getConstantTerm() /
                                countIterations(getRows()).getConstantTerm() -
                            halo;
    bool goesDown = cachedColumns >= std::max(model.minCachedHaloCount * halo,
                                              model.minCachedColumnCount);
    if (goesDown)
      maxColumns = std::min(maxColumns, cachedColumns);

    Chunks chunks(getColumn().extent, maxColumns, factory);
    InductionVar patches = factory.create(chunks.inside.extent + halo);
    Expr origin = firstPatch + chunks.origin + shifts.first;
    Assignment fill = getFill(patches, origin, taps.getLength(), pitch);
    std::optional<KernelVersion> wide;
    if (pitch != taps.getLength())
      wide = {{canRead(pitch)}, getFill(patches, origin, pitch, pitch)};

    Expr column = chunks.inside.getValue() + shift - shifts.first;
    sum->operands = {ScalarExpr::getSelect(
        tapChecks,
        ScalarExpr::getScratchLoad(type, column * pitch + tap - taps.first),
        ScalarExpr::getScalar({}, type, 0))};
    sum->reductions = {inner.back()};
    copyOut.domain.replace(position, chunks.inside,
                           chunks.origin + chunks.inside.getValue(),
                           copyOut.getExprs());
    SmallVectorImpl<InductionVar> &ivs = copyOut.domain.ivs;
    SmallVector<InductionVar> loops(ivs.begin(), ivs.begin() + position);
    // With a stride, the loop over rows is followed by one over its phases.
    auto rows =
        llvm::find_if(llvm::reverse(loops), [&](const InductionVar &loop) {
          return !provablyLessEqual(loop.extent, model.maxPhaseCount);
        });
    bool isOutsideRows = goesDown && rows != loops.rend();
    loops.insert(isOutsideRows ? &*rows : loops.end(), chunks.loop);
    ivs.erase(ivs.begin(), ivs.begin() + position);
    return Promotion{loops, fill, copyOut, model.getScratchBytes(), wide};
  }

  Assignment copyOut;
  InductionVarFactory &factory;
  ScalarExpr *sum = nullptr;
  ScalarExpr load{Kind::Load, {}};
  /// Of the column among the domain's induction variables.
  size_t position = 0;
  /// The induction variables after the column, and the sum's last one.
  SmallVector<InductionVar> inner;
  Predicate outerChecks, rowChecks, tapChecks;
  /// Its value is `firstPatch + column + shift`.
  RangeCheck patch;
  Expr row, patchStride, tap, firstPatch, shift;
  Span taps, shifts;
};
} // namespace

std::optional<Promotion>
reblock::splitWindowReduction(const Assignment &assignment,
                              const CpuModel &model,
                              InductionVarFactory &factory) {
  return WindowSplitter(assignment, factory).split(model);
}
