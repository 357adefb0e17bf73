//===- RejoinConcat.cpp - Slices of one tensor as one map -----------------===//
//
// If the operands of a concat all read one tensor, it is often a single map: a
// roll is a wrap pad and a crop, and strided slices are a transpose or patches.
//
//===----------------------------------------------------------------------===//

#include "Access.h"
#include "Rewrites.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::reblock;

/// Applies `access` to the operand of its source's producer instead, if that
/// neither fills nor adds.
static LogicalResult readThroughProducer(Access &access, SymbolScope &scope,
                                         InductionVarFactory &factory) {
  MovementOpInterface op = getMovement(access.source.getDefiningOp());
  if (!op)
    return readThroughGather(access, scope);
  if (isSureToFail(op, scope))
    return failure();
  IndexMap map = op.getIndexMap(scope);
  if (llvm::is_contained(map.extents, 0) ||
      llvm::is_contained(map.getSourceSizes(), 0))
    return failure();
  SourceIndexing indexing =
      map.computeSourceIndexing(access.coordinates, factory);
  if (!indexing.reductions.empty() || !indexing.rangeChecks.empty() ||
      llvm::any_of(indexing.coordinates, [](const Expr &coordinate) {
        return coordinate.getComplexity() > kMaxChainComplexity;
      }))
    return failure();
  access.source = op.getSource();
  access.coordinates = indexing.coordinates;
  return success();
}

namespace {
class ConcatRejoiner {
public:
  ConcatRejoiner(tensor::ConcatOp op, TensorBuilder &tensors)
      : op(op), tensors(tensors), axis(op.getDim()),
        sizes(tensors.getSizes(op)) {}

  Value rejoin() {
    if (failed(findCommonSource()))
      return {};
    Value result = rejoinAsLoops();
    return result ? result : rejoinAsPad();
  }

private:
  /// Describes each operand as an access to the nearest tensor that all derive
  /// from.
  LogicalResult findCommonSource() {
    SmallVector<InductionVar> loops = factory.create(sizes);
    std::vector<SmallVector<Access, 0>> chains;
    for (Value input : op.getInputs()) {
      // Operands of one length share their loop, so that their coordinates
      // compare.
      Expr length = tensors.getSizes(input)[axis];
      if (length == 0)
        continue;
      if (chains.empty() || length != loops[axis].extent)
        loops[axis] = factory.create(length);
      Access access{input, loops, getValues(loops)};
      SmallVector<Access, 0> &chain = chains.emplace_back(1, access);
      while (chain.size() <= kMaxChainLength &&
             succeeded(readThroughProducer(access, tensors.scope, factory)))
        chain.push_back(access);
    }
    if (chains.size() < 2)
      return failure();
    for (const Access &candidate : chains.front()) {
      parts.clear();
      for (ArrayRef<Access> chain : chains) {
        const Access *part = llvm::find_if(chain, [&](const Access &each) {
          return each.source == candidate.source;
        });
        if (part == chain.end())
          break;
        parts.push_back(*part);
      }
      if (parts.size() == chains.size())
        return success();
    }
    return failure();
  }

  /// Whether part `index` is part `base` moved by `count` times what moves part
  /// 0 to part `unit`.
  bool isShifted(size_t index, size_t base, size_t unit, int64_t count) const {
    return llvm::all_of(
        llvm::seq(parts[0].coordinates.size()), [&](size_t dim) {
          Expr shift = parts[unit].coordinates[dim] - parts[0].coordinates[dim];
          return !shift.hasInductionVars() &&
                 parts[index].coordinates[dim] ==
                     parts[base].coordinates[dim] + shift * count;
        });
  }

