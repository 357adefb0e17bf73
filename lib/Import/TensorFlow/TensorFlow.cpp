//===- TensorFlow.cpp - TensorFlow's ops ----------------------------------===//

#include "Readers.h"

#include "Utils/StopGradient.h"
#include "mlir/IR/BuiltinOps.h"

using namespace mlir;
using namespace mlir::reblock;

static std::optional<StringRef> getTensorFlowAdvice(StringRef name) {
  if (name.contains("Variable") || name == "tf.VarHandleOp")
    return "the model has variables; freeze it with "
           "convert_variables_to_constants_v2 before printing it";
  if (name.starts_with("tf_executor."))
    return "this is a TensorFlow graph; print a function with "
           "tf.mlir.experimental.convert_function and its default pipeline";

  return std::nullopt;
}

/// For dynamic sizes, ExtractVolumePatches is printed with a result of rank 4,
/// although that has rank 5.
static bool hasWrongPatchesType(Operation *op) {
  auto type = cast<RankedTensorType>(op->getResultTypes()[0]);
  return op->getName().getStringRef() == "tf.ExtractVolumePatches" &&
         type.getRank() == 4 && !type.hasStaticShape();
}

static Value importIdentityN(OpReader &reader) {
  return reader.getTensor(reader.getResult().getResultNumber());
}

static Value importStopGradient(OpReader &reader) {
  if (auto module = reader.getOp()->getParentOfType<ModuleOp>())
    module->setAttr(kStopsGradientAttr, UnitAttr::get(module.getContext()));
  return reader.getTensor(0);
}

static Value importSelu(OpReader &reader) {
  return applyFormula(reader, scalar::selu,
                      {1.6732632423543772, 1.0507009873554805});
}

