//===- Windows.cpp - Builds convolutions and pooling ----------------------===//

#include "Windows.h"

#include "Blocks.h"
#include "Contractions.h"
#include "ScalarFunctions.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::reblock;

WindowAttributes::WindowAttributes(int64_t spatialRank, Layout layout)
    : toChannelsLast(llvm::to_vector(llvm::seq(spatialRank + 2))),
      strides(spatialRank, 1), dilations(spatialRank, 1),
      explicitPadding(2 * spatialRank) {
  if (layout == Layout::ChannelsFirst)
    std::rotate(toChannelsLast.begin() + 1, toChannelsLast.begin() + 2,
                toChannelsLast.end());
}

namespace {
class WindowBuilder : WindowAttributes {
public:
  WindowBuilder(Importer &importer, const WindowAttributes &attributes)
      : WindowAttributes(attributes), importer(importer),
        numSpatial(std::ssize(strides)), rank(numSpatial + 2) {}

  Value moveChannelsLast(Value input) {
    if (importer.hasFailed())
      return {};
    if (Type type = getElementTypeOrSelf(input);
        !isSummable(type) || !type.isSignlessIntOrFloat())
      return importer.reportUnsupportedType(type);
    if (numSpatial < 1 || numSpatial > 3)
      return importer.reportUnsupportedOp(
          "it has " + Twine(numSpatial) +
          " spatial dimensions, rather than 1, 2 or 3");
    return importer.transpose(input, toChannelsLast);
  }

  Value restoreLayout(Value result) {
    if (importer.hasFailed())
      return {};
    return importer.transpose(result, invertPermutationVector(toChannelsLast));
  }

  /// Finds the paddings, and the sizes of the result but for its channels.
  SmallVector<Expr> slide(Value input, ArrayRef<Expr> window) {
    SmallVector<Expr> sizes = importer.getSizes(input);
    low = high = excess = SmallVector<Expr>(rank);
    for (int64_t i : llvm::seq(numSpatial)) {
      WindowDim dim{window[i], strides[i], dilations[i], toChannelsLast[i + 1]};
      Slide slide =
          padding == WindowPadding::Same
              ? dim.slideSame(importer.rule, sizes[i + 1])
              : dim.slide(importer.rule, sizes[i + 1], explicitPadding[2 * i],
                          explicitPadding[2 * i + 1]);
      if (padsLowFirst)
        std::swap(slide.low, slide.high);
      if (keepsPartialWindow && !importer.hasFailed()) {
        Expr start = sizes[i + 1] + slide.low,
             room = start + slide.high - dim.getSpan();
        slide.count = max(
            min(ceilDiv(room, dim.stride) + 1, ceilDiv(start, dim.stride)), 0);
        excess[i + 1] = max((slide.count - 1) * dim.stride - room, 0);
      }
      sizes[i + 1] = slide.count;
      low[i + 1] = slide.low;
      high[i + 1] = slide.high + excess[i + 1];
    }
    SmallVector<int64_t> fromChannelsLast =
        invertPermutationVector(toChannelsLast);
    importer.window = {
        llvm::to_vector(ArrayRef(toChannelsLast).slice(1, numSpatial)),
        strides,
        dilations,
        llvm::to_vector(window.take_front(numSpatial)),
        applyPermutation(low, fromChannelsLast),
        applyPermutation(high, fromChannelsLast),
        /*pooling=*/{},
        keepsPartialWindow};
    sizes.pop_back();
    return sizes;
  }

  bool pads() const {
    return llvm::count(low, 0) + llvm::count(high, 0) != 2 * rank;
  }

  Value pad(Value input, Value fill = {}) {
    if (!pads())
      return input;
    SmallVector<OpFoldResult> before = importer.emit(low);
    return importer.create<PadOp>(input, before, importer.emit(high),
                                  PadMode::Constant, fill);
  }

  /// Accumulates the windows of `padded` onto `start`, with the one of `OpTys`
  /// that has the spatial rank.
  template <typename... OpTys>
  Value accumulate(Value padded, Value filter, ArrayRef<Expr> sizes,
                   Value start) {
    if (!importer.emitChecks())
      return {};
    Value init = importer.fill(sizes, start.getType(), start);
    if (readsNothing(sizes, filter))
      return init;
    OpBuilder &builder = importer.builder;
    std::array<std::function<Operation *()>, 3> creators{[&] {
      return OpTys::create(builder, importer.loc, init.getType(),
                           ValueRange{padded, filter}, init,
                           builder.getI64TensorAttr(strides),
                           builder.getI64TensorAttr(dilations));
    }...};
    return creators[numSpatial - 1]()->getResult(0);
  }

