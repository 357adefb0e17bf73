//===- Windows.cpp - Reads convolutions, pooling and Col2Im ---------------===//

#include "Readers.h"

using namespace mlir;
using namespace mlir::reblock;

static WindowAttributes readOnnxWindow(OpReader &reader, int64_t spatialRank) {
  enum AutoPad : uint8_t { NotSet, Valid, SameUpper, SameLower };
  size_t autoPad = reader.getChoice(
      "auto_pad", {"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"}, NotSet);
  WindowAttributes attributes(spatialRank, Layout::ChannelsFirst);
  attributes.strides = reader.getSizedList("strides", spatialRank, 1);
  attributes.dilations = reader.getSizedList("dilations", spatialRank, 1);
  attributes.groupCount = reader.getInteger("group", 1);
  reader.rule.requirePositive(attributes.groupCount, "group count", 1);
  attributes.padsLowFirst = autoPad == SameLower;
  attributes.padding =
      autoPad >= SameUpper ? WindowPadding::Same : WindowPadding::Explicit;
  attributes.keepsPartialWindow =
      autoPad < SameUpper && reader.hasFlag("ceil_mode");
  if (autoPad == NotSet)
    for (auto [index, amount] :
         llvm::enumerate(reader.getSizedList("pads", 2 * spatialRank, 0)))
      attributes
          .explicitPadding[2 * (index % spatialRank) + index / spatialRank] =
          amount;
  return attributes;
}

/// The input of a window op, whose rank the filter may give.
static Value getImage(OpReader &reader) {
  std::optional<int64_t> rank = reader.getSharedRank();
  Value image = reader.getTensor(
      0, !rank && reader.hasOperand(1) ? reader.getRank(1) : rank);
  if (image && getRankOf(image) < 3)
    return reader.reportInvalidOp(
        {"expected a rank of at least 3, but got {}", {getRankOf(image)}});
  return image;
}

static Value addChannelBias(OpReader &reader, Value image) {
  return reader.hasOperand(2)
             ? buildBiasAdd(reader, image, reader.getTensor(2, 1), /*axis=*/1)
             : image;
}

Value onnx::importConvolution(OpReader &reader) {
  Value input = getImage(reader);
  if (!input)
    return {};
  int64_t rank = getRankOf(input);
  WindowAttributes attributes = readOnnxWindow(reader, rank - 2);
  Value filter = reader.getTensor(1, rank);
  if (!filter)
    return {};
  SmallVector<int64_t> permutation =
      llvm::to_vector(llvm::seq<int64_t>(2, rank));
  permutation.append({1, 0});
  return addChannelBias(reader,
                        buildConvolution(reader, Convolution::Full, input,
                                         reader.transpose(filter, permutation),
                                         attributes));
}

Value onnx::importTransposedConvolution(OpReader &reader) {
  Value input = getImage(reader);
  if (!input)
    return {};
  int64_t spatialRank = getRankOf(input) - 2;
  WindowAttributes attributes = readOnnxWindow(reader, spatialRank);
  SmallVector<int64_t> extra =
      reader.getSizedList("output_padding", spatialRank, 0);
  bool hasShape = reader.getOp()->hasAttr("output_shape"),
       isSame = attributes.padding == WindowPadding::Same;
  SmallVector<int64_t> shape =
      reader.getSizedList("output_shape", spatialRank, 0);
  Value filter = reader.getTensor(1, spatialRank + 2);
  if (!filter)
    return {};
  filter = reader.transpose(filter, attributes.toChannelsLast);
  SmallVector<Expr> low, sizes;
  for (auto [i, full] :
       llvm::enumerate(getTransposedSizes(reader, input, filter, attributes))) {
    Expr whole = full + extra[i];
    if (!hasShape && !isSame) {
      low.push_back(attributes.explicitPadding[2 * i]);
      sizes.push_back(whole - low.back() -
                      attributes.explicitPadding[2 * i + 1]);
      continue;
    }
    sizes.push_back(
        hasShape ? Expr(shape[i])
                 : min(reader.getSizes(input)[i + 2] * attributes.strides[i],
                       whole));
    Expr total = max(whole - sizes.back(), 0);
    low.push_back(
        floorDiv(total + (isSame && !attributes.padsLowFirst ? 0 : 1), 2));
  }
  return addChannelBias(reader,
                        buildTransposedConvolution(reader, input, filter,
                                                   attributes, low, sizes));
}

Value onnx::importPooling(OpReader &reader, Pooling kind) {
  Value input = getImage(reader);
  if (!input)
    return {};
  WindowAttributes attributes = readOnnxWindow(reader, getRankOf(input) - 2);
  SmallVector<int64_t> window =
      reader.getSizedList("kernel_shape", getRankOf(input) - 2);
  if (reader.hasFlag("count_include_pad"))
    kind = Pooling::PaddedAverage;
  if (kind == Pooling::PaddedAverage && attributes.keepsPartialWindow &&
      product(llvm::to_vector_of<Expr>(attributes.dilations)) != 1)
    return reader.reportUnsupportedOp(
        "for a dilated, partial window that counts padding, ONNX and its "
        "runtime disagree");
  return buildPooling(reader, kind, input, window, attributes);
}

/// Its input has the windows' positions in one dimension.
Value onnx::importCol2Im(OpReader &reader) {
  Value columns = reader.getTensor(0, 3);
  SmallVector<int64_t> window = reader.getConstants(2, "block_shape");
  SmallVector<Expr> sizes = reader.getIntegers(1, "image_shape",
                                               std::ssize(window)),
                    low, high;
  WindowAttributes attributes = readOnnxWindow(reader, std::ssize(window));
  if (reader.hasFailed())
    return {};
  SmallVector<Expr> shape = reader.getSizes(columns);
  shape.pop_back();
  for (auto [i, size] : llvm::enumerate(sizes)) {
    low.push_back(attributes.explicitPadding[2 * i]);
    high.push_back(attributes.explicitPadding[2 * i + 1]);
    WindowDim dim{window[i], attributes.strides[i], attributes.dilations[i],
                  static_cast<int64_t>(i) + 2};
    reader.rule.requireNonNegative(size, "size", dim.dim);
    shape.push_back(
        max(dim.slide(reader.rule, size, low.back(), high.back()).count, 0));
  }
  Expr count = product(ArrayRef(shape).drop_front(2)),
       given = reader.getSizes(columns).back();
  reader.rule.requireEqual(given, count,
                           {"expected {} blocks, but got {}", {count, given}});
  if (!reader.emitChecks())
    return {};
  Value patches = reader.reshape(columns, shape);
  return reader.create<AccumulatePatchesOp>(
      patches, reader.emit(sizes),
      WindowGeometry{window, attributes.strides, attributes.dilations},
      WindowPadding::Explicit, reader.emit(low), reader.emit(high),
      Layout::ChannelsFirst, ChannelOrder::CRD);
}