namespace mlir::reblock::tf {

static constexpr OpEntry kMovementOps[] = {
    {"tf.BatchToSpace", with<importBatch4D, Direction::ToSpace>},
    {"tf.BatchToSpaceND", with<importBatchND, Direction::ToSpace>},
    {"tf.BroadcastTo", importBroadcast},
    {"tf.ConcatV2", importConcat},
    {"tf.Const", importConstant},
    {"tf.DepthToSpace", with<importDepth, Direction::ToSpace>},
    {"tf.ExpandDims", importExpandDims},
    {"tf.ExtractImagePatches", with<importPatches, 2>},
    {"tf.ExtractVolumePatches", with<importPatches, 3>},
    {"tf.Fill", importFill},
    {"tf.GatherNd", importGatherND},
    {"tf.GatherV2", importGather},
    {"tf.Identity", importIdentity},
    {"tf.MirrorPad", importMirrorPad},
    {"tf.MirrorPadGrad", importMirrorPadGrad},
    {"tf.Pack", importPack},
    {"tf.Pad", importScalarPad},
    {"tf.PadV2", importScalarPad},
    {"tf.Range", importRange},
    {"tf.Rank", importRank},
    {"tf.Reshape", importReshape},
    {"tf.ReverseV2", importReverse},
    {"tf.Roll", importRoll},
    {"tf.Shape", importShape},
    {"tf.ShapeN", importShape, /*isVariadic=*/true},
    {"tf.Size", importUnary<buildElementCount>},
    {"tf.Slice", importSlice},
    {"tf.Snapshot", importIdentity},
    {"tf.SpaceToBatch", with<importBatch4D, Direction::FromSpace>},
    {"tf.SpaceToBatchND", with<importBatchND, Direction::FromSpace>},
    {"tf.SpaceToDepth", with<importDepth, Direction::FromSpace>},
    {"tf.Split", importSplit, /*isVariadic=*/true},
    {"tf.SplitV", importSplitV, /*isVariadic=*/true},
    {"tf.Squeeze", importSqueeze},
    {"tf.StridedSlice", with<importStridedSlice, /*masksIndex=*/false>},
    {"tf.Tile", importTile},
    {"tf.Transpose", importTranspose},
    {"tf.Unpack", importUnpack, /*isVariadic=*/true},
    {"tf.ZerosLike", importZerosLike},
};

static constexpr OpEntry kPointwiseOps[] = {
    {"tf.Abs", importUnary<buildAbs>},
    {"tf.Acos", importMath<math::AcosOp>},
    {"tf.Acosh", importMath<math::AcoshOp>},
    {"tf.Add", importBinary<Arithmetic::Add>},
    {"tf.AddN", importVariadic<Arithmetic::Add>},
    {"tf.AddV2", importBinary<Arithmetic::Add>},
    {"tf.Asin", importMath<math::AsinOp>},
    {"tf.Asinh", importMath<math::AsinhOp>},
    {"tf.Atan", importMath<math::AtanOp>},
    {"tf.Atan2", importMath<math::Atan2Op>},
    {"tf.Atanh", importMath<math::AtanhOp>},
    {"tf.BiasAdd", importBiasAdd},
    {"tf.Cast", importCheckedCast},
    {"tf.Ceil", importMath<math::CeilOp>},
    {"tf.ClipByValue", importFormula<scalar::clamp, Domain::Reals>},
    {"tf.Cos", importMath<math::CosOp>},
    {"tf.Cosh", importMath<math::CoshOp>},
    {"tf.Div", importBinary<Arithmetic::Div>},
    {"tf.DivNoNan", importFormula<scalar::divideOrZero>},
    {"tf.Elu", importElu},
    {"tf.Equal", importComparison<Scalar::Comparison::Equal>},
    {"tf.Erf", importMath<math::ErfOp>},
    {"tf.Erfc", importMath<math::ErfcOp>},
    {"tf.Exp", importMath<math::ExpOp>},
    {"tf.Expm1", importMath<math::ExpM1Op>},
    {"tf.Floor", importMath<math::FloorOp>},
    {"tf.FloorDiv", importBinary<Arithmetic::FloorDiv>},
    {"tf.FloorMod", importBinary<Arithmetic::FloorMod>},
    {"tf.FusedBatchNorm", importBatchNorm},
    {"tf.FusedBatchNormV2", importBatchNorm},
    {"tf.FusedBatchNormV3", importBatchNorm},
    {"tf.Greater", importComparison<Scalar::Comparison::Greater>},
    {"tf.GreaterEqual", importComparison<Scalar::Comparison::GreaterEqual>},
    {"tf.Inv", importFormula<scalar::reciprocal>},
    {"tf.IsFinite", importFormula<scalar::isFinite, Domain::FloatTest>},
    {"tf.IsInf", importFormula<scalar::isInfinite, Domain::FloatTest>},
    {"tf.IsNan", importFormula<scalar::isNaN, Domain::FloatTest>},
    {"tf.LeakyRelu", importLeakyRelu},
    {"tf.Less", importComparison<Scalar::Comparison::Less>},
    {"tf.LessEqual", importComparison<Scalar::Comparison::LessEqual>},
    {"tf.Log", importMath<math::LogOp>},
    {"tf.Log1p", importMath<math::Log1pOp>},
    {"tf.LogicalAnd", importBitwise<arith::AndIOp>},
    {"tf.LogicalNot", importFormula<scalar::invert, Domain::Bits>},
    {"tf.LogicalOr", importBitwise<arith::OrIOp>},
    {"tf.Maximum", importBinary<Arithmetic::Max>},
    {"tf.Minimum", importBinary<Arithmetic::Min>},
    {"tf.Mod", importBinary<Arithmetic::Rem>},
    {"tf.Mul", importBinary<Arithmetic::Mul>},
    {"tf.Neg", importUnary<buildNeg>},
    {"tf.NotEqual", importComparison<Scalar::Comparison::NotEqual>},
    {"tf.Pow", importMath<math::PowFOp>},
    {"tf.RealDiv", importBinary<Arithmetic::Div>},
    {"tf.Reciprocal", importFormula<scalar::reciprocal>},
    {"tf.Relu",
     importUnary<buildClamp, 0, std::nullopt, Extremum::Propagating>},
    {"tf.Relu6", importUnary<buildClamp, 0, 6, Extremum::Propagating>},
    {"tf.Rint", importMath<math::RoundEvenOp>},
    {"tf.Round", importMath<math::RoundEvenOp>},
    {"tf.Rsqrt", importFormula<scalar::rsqrt>},
    {"tf.SelectV2", importSelect},
    {"tf.Selu", importSelu},
    {"tf.Sigmoid", importFormula<scalar::sigmoid>},
    {"tf.Sign", importFormula<scalar::sign, Domain::Reals>},
    {"tf.Sin", importMath<math::SinOp>},
    {"tf.Sinh", importMath<math::SinhOp>},
    {"tf.Softplus", importFormula<scalar::softplus>},
    {"tf.Softsign", importFormula<scalar::softsign>},
    {"tf.Sqrt", importMath<math::SqrtOp>},
    {"tf.Square", importFormula<scalar::square, Domain::Reals>},
    {"tf.SquaredDifference",
     importFormula<scalar::squaredDifference, Domain::Reals>},
    {"tf.Sub", importBinary<Arithmetic::Sub>},
    {"tf.Tan", importMath<math::TanOp>},
    {"tf.Tanh", importMath<math::TanhOp>},
    {"tf.TruncateMod", importBinary<Arithmetic::Rem>},
};

static constexpr OpEntry kWindowOps[] = {
    {"tf.AvgPool", with<importPooling, 2, Pooling::Average>},
    {"tf.AvgPool3D", with<importPooling, 3, Pooling::Average>},
    {"tf.Conv2D", with<importConvolution, 2, Convolution::Full>},
    {"tf.Conv3D", with<importConvolution, 3, Convolution::Full>},
    {"tf.DepthwiseConv2dNative",
     with<importConvolution, 2, Convolution::Depthwise>},
    {"tf.MaxPool", with<importPooling, 2, Pooling::Max>},
    {"tf.MaxPool3D", with<importPooling, 3, Pooling::Max>},
};

static constexpr OpEntry kOtherOps[] = {
    {"tf.All", with<importReduction, Reduction::Min>},
    {"tf.Any", with<importReduction, Reduction::Max>},
    {"tf.BatchMatMul", importBatchMatmul},
    {"tf.BatchMatMulV2", importBatchMatmul},
    {"tf.BatchMatMulV3", importBatchMatmul},
    {"tf.Conv2DBackpropInput", with<importTransposedConvolution, 2>},
    {"tf.Conv3DBackpropInputV2", with<importTransposedConvolution, 3>},
    {"tf.Einsum", importEinsum},
    {"tf.EnsureShape", importIdentity},
    {"tf.IdentityN", importIdentityN, /*isVariadic=*/true},
    {"tf.LogSoftmax", with<importSoftmax, Softmax::Logarithmic>},
    {"tf.MatMul", importMatmul},
    {"tf.Max", with<importReduction, Reduction::Max>},
    {"tf.Mean", with<importReduction, Reduction::Mean>},
    {"tf.Min", with<importReduction, Reduction::Min>},
    {"tf.OnesLike", importOnesLike},
    {"tf.Prod", with<importReduction, Reduction::Product>},
    {"tf.ResizeBilinear", with<importResize, Interpolation::Linear>},
    {"tf.ResizeNearestNeighbor", with<importResize, Interpolation::Nearest>},
    {"tf.Select", importRowSelect},
    {"tf.Softmax", with<importSoftmax, Softmax::Plain>},
    {"tf.StopGradient", importStopGradient},
    {"tf.Sum", with<importReduction, Reduction::Sum>},
    {"tf.TensorScatterUpdate", importScatterUpdate},
};

} // namespace mlir::reblock::tf

const Framework &reblock::getTensorFlowFramework() {
  using namespace tf;
  static constexpr StringLiteral kDialects[] = {"tf", "tf_executor"};
  static constexpr StringLiteral kMarkers[] = {"tf.NoOp"};
  static constexpr Framework kFramework{
      kDialects,
      {kMovementOps, kPointwiseOps, kWindowOps, kOtherOps},
      kMarkers,
      getTensorFlowAdvice,
      hasWrongPatchesType};
  return kFramework;
}