  /// The verifier of linalg cannot tell that an empty loop reads nothing.
  bool readsNothing(ArrayRef<Expr> sizes, Value filter) {
    return llvm::is_contained(sizes, 0) ||
           llvm::is_contained(importer.getSizes(filter), 0);
  }

  Value convolve(Value input, Value filter, Convolution kind);
  Value convolveInGroups(Value padded, Value filter, SmallVector<Expr> sizes,
                         const Expr &groups, Value zero);
  Value pool(Value input, ArrayRef<int64_t> window, Pooling kind);
  Value sumWindows(Value padded, ArrayRef<int64_t> window,
                   ArrayRef<Expr> sizes);

private:
  Importer &importer;
  const int64_t numSpatial, rank;
  SmallVector<Expr> low, high;
  /// The part of `high` that only a partial window needs.
  SmallVector<Expr> excess;
};
} // namespace

/// Upstream's named ops for groups do not have the outputs last in the filter.
Value WindowBuilder::convolveInGroups(Value padded, Value filter,
                                      SmallVector<Expr> sizes,
                                      const Expr &groups, Value zero) {
  OpBuilder &builder = importer.builder;
  SmallVector<Expr> resultSizes = sizes, inputSizes = importer.getSizes(padded),
                    filterSizes = importer.getSizes(filter);
  for (SmallVector<Expr> *list : {&sizes, &inputSizes, &filterSizes})
    list->append({groups, floorDiv(list->pop_back_val(), groups)});
  Value init = importer.fill(sizes, zero.getType(), zero);
  if (readsNothing(sizes, filter))
    return importer.reshape(init, resultSizes);

  // The loops are the result's, then the taps, then the channel of a group.
  auto getLoop = [&](int64_t index) { return builder.getAffineDimExpr(index); };
  SmallVector<AffineExpr> input{getLoop(0)}, weights;
  for (int64_t i : llvm::seq(numSpatial)) {
    weights.push_back(getLoop(rank + 1 + i));
    input.push_back(getLoop(i + 1) * strides[i] +
                    weights.back() * dilations[i]);
  }
  AffineExpr group = getLoop(rank - 1),
             channel = getLoop(rank + 1 + numSpatial);
  input.append({group, channel});
  weights.append({channel, group, getLoop(rank)});
  SmallVector<AffineExpr> output =
      llvm::map_to_vector(llvm::seq(rank + 1), getLoop);
  SmallVector<Value> operands{importer.reshape(padded, inputSizes),
                              importer.reshape(filter, filterSizes)};
  Value sums = importer.accumulate(
      operands, init,
      AffineMap::inferFromExprList(
          ArrayRef<ArrayRef<AffineExpr>>{input, weights, output},
          builder.getContext()),
      [&](ValueRange elements) {
        auto x = llvm::map_to_vector(elements, [&](Value element) {
          return importer.wrapScalar(
              convertFloat(builder, importer.loc, element, zero.getType()));
        });
        return (x[2] + x[0] * x[1]).getValue();
      });
  return importer.reshape(sums, resultSizes);
}

Value WindowBuilder::convolve(Value input, Value filter, Convolution kind) {
  Type type = getElementTypeOrSelf(input);
  if (getElementTypeOrSelf(filter) != type)
    return importer.reportUnsupportedOp(
        "its input and filter have different types");
  SmallVector<Expr> filterSizes = importer.getSizes(filter);
  Expr channels = importer.getSizes(input).back();
  Expr depth = filterSizes[numSpatial], outputs = filterSizes.back();
  Expr groups = std::max<int64_t>(groupCount, 1);
  if (kind == Convolution::Full && groupCount == 0 &&
      channels.getConstant() > 0 && depth.getConstant() > 0 &&
      mod(channels, depth) == 0)
    groups = floorDiv(channels, depth);
  importer.rule.requireEqual(
      depth * groups, channels,
      {"expected a filter for {} channels, but got one for {}",
       {channels, depth * groups}});
  importer.rule.divide(outputs, "output channel count", rank - 1, groups,
                       "group count");
  if (kind == Convolution::Depthwise) {
    groups = depth;
    outputs = depth * outputs;
    depth = 1;
  }
  SmallVector<Expr> sizes = slide(input, filterSizes);
  sizes.push_back(outputs);
  if (!importer.emitChecks())
    return {};

  using namespace linalg;
  Value zero =
      createZero(importer.builder, importer.loc, getAccumulatorType(type));
  Value padded = pad(input), sums;
  ArrayRef<Expr> taps = ArrayRef(filterSizes).take_front(numSpatial);
  auto reshapeFilter = [&](ArrayRef<Expr> last) {
    return importer.reshape(
        filter, llvm::to_vector(llvm::concat<const Expr>(taps, last)));
  };
  if (!padded)
    return {};
  if (kind == Convolution::Full && groups == 1) {
    sums = accumulate<Conv1DNwcWcfOp, Conv2DNhwcHwcfOp, Conv3DNdhwcDhwcfOp>(
        padded, filter, sizes, zero);
  } else if (depth != 1) {
    sums = convolveInGroups(padded, filter, sizes, groups, zero);
  } else if (outputs == groups) {
    sums = accumulate<DepthwiseConv1DNwcWcOp, DepthwiseConv2DNhwcHwcOp,
                      DepthwiseConv3DNdhwcDhwcOp>(padded, reshapeFilter(groups),
                                                  sizes, zero);
  } else {
    Expr multiplier = kind == Convolution::Depthwise
                          ? filterSizes.back()
                          : floorDiv(outputs, groups);
    SmallVector<Expr> split = sizes;
    split.back() = groups;
    split.push_back(multiplier);
    sums = accumulate<DepthwiseConv1DNwcWcmOp, DepthwiseConv2DNhwcHwcmOp,
                      DepthwiseConv3DNdhwcDhwcmOp>(
        padded, reshapeFilter({groups, multiplier}), split, zero);
    sums = sums ? importer.reshape(sums, sizes) : sums;
  }
  return sums ? importer.convertFloats(sums, type) : sums;
}

