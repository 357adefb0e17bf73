//===- TFLite.cpp - TFLite's ops ------------------------------------------===//

#include "../Builders/Concat.h"
#include "../Builders/Gathers.h"
#include "../TensorFlow/Readers.h"

using namespace mlir;
using namespace mlir::reblock;

/// Imports an op, and then applies its fused activation.
template <ImportFn Import>
static Value withActivation(OpReader &reader) {
  Value tensor = Import(reader);
  enum Activation : uint8_t { None, Relu, Relu6, ReluN1To1 };
  switch (reader.getChoice(
      "fused_activation_function",
      {"NONE", "RELU", "RELU6", "RELU_N1_TO_1", "TANH", "SIGN_BIT"}, None)) {
  case None:
    return tensor;
  case Relu:
    return buildClamp(reader, tensor, 0, std::nullopt, Extremum::Comparing);
  case Relu6:
    return buildClamp(reader, tensor, 0, 6, Extremum::Comparing);
  case ReluN1To1:
    return buildClamp(reader, tensor, -1, 1, Extremum::Comparing);
  default:
    return reader.reportUnsupportedOp(
        "only the ReLU family can be a fused activation");
  }
}

static Value importTflDepth(OpReader &reader, Direction direction) {
  Value source = reader.getTensor(0, 4);
  return buildDepthOp(reader, direction, source,
                      reader.getInteger("block_size"));
}

static Value importConcatenation(OpReader &reader) {
  SmallVector<Value> operands = reader.getTensors();
  return buildJoin(reader, operands, reader.getInteger("axis"),
                   /*isNewAxis=*/false);
}

static Value importTflGather(OpReader &reader) {
  return tf::gatherAlong(reader, reader.getInteger("axis"));
}

/// From [1, H, W, channels * multiplier] to [H, W, channels, multiplier].
static Value splitDepthwiseFilter(OpReader &reader, Value filter,
                                  Expr channels) {
  SmallVector<Expr> sizes = reader.getSizes(filter);
  if (int64_t factor = reader.getInteger("depth_multiplier", 0);
      !channels.isConstant() && factor > 0)
    channels = floorDiv(sizes[3], factor);
  Expr multiplier = floorDiv(sizes[3], channels);
  reader.rule.requireEqual(
      sizes[0] * sizes[3], channels * multiplier,
      {"expected a filter of shape [1, H, W, a multiple of {}], but its "
       "first and last sizes are {} and {}",
       {channels, sizes[0], sizes[3]}});
  if (!reader.emitChecks())
    return {};
  return reader.reshape(filter, {sizes[1], sizes[2], channels, multiplier});
}

static WindowAttributes readTflWindow(OpReader &reader, int64_t spatialRank) {
  WindowAttributes attributes(spatialRank);
  attributes.padding = static_cast<WindowPadding>(
      reader.getChoice("padding", {"VALID", "SAME"}));
  for (auto [i, axis] :
       llvm::enumerate(StringRef("dhw").take_back(spatialRank))) {
    attributes.strides[i] = reader.getInteger(("stride_" + Twine(axis)).str());
    attributes.dilations[i] =
        reader.getInteger(("dilation_" + Twine(axis) + "_factor").str(), 1);
  }
  return attributes;
}

static Value addOptionalBias(OpReader &reader, Value tensor, unsigned index) {
  if (!tensor || !reader.hasOperand(index))
    return tensor;
  return buildBiasAdd(reader, tensor, reader.getTensor(index, 1),
                      getRankOf(tensor) - 1);
}

static Value importTflConvolution(OpReader &reader, int64_t spatialRank,
                                  Convolution kind) {
  WindowAttributes attributes = readTflWindow(reader, spatialRank);
  Value input = reader.getTensor(0, spatialRank + 2),
        filter = reader.getTensor(1, spatialRank + 2);
  if (reader.hasFailed())
    return {};
  if (kind == Convolution::Depthwise)
    filter =
        splitDepthwiseFilter(reader, filter, reader.getSizes(input).back());
  else if (spatialRank == 2)
    filter = reader.transpose(filter, {1, 2, 3, 0});
  return addOptionalBias(
      reader, buildConvolution(reader, kind, input, filter, attributes), 2);
}

static Value importTflTransposedConvolution(OpReader &reader,
                                            int64_t spatialRank) {
  WindowAttributes attributes = readTflWindow(reader, spatialRank);
  Value filter = reader.getTensor(1, spatialRank + 2),
        input = reader.getTensor(2, spatialRank + 2);
  if (reader.hasFailed())
    return {};
  filter = spatialRank == 2 ? reader.transpose(filter, {3, 1, 2, 0})
                            : reader.transpose(filter, {4, 0, 1, 2, 3});
  return addOptionalBias(reader,
                         tf::transposeConvolution(reader, input, filter,
                                                  /*sizesIndex=*/0, attributes),
                         3);
}

