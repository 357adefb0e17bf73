//===- Windows.cpp - Reads patches, convolutions and pooling --------------===//

#include "Readers.h"

using namespace mlir;
using namespace mlir::reblock;

/// The spatial entries of a list that has `group` for each dimension, and
/// `neutral` for the batch and the channels.
static SmallVector<int64_t> getSpatial(OpReader &reader,
                                       const WindowAttributes &attributes,
                                       StringRef name, bool isOptional = false,
                                       int64_t group = 1, int64_t neutral = 1) {
  ArrayRef<int64_t> toChannelsLast = attributes.toChannelsLast;
  int64_t rank = std::ssize(toChannelsLast);
  SmallVector<int64_t> all = reader.getSizedList(
                           name, rank * group,
                           isOptional ? std::optional(neutral) : std::nullopt),
                       spatial;
  for (auto [position, dim] : llvm::enumerate(toChannelsLast)) {
    for (int64_t value : ArrayRef(all).slice(dim * group, group)) {
      if (position != 0 && position + 1 != toChannelsLast.size())
        spatial.push_back(value);
      else if (value != neutral)
        reader.reportInvalidOp(
            {"expected '" + name + "' to be {} in dimension {}, but got {}",
             {neutral, dim, value}});
    }
  }
  return spatial;
}

static WindowAttributes readWindowAttributes(OpReader &reader,
                                             int64_t spatialRank) {
  StringRef last = spatialRank == 2 ? "NHWC" : "NDHWC";
  StringRef first = spatialRank == 2 ? "NCHW" : "NCDHW";
  WindowAttributes attributes(
      spatialRank, reader.getChoice("data_format", {last, first}, 0) == 1
                       ? Layout::ChannelsFirst
                       : Layout::ChannelsLast);
  attributes.padding = static_cast<WindowPadding>(
      reader.getChoice("padding", {"VALID", "SAME", "EXPLICIT"}));
  attributes.strides = getSpatial(reader, attributes, "strides");
  attributes.dilations =
      getSpatial(reader, attributes, "dilations", /*isOptional=*/true);
  if (attributes.padding == WindowPadding::Explicit)
    attributes.explicitPadding = getSpatial(
        reader, attributes, "explicit_paddings", /*isOptional=*/false,
        /*group=*/2, /*neutral=*/0);
  return attributes;
}

/// With SAME padding and gaps between its windows, ExtractVolumePatches centers
/// them, by skipping half of what the last one leaves over.
static Value skipLeadingGap(OpReader &reader, Value source,
                            const WindowGeometry &window) {
  SmallVector<Expr> sizes = reader.getSizes(source), offsets(sizes.size());
  for (auto [i, stride] : llvm::enumerate(window.strides)) {
    Expr leftOver = mod(sizes[i + 1] - 1, stride) + 1 - window.sizes[i];
    offsets[i + 1] = min(floorDiv(max(leftOver, 0), 2), sizes[i + 1]);
    if (stride - window.sizes[i] < 2)
      offsets[i + 1] = 0;
    sizes[i + 1] = sizes[i + 1] - offsets[i + 1];
  }
  return reader.slice(source, offsets, sizes);
}

Value tf::importPatches(OpReader &reader, int64_t spatialRank) {
  Value source = reader.getTensor(0, spatialRank + 2);
  reader.getChoice("padding", {"VALID", "SAME"});
  WindowAttributes attributes = readWindowAttributes(reader, spatialRank);
  WindowGeometry window{
      getSpatial(reader, attributes, "ksizes"), attributes.strides,
      getSpatial(reader, attributes, "rates", /*isOptional=*/spatialRank == 3)};
  Value patches =
      reader.create<ExtractPatchesOp>(source, window, attributes.padding);
  if (!patches || spatialRank != 3 || attributes.padding != WindowPadding::Same)
    return patches;
  return reader.create<ExtractPatchesOp>(skipLeadingGap(reader, source, window),
                                         window, attributes.padding);
}

Value tf::importConvolution(OpReader &reader, int64_t spatialRank,
                            Convolution kind) {
  WindowAttributes attributes = readWindowAttributes(reader, spatialRank);

  Value input = reader.getTensor(0, spatialRank + 2);
  return buildConvolution(reader, kind, input,
                          reader.getTensor(1, spatialRank + 2), attributes);
}

Value tf::transposeConvolution(OpReader &reader, Value input, Value filter,
                               unsigned sizesIndex,
                               const WindowAttributes &attributes) {
  SmallVector<Expr> shape = reader.getIntegers(
                        sizesIndex, "the result's shape",
                        std::ssize(attributes.toChannelsLast)),
                    low, sizes;
  if (reader.hasFailed())
    return {};
  // The paddings are those of the convolution whose adjoint this is.
  for (auto [i, dim] : llvm::enumerate(
           ArrayRef(attributes.toChannelsLast).drop_front().drop_back())) {
    WindowDim window{reader.getSizes(filter)[i + 1], attributes.strides[i],
                     attributes.dilations[i], dim};
    reader.rule.requireNonNegative(shape[dim], "size", dim);
    Slide slide = attributes.padding == WindowPadding::Same
                      ? window.slideSame(reader.rule, shape[dim])
                      : window.slide(reader.rule, shape[dim],
                                     attributes.explicitPadding[2 * i],
                                     attributes.explicitPadding[2 * i + 1]);
    low.push_back(slide.low);
    sizes.push_back(shape[dim]);
  }
  return buildTransposedConvolution(reader, input, filter, attributes, low,
                                    sizes);
}

Value tf::importTransposedConvolution(OpReader &reader, int64_t spatialRank) {
  WindowAttributes attributes = readWindowAttributes(reader, spatialRank);
  Value filter = reader.getTensor(1, spatialRank + 2),
        input = reader.getTensor(2, spatialRank + 2);
  if (reader.hasFailed())
    return {};
  SmallVector<int64_t> permutation{spatialRank + 1};
  llvm::append_range(permutation, llvm::seq(spatialRank + 1));
  return transposeConvolution(reader, input,
                              reader.transpose(filter, permutation),
                              /*sizesIndex=*/0, attributes);
}

Value tf::importPooling(OpReader &reader, int64_t spatialRank, Pooling kind) {
  WindowAttributes attributes = readWindowAttributes(reader, spatialRank);
  SmallVector<int64_t> window = getSpatial(reader, attributes, "ksize");
  return buildPooling(reader, kind, reader.getTensor(0, spatialRank + 2),
                      window, attributes);
}