Value WindowBuilder::sumWindows(Value padded, ArrayRef<int64_t> window,
                                ArrayRef<Expr> sizes) {
  if (!padded)
    return {};
  Type type = getElementTypeOrSelf(padded);
  Value shape = importer.empty(llvm::to_vector_of<Expr>(window), type);
  return accumulate<linalg::PoolingNwcSumOp, linalg::PoolingNhwcSumOp,
                    linalg::PoolingNdhwcSumOp>(
      padded, shape, sizes,
      createZero(importer.builder, importer.loc, getAccumulatorType(type)));
}

Value WindowBuilder::pool(Value input, ArrayRef<int64_t> window, Pooling kind) {
  OpBuilder &builder = importer.builder;
  Location loc = importer.loc;
  Type type = getElementTypeOrSelf(input);
  bool isFloat = isa<FloatType>(type);
  SmallVector<Expr> taps = llvm::to_vector_of<Expr>(window);
  SmallVector<Expr> sizes = slide(input, taps);
  importer.window->pooling = kind;
  sizes.push_back(importer.getSizes(input).back());
  if ((kind == Pooling::Average || kind == Pooling::PaddedAverage) && !isFloat)
    importer.reportUnsupportedOp("an average needs float elements");
  if (importer.hasFailed())
    return {};
  if (kind == Pooling::Max || kind == Pooling::ExactMax) {
    Value shape = importer.empty(taps, type);
    Value lowest = arith::getIdentityValue(
        isFloat ? arith::AtomicRMWKind::maximumf : arith::AtomicRMWKind::maxs,
        type, builder, loc, /*useOnlyFiniteValue=*/kind == Pooling::Max);
    // The pooling of linalg would propagate a NaN.
    if (isFloat && kind == Pooling::Max)
      input = importer.map(input, type, [&](ValueRange elements) {
        return scalar::maxByComparison(importer.wrapScalar(elements[0]),
                                       importer.wrapScalar(lowest))
            .getValue();
      });
    return accumulate<linalg::PoolingNwcMaxOp, linalg::PoolingNhwcMaxOp,
                      linalg::PoolingNdhwcMaxOp>(pad(input, lowest), shape,
                                                 sizes, lowest);
  }

  Type wide = getAccumulatorType(type);
  SmallVector<Value> inputs{sumWindows(pad(input), window, sizes)};
  if (kind == Pooling::Sum || importer.hasFailed())
    return importer.hasFailed() ? Value()
                                : importer.convertFloats(inputs.front(), type);
  AffineMap identity = builder.getMultiDimIdentityMap(rank);
  SmallVector<AffineMap> maps{identity};
  SmallVector<Expr> plane = importer.getSizes(input), counts = sizes;
  if (kind == Pooling::PaddedAverage)
    for (auto [size, before, after, uncounted] :
         llvm::zip_equal(plane, low, high, excess))
      size = size + std::exchange(before, 0) + std::exchange(after, uncounted) -
             uncounted;
  // Where padding does not count, the divisor is the same pooling of ones.
  if (pads()) {
    plane.back() = counts.back() = 1;
    Value one =
        arith::ConstantOp::create(builder, loc, builder.getFloatAttr(wide, 1));
    inputs.push_back(
        sumWindows(pad(importer.fill(plane, wide, one)), window, counts));
    maps.push_back(identity.dropResult(rank - 1).insertResult(
        builder.getAffineConstantExpr(0), rank - 1));
  }
  if (importer.hasFailed())
    return {};
  return importer.generate(sizes, type, inputs, maps, [&](ValueRange elements) {
    Scalar divisor = pads() ? importer.wrapScalar(elements[1])
                            : static_cast<double>(computeProduct(window));
    return convertFloat(builder, loc,
                        (importer.wrapScalar(elements[0]) / divisor).getValue(),
                        type);
  });
}