static Value importTflPooling(OpReader &reader, Pooling kind) {
  WindowAttributes attributes = readTflWindow(reader, /*spatialRank=*/2);
  SmallVector<int64_t> window{reader.getInteger("filter_height"),
                              reader.getInteger("filter_width")};
  return buildPooling(reader, kind, reader.getTensor(0, 4), window, attributes);
}

/// The input is any tensor whose rows can have the length of the weights' rows.
static Value importFullyConnected(OpReader &reader) {
  if (reader.getChoice("weights_format", {"DEFAULT", "SHUFFLED4x16INT8"}, 0) !=
      0)
    return reader.reportUnsupportedOp("shuffled weights are not supported");
  Value input = reader.getTensor(0), weights = reader.getTensor(1, 2);
  if (reader.hasFailed())
    return {};
  if (!reader.hasFlag("keep_num_dims"))
    input = buildReshape(reader, input, {-1, reader.getSizes(weights).back()});
  return addOptionalBias(reader,
                         buildMatmul(reader, input, weights,
                                     /*transposesLhs=*/false,
                                     /*transposesRhs=*/true),
                         2);
}

static Value importEmbeddingLookup(OpReader &reader) {
  SmallVector<Value> operands = reader.getTensors(2);
  return buildTake(reader, operands[1], operands[0], /*axis=*/0,
                   /*batchRank=*/0, NegativeIndex::Invalid);
}

static Value importTflGelu(OpReader &reader) {
  return applyFormula(reader,
                      reader.hasFlag("approximate") ? scalar::approximateGelu
                                                    : scalar::gelu,
                      {});
}

