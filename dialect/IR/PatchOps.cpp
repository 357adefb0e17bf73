//===- PatchOps.cpp - extract_patches and accumulate_patches --------------===//

#include "Builders.h"

using namespace mlir;
using namespace mlir::reblock;

namespace {
struct PatchGeometry {
  /// Reads the parameters and applies (C1).
  template <typename OpTy>
  PatchGeometry(OpTy op, ShapeRule &rule)
      : sizes(rule.getScope().getSizes(op.getSource())),
        padding(op.getPadding()), order(op.getOrder()),
        firstSpatialDim(getFirstSpatialDim(op.getLayout())) {
    size_t length = op.getWindow().size();
    rule.getList("window", op.getWindow(), {}, length);
    rule.getList("strides", op.getStrides(), {}, length);
    rule.getList("dilations", op.getDilations(), {}, length);
    size_t numPaddings = padding == WindowPadding::Explicit ? length : 0;
    low = rule.getList("low", op.getStaticLow(), op.getLow(), numPaddings);
    high = rule.getList("high", op.getStaticHigh(), op.getHigh(), numPaddings);
    low.resize(length);
    high.resize(length);
    auto count = static_cast<int64_t>(length);
    auto rank = static_cast<int64_t>(sizes.size());
    if (!rule.require(rank == count + 2,
                      {"expected rank {} for {} window sizes, but got rank {}",
                       {count + 2, count, rank}}))
      return;
    for (int64_t i : llvm::seq(count))
      window.push_back({op.getWindow()[i], op.getStrides()[i],
                        op.getDilations()[i], firstSpatialDim + i});
  }

  /// Applies (C2) to (C4) to an image of `length` along `dim`.
  Slide slide(ShapeRule &rule, const WindowDim &dim, const Expr &length) const {
    if (padding == WindowPadding::Same)
      return dim.slideSame(rule, length);
    return dim.slide(rule, length, low[dim.dim - firstSpatialDim],
                     high[dim.dim - firstSpatialDim]);
  }

  Expr getVolume(ShapeRule &rule) const {
    Expr volume = 1;
    for (const WindowDim &dim : window)
      volume = rule.multiply(volume, dim.size, "window volume", dim.dim);
    return volume;
  }

  int64_t getChannelDim() const {
    return firstSpatialDim == 1 ? std::ssize(sizes) - 1 : 1;
  }

  /// The map of `extract_patches`, from a tensor of `image`.
  IndexMap getMap(ShapeRule &rule, ArrayRef<Expr> image) const {
    IndexMap map;
    map.addSharedAxis(image.front());
    SmallVector<unsigned> patchIvs;
    for (const WindowDim &dim : window) {
      auto [count, before, after] = slide(rule, dim, image[dim.dim]);
      unsigned position = map.addInductionVar(count),
               tap = map.addInductionVar(dim.size);
      map.source.push_back({image[dim.dim],
                            {{position, dim.stride}, {tap, dim.dilation}},
                            -before,
                            before == 0 && after == 0 ? BoundaryMode::None
                                                      : BoundaryMode::Constant,
                            /*isWindow=*/true});
      map.dest.push_back(map.getRadixAxis(position));
      patchIvs.push_back(tap);
    }
    int64_t channelDim = getChannelDim();
    unsigned channel = map.addInductionVar(image[channelDim]);
    patchIvs.insert(order == ChannelOrder::DCR ? patchIvs.end()
                                               : patchIvs.begin(),
                    channel);
    map.source.insert(map.source.begin() + channelDim,
                      map.getRadixAxis(channel));
    map.dest.insert(map.dest.begin() + channelDim, map.getRadixAxis(patchIvs));
    return map;
  }

  SmallVector<Expr> sizes, low, high;
  SmallVector<WindowDim> window;
  WindowPadding padding;
  ChannelOrder order;
  int64_t firstSpatialDim;
};
} // namespace

void ExtractPatchesOp::build(OpBuilder &builder, OperationState &state,
                             Value source, const WindowGeometry &window,
                             WindowPadding padding, ArrayRef<OpFoldResult> low,
                             ArrayRef<OpFoldResult> high, Value value,
                             Layout layout, ChannelOrder order) {
  SplitList before(low), after(high);
  buildInferred<ExtractPatchesOp>(
      builder, state, source, before.values, before.constants, after.values,
      after.constants, window.sizes, window.strides, window.dilations, padding,
      layout, order, value);
}

SmallVector<Expr> ExtractPatchesOp::inferSizes(Adaptor op, ShapeRule &rule) {
  PatchGeometry geometry(op, rule);
  if (rule.getViolation())
    return geometry.sizes;
  SmallVector<Expr> sizes = geometry.sizes;
  for (const WindowDim &dim : geometry.window)
    sizes[dim.dim] = geometry.slide(rule, dim, sizes[dim.dim]).count;
  Expr &channels = sizes[geometry.getChannelDim()];
  channels = rule.multiply(channels, geometry.getVolume(rule), "channel count",
                           geometry.getChannelDim());
  return sizes;
}

IndexMap ExtractPatchesOp::getIndexMap(SymbolScope &scope) {
  ShapeRule rule(scope);
  PatchGeometry geometry(*this, rule);
  return geometry.getMap(rule, geometry.sizes);
}

void AccumulatePatchesOp::build(OpBuilder &builder, OperationState &state,
                                Value source, ArrayRef<OpFoldResult> sizes,
                                const WindowGeometry &window,
                                WindowPadding padding,
                                ArrayRef<OpFoldResult> low,
                                ArrayRef<OpFoldResult> high, Layout layout,
                                ChannelOrder order) {
  SplitList image(sizes), before(low), after(high);
  buildInferred<AccumulatePatchesOp>(
      builder, state, source, image.values, image.constants, before.values,
      before.constants, after.values, after.constants, window.sizes,
      window.strides, window.dilations, padding, layout, order);
}

SmallVector<Expr> AccumulatePatchesOp::inferSizes(Adaptor op, ShapeRule &rule) {
  PatchGeometry geometry(op, rule);
  SmallVector<Expr> image = rule.getList("sizes", op.getStaticSizes(),
                                         op.getSizes(), op.getWindow().size());
  if (rule.getViolation())
    return geometry.sizes;
  SmallVector<Expr> sizes = geometry.sizes;
  for (auto [dim, length] : llvm::zip_equal(geometry.window, image)) {
    rule.requireNonNegative(length, "size", dim.dim); // (C5)
    Expr count = geometry.slide(rule, dim, length).count;
    rule.requireEqual(sizes[dim.dim], count,
                      {"expected {} windows along dimension {} of size {}, but "
                       "the source has {}",
                       {count, dim.dim, length, sizes[dim.dim]}});
    sizes[dim.dim] = length;
  }
  Expr &channels = sizes[geometry.getChannelDim()];
  channels = rule.divide(channels, "channel count", geometry.getChannelDim(),
                         geometry.getVolume(rule), "window volume"); // (C6)
  return sizes;
}

IndexMap AccumulatePatchesOp::getIndexMap(SymbolScope &scope) {
  ShapeRule rule(scope);
  IndexMap map = PatchGeometry(*this, rule).getMap(rule, applyShapeRule(rule));
  map.sumOrder = SumOrder::ByDimension;
  return map.getAdjoint();
}