SmallVector<Expr>
reblock::getTransposedSizes(Importer &importer, Value input, Value filter,
                            const WindowAttributes &attributes) {
  SmallVector<Expr> sizes(attributes.strides.size());
  if (importer.hasFailed())
    return sizes;
  SmallVector<Expr> counts = applyPermutation(importer.getSizes(input),
                                              attributes.toChannelsLast),
                    taps = importer.getSizes(filter);
  for (auto [i, size] : llvm::enumerate(sizes)) {
    importer.rule.requirePositive(counts[i + 1], "size",
                                  attributes.toChannelsLast[i + 1]);
    size = (counts[i + 1] - 1) * attributes.strides[i] +
           (taps[i + 1] - 1) * attributes.dilations[i] + 1;
  }
  return sizes;
}

/// A matrix product gives each position's patch, and those are then summed. So
/// no product is spent on the zeros that a stride leaves between the inputs.
Value reblock::buildTransposedConvolution(Importer &importer, Value input,
                                          Value filter,
                                          const WindowAttributes &attributes,
                                          ArrayRef<Expr> low,
                                          ArrayRef<Expr> sizes) {
  WindowBuilder builder(importer, attributes);
  SmallVector<Expr> full =
      getTransposedSizes(importer, input, filter, attributes);
  input = builder.moveChannelsLast(input);
  if (!input)
    return {};
  SmallVector<Expr> inputSizes = importer.getSizes(input),
                    filterSizes = importer.getSizes(filter);
  ArrayRef<Expr> taps = ArrayRef(filterSizes).drop_front().drop_back();
  WindowGeometry window{getStaticShape(taps), attributes.strides,
                        attributes.dilations};
  if (ShapedType::isDynamicShape(window.sizes))
    return importer.reportUnsupportedOp("the size of its window is dynamic");
  Expr groups = std::max<int64_t>(attributes.groupCount, 1),
       channels = inputSizes.pop_back_val();
  importer.rule.requireEqual(
      filterSizes.front(), channels,
      {"expected a filter for {} channels, but got one for {}",
       {channels, filterSizes.front()}});
  Expr depth = importer.rule.divide(filterSizes.front(), "channel count",
                                    attributes.toChannelsLast.back(), groups,
                                    "group count");
  if (!importer.emitChecks())
    return {};

  enum Label : uint8_t { Position, Group, Channel, Column };
  Expr outputs = filterSizes.back(), volume = product(taps),
       count = product(inputSizes);
  LabelledTensor rows{importer.reshape(input, {count, groups, depth}),
                      {Position, Group, Channel}};
  LabelledTensor weights{
      importer.reshape(filter, {groups, depth, volume * outputs}),
      {Group, Channel, Column}};
  Value patches =
      buildContraction(importer, rows, weights, {Position, Group, Column});
  if (!patches)
    return {};
  patches = importer.transpose(
      importer.reshape(patches, {count, groups, volume, outputs}),
      {0, 2, 1, 3});
  inputSizes.push_back(volume * groups * outputs);
  patches = importer.reshape(patches, inputSizes);
  Value sums = importer.create<AccumulatePatchesOp>(
      patches, importer.emit(full), window, WindowPadding::Valid);
  SmallVector<Expr> before(inputSizes.size()), after(inputSizes.size());
  for (auto [i, size] : llvm::enumerate(sizes)) {
    before[i + 1] = -low[i];
    after[i + 1] = size + low[i] - full[i];
  }
  return builder.restoreLayout(buildSignedPad(importer, sums, before, after,
                                              PadMode::Constant, /*fill=*/{}));
}

Value reblock::buildConvolution(Importer &importer, Convolution kind,
                                Value input, Value filter,
                                const WindowAttributes &attributes) {
  WindowBuilder builder(importer, attributes);
  input = builder.moveChannelsLast(input);
  return input ? builder.restoreLayout(builder.convolve(input, filter, kind))
               : Value();
}

Value reblock::buildPooling(Importer &importer, Pooling kind, Value input,
                            ArrayRef<int64_t> window,
                            const WindowAttributes &attributes) {
  WindowBuilder builder(importer, attributes);
  input = builder.moveChannelsLast(input);
  return input ? builder.restoreLayout(builder.pool(input, window, kind))
               : Value();
}