namespace mlir::reblock::tfl {
using namespace tf;

static constexpr OpEntry kMovementOps[] = {
    {"tfl.batch_to_space_nd", with<importBatchND, Direction::ToSpace>},
    {"tfl.broadcast_to", importBroadcast},
    {"tfl.concatenation", withActivation<importConcatenation>},
    {"tfl.depth_to_space", with<importTflDepth, Direction::ToSpace>},
    {"tfl.embedding_lookup", importEmbeddingLookup},
    {"tfl.expand_dims", importExpandDims},
    {"tfl.fill", importFill},
    {"tfl.gather", importTflGather},
    {"tfl.gather_nd", importGatherND},
    {"tfl.mirror_pad", importMirrorPad},
    {"tfl.pack", importPack},
    {"tfl.pad", importPad},
    {"tfl.padv2", importPad},
    {"tfl.pseudo_const", importConstant},
    {"tfl.pseudo_qconst", importConstant},
    {"tfl.range", importRange},
    {"tfl.rank", importRank},
    {"tfl.reshape", importReshape},
    {"tfl.reverse_v2", importReverse},
    {"tfl.shape", importShape},
    {"tfl.slice", importSlice},
    {"tfl.space_to_batch_nd", with<importBatchND, Direction::FromSpace>},
    {"tfl.space_to_depth", with<importTflDepth, Direction::FromSpace>},
    {"tfl.split", importSplit, /*isVariadic=*/true},
    {"tfl.split_v", importSplitV, /*isVariadic=*/true},
    {"tfl.squeeze", importSqueeze},
    {"tfl.strided_slice", with<importStridedSlice, /*masksIndex=*/true>},
    {"tfl.tile", importTile},
    {"tfl.transpose", importTranspose},
    {"tfl.unpack", importUnpack, /*isVariadic=*/true},
    {"tfl.zeros_like", importZerosLike},
};

static constexpr OpEntry kPointwiseOps[] = {
    {"tfl.abs", importUnary<buildAbs>},
    {"tfl.add", withActivation<importBinary<Arithmetic::Add>>},
    {"tfl.add_n", importVariadic<Arithmetic::Add>},
    {"tfl.atan2", importMath<math::Atan2Op>},
    {"tfl.cast", importCheckedCast},
    {"tfl.ceil", importMath<math::CeilOp>},
    {"tfl.cos", importMath<math::CosOp>},
    {"tfl.dequantize", importCast},
    {"tfl.div", withActivation<importBinary<Arithmetic::Div>>},
    {"tfl.elu", importElu},
    {"tfl.equal", importComparison<Scalar::Comparison::Equal>},
    {"tfl.exp", importMath<math::ExpOp>},
    {"tfl.floor", importMath<math::FloorOp>},
    {"tfl.floor_div", importBinary<Arithmetic::FloorDiv>},
    {"tfl.floor_mod", importBinary<Arithmetic::FloorMod>},
    {"tfl.gelu", importTflGelu},
    {"tfl.greater", importComparison<Scalar::Comparison::Greater>},
    {"tfl.greater_equal", importComparison<Scalar::Comparison::GreaterEqual>},
    {"tfl.hard_swish", importFormula<scalar::hardSwish>},
    {"tfl.leaky_relu", importLeakyRelu},
    {"tfl.less", importComparison<Scalar::Comparison::Less>},
    {"tfl.less_equal", importComparison<Scalar::Comparison::LessEqual>},
    {"tfl.log", importMath<math::LogOp>},
    {"tfl.logical_and", importBitwise<arith::AndIOp>},
    {"tfl.logical_not", importFormula<scalar::invert, Domain::Bits>},
    {"tfl.logical_or", importBitwise<arith::OrIOp>},
    {"tfl.logistic", importFormula<scalar::sigmoid>},
    {"tfl.maximum", importBinary<Arithmetic::Max, Extremum::Comparing>},
    {"tfl.minimum", importBinary<Arithmetic::Min, Extremum::Comparing>},
    {"tfl.mul", withActivation<importBinary<Arithmetic::Mul>>},
    {"tfl.neg", importUnary<buildNeg>},
    {"tfl.not_equal", importComparison<Scalar::Comparison::NotEqual>},
    {"tfl.pow", importMath<math::PowFOp>},
    {"tfl.prelu", importFormula<scalar::leakyRelu>},
    {"tfl.quantize", importCast},
    {"tfl.relu", importUnary<buildClamp, 0, std::nullopt, Extremum::Comparing>},
    {"tfl.relu6", importUnary<buildClamp, 0, 6, Extremum::Comparing>},
    {"tfl.relu_0_to_1", importUnary<buildClamp, 0, 1, Extremum::Comparing>},
    {"tfl.relu_n1_to_1", importUnary<buildClamp, -1, 1, Extremum::Comparing>},
    {"tfl.round", importMath<math::RoundEvenOp>},
    {"tfl.rsqrt", importFormula<scalar::rsqrt>},
    {"tfl.select_v2", importSelect},
    {"tfl.sign", importFormula<scalar::sign, Domain::Reals>},
    {"tfl.sin", importMath<math::SinOp>},
    {"tfl.sqrt", importMath<math::SqrtOp>},
    {"tfl.square", importFormula<scalar::square, Domain::Reals>},
    {"tfl.squared_difference",
     importFormula<scalar::squaredDifference, Domain::Reals>},
    {"tfl.sub", withActivation<importBinary<Arithmetic::Sub>>},
    {"tfl.tanh", importMath<math::TanhOp>},
};

static constexpr OpEntry kWindowOps[] = {
    {"tfl.average_pool_2d",
     withActivation<with<importTflPooling, Pooling::Average>>},
    {"tfl.conv_2d",
     withActivation<with<importTflConvolution, 2, Convolution::Full>>},
    {"tfl.conv_3d",
     withActivation<with<importTflConvolution, 3, Convolution::Full>>},
    {"tfl.depthwise_conv_2d",
     withActivation<with<importTflConvolution, 2, Convolution::Depthwise>>},
    {"tfl.max_pool_2d", withActivation<with<importTflPooling, Pooling::Max>>},
};

static constexpr OpEntry kOtherOps[] = {
    {"tfl.batch_matmul", importBatchMatmul},
    {"tfl.conv_3d_transpose",
     withActivation<with<importTflTransposedConvolution, 3>>},
    {"tfl.fully_connected", withActivation<importFullyConnected>},
    {"tfl.log_softmax", with<importSoftmax, Softmax::Logarithmic>},
    {"tfl.mean", with<importReduction, Reduction::Mean>},
    {"tfl.reduce_all", with<importReduction, Reduction::Min>},
    {"tfl.reduce_any", with<importReduction, Reduction::Max>},
    {"tfl.reduce_max", with<importReduction, Reduction::Max>},
    {"tfl.reduce_min", with<importReduction, Reduction::Min>},
    {"tfl.reduce_prod", with<importReduction, Reduction::Product>},
    {"tfl.resize_bilinear", with<importResize, Interpolation::Linear>},
    {"tfl.resize_nearest_neighbor", with<importResize, Interpolation::Nearest>},
    {"tfl.select", importRowSelect},
    {"tfl.softmax", with<importSoftmax, Softmax::Plain>},
    {"tfl.sum", with<importReduction, Reduction::Sum>},
    {"tfl.transpose_conv",
     withActivation<with<importTflTransposedConvolution, 2>>},
};

} // namespace mlir::reblock::tfl

const Framework &reblock::getTFLiteFramework() {
  static constexpr StringLiteral kDialects[] = {"tfl"};
  static constexpr StringLiteral kMarkers[] = {"tfl.no_value"};
  static constexpr Framework kFramework{
      kDialects,
      {tfl::kMovementOps, tfl::kPointwiseOps, tfl::kWindowOps, tfl::kOtherOps},
      kMarkers};
  return kFramework;
}