  /// Turns the operand index into loops, if the parts differ only by offsets
  /// that are linear in the digits of that index.
  Value rejoinAsLoops() {
    Access whole = parts.front();
    if (llvm::any_of(parts, [&](const Access &part) {
          return part.loops[axis].id != whole.loops[axis].id;
        }))
      return {};
    for (size_t unit = 1; unit < parts.size();) {
      size_t remaining = parts.size() / unit, radix = 1;
      while (radix < remaining &&
             isShifted(radix * unit, 0, unit, static_cast<int64_t>(radix)))
        ++radix;
      while (remaining % radix != 0)
        --radix;
      if (radix == 1)
        return {};
      for (size_t index = 0; index < parts.size(); index += unit)
        if (size_t digit = index / unit % radix; !isShifted(
                index, index - digit * unit, unit, static_cast<int64_t>(digit)))
          return {};
      InductionVar loop = factory.create(static_cast<int64_t>(radix));
      whole.loops.insert(whole.loops.begin() + axis, loop);
      for (auto [coordinate, first, shifted] :
           llvm::zip_equal(whole.coordinates, parts[0].coordinates,
                           parts[unit].coordinates))
        coordinate = coordinate + (shifted - first) * loop.getValue();
      unit *= radix;
    }
    return buildAccess(tensors, whole, sizes, factory);
  }

  /// Whether the parts lie along a dimension of `size` with `low` padding.
  bool matchesPad(PadMode mode, const Expr &low, const Expr &size) const {
    Expr begin = -low;
    for (const Access &part : parts) {
      const InductionVar &loop = part.loops[axis];
      Expr index = begin + loop.getValue(), end = begin + loop.extent;
      auto getImage = [&](bool isLow) -> Expr {
        if (mode == PadMode::Wrap)
          return isLow ? index + size : index - size;
        if (mode == PadMode::Edge)
          return isLow ? 0 : size - 1;
        int64_t skip = mode == PadMode::Reflect;
        return isLow ? skip - 1 - index : size * 2 - 1 - skip - index;
      };
      const Expr &actual = part.coordinates[axis];
      if (!provablyEqual(actual, index) &&
          !(provablyLessEqual(end, 0) &&
            provablyEqual(actual, getImage(true))) &&
          !(provablyLessEqual(size, begin) &&
            provablyEqual(actual, getImage(false))))
        return false;
      begin = end;
    }
    return true;
  }

  /// A pad along the axis, and a crop where that is too long.
  Value rejoinAsPad() {
    Value source = parts.front().source;
    SmallVector<Expr> sourceSizes = tensors.getSizes(source);
    if (sourceSizes.size() != sizes.size())
      return {};
    for (size_t dim : llvm::seq(sizes.size()))
      for (const Access &part : parts)
        if (dim != axis &&
            (sourceSizes[dim] != sizes[dim] ||
             part.coordinates[dim] != part.loops[dim].getValue()))
          return {};
    SmallVector<Expr> low(sizes.size()), high(sizes.size());
    // The first part that starts at element 0 and is not in the border sets the
    // padding.
    for (const Access &part : parts) {
      for (PadMode mode : {PadMode::Wrap, PadMode::Reflect, PadMode::Symmetric,
                           PadMode::Edge}) {
        if (part.coordinates[axis] != part.loops[axis].getValue() ||
            !matchesPad(mode, low[axis], sourceSizes[axis]))
          continue;
        high[axis] = max(sizes[axis] - low[axis] - sourceSizes[axis], 0);
        SmallVector<OpFoldResult> before = tensors.emit(low);
        Value padded = tensors.builder.createOrFold<PadOp>(
            tensors.loc, source, before, tensors.emit(high), mode);
        return tensors.slice(padded, SmallVector<Expr>(sizes.size()), sizes);
      }
      low[axis] = low[axis] + part.loops[axis].extent;
    }
    return {};
  }

  tensor::ConcatOp op;
  TensorBuilder &tensors;
  size_t axis;
  SmallVector<Expr> sizes;
  InductionVarFactory factory;
  SmallVector<Access, 0> parts;
};
} // namespace

Value reblock::rejoinConcat(tensor::ConcatOp op, TensorBuilder &tensors) {
  return ConcatRejoiner(op, tensors).rejoin();
}
