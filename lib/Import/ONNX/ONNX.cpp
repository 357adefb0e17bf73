//===- ONNX.cpp - ONNX's ops ----------------------------------------------===//

#include "Readers.h"
#include "mlir/IR/BuiltinOps.h"

using namespace mlir;
using namespace mlir::reblock;

int64_t onnx::getOpset(Operation *op) {
  auto module = op->getParentOfType<ModuleOp>();
  auto opset =
      module ? module->getAttrOfType<IntegerAttr>("onnx.opset") : nullptr;
  return opset ? opset.getValue().getSExtValue()
               : std::numeric_limits<int64_t>::max();
}

SmallVector<int64_t> onnx::getAxesList(OpReader &reader, unsigned index) {
  return reader.hasOperand(index)
             ? reader.getConstants(index, "axes")
             : reader.getIntegerList("axes", ArrayRef<int64_t>());
}

static std::optional<std::string> findOldOpset(Operation *op) {
  int64_t opset = onnx::getOpset(op);
  if (opset >= 11)
    return std::nullopt;
  return ("opset " + Twine(opset) +
          " is older than 11; convert the model with onnx.version_converter")
      .str();
}

namespace mlir::reblock::onnx {

static constexpr OpEntry kMovementOps[] = {
    {"onnx.Col2Im", importCol2Im},
    {"onnx.Concat", importConcat},
    {"onnx.Constant", importLiteral},
    {"onnx.ConstantOfShape", importConstantOfShape},
    {"onnx.DepthToSpace", with<importDepth, Direction::ToSpace>},
    {"onnx.Expand", importExpand},
    {"onnx.Flatten", importFlatten},
    {"onnx.Gather", importGather},
    {"onnx.GatherElements", importGatherElements},
    {"onnx.GatherND", importGatherND},
    {"onnx.Identity", importIdentity},
    {"onnx.Pad", importPad},
    {"onnx.Range", importRange},
    {"onnx.Reshape", importReshape},
    {"onnx.Shape", importShape},
    {"onnx.Size", importUnary<buildElementCount>},
    {"onnx.Slice", importSlice},
    {"onnx.SpaceToDepth", with<importDepth, Direction::FromSpace>},
    {"onnx.Split", importSplit, /*isVariadic=*/true},
    {"onnx.Squeeze", importSqueeze},
    {"onnx.Tile", importTile},
    {"onnx.Transpose", importTranspose},
    {"onnx.Unsqueeze", importUnsqueeze},
};

static constexpr OpEntry kPointwiseOps[] = {
    {"onnx.Abs", importUnary<buildAbs>},
    {"onnx.Acos", importMath<math::AcosOp>},
    {"onnx.Acosh", importMath<math::AcoshOp>},
    {"onnx.Add", importBinary<Arithmetic::Add>},
    {"onnx.And", importBitwise<arith::AndIOp>},
    {"onnx.Asin", importMath<math::AsinOp>},
    {"onnx.Asinh", importMath<math::AsinhOp>},
    {"onnx.Atan", importMath<math::AtanOp>},
    {"onnx.Atanh", importMath<math::AtanhOp>},
    {"onnx.BatchNormalization", importBatchNorm},
    {"onnx.BitwiseAnd", importBitwise<arith::AndIOp>},
    {"onnx.BitwiseNot", importFormula<scalar::invert, Domain::Bits>},
    {"onnx.BitwiseOr", importBitwise<arith::OrIOp>},
    {"onnx.BitwiseXor", importBitwise<arith::XOrIOp>},
    {"onnx.Cast", importCast},
    {"onnx.Ceil", importMath<math::CeilOp>},
    {"onnx.Celu",
     [](OpReader &reader) {
       return applyFormula(reader, scalar::celu, {reader.getFloat("alpha", 1)});
     }},
    {"onnx.Clip", importClip},
    {"onnx.Cos", importMath<math::CosOp>},
    {"onnx.Cosh", importMath<math::CoshOp>},
    {"onnx.Div", importBinary<Arithmetic::Div>},
    {"onnx.Elu",
     [](OpReader &reader) {
       return applyFormula(reader, scalar::elu, {reader.getFloat("alpha", 1)});
     }},
    {"onnx.Equal", importComparison<Scalar::Comparison::Equal>},
    {"onnx.Erf", importMath<math::ErfOp>},
    {"onnx.Exp", importMath<math::ExpOp>},
    {"onnx.Expm1", importMath<math::ExpM1Op>},
    {"onnx.Floor", importMath<math::FloorOp>},
    {"onnx.Gelu", importGelu},
    {"onnx.Greater", importComparison<Scalar::Comparison::Greater>},
    {"onnx.GreaterOrEqual", importComparison<Scalar::Comparison::GreaterEqual>},
    {"onnx.HardSigmoid",
     [](OpReader &reader) {
       return applyFormula(
           reader, scalar::hardSigmoid,
           {reader.getFloat("alpha", 0.2F), reader.getFloat("beta", 0.5)});
     }},
    {"onnx.HardSwish", importFormula<scalar::hardSwish>},
    {"onnx.IsInf", importIsInf},
    {"onnx.IsNaN", importFormula<scalar::isNaN, Domain::FloatTest>},
    {"onnx.LeakyRelu",
     [](OpReader &reader) {
       return applyFormula(reader, scalar::leakyRelu,
                           {reader.getFloat("alpha", 0.01F)});
     }},
    {"onnx.Less", importComparison<Scalar::Comparison::Less>},
    {"onnx.LessOrEqual", importComparison<Scalar::Comparison::LessEqual>},
    {"onnx.Log", importMath<math::LogOp>},
    {"onnx.Log1p", importMath<math::Log1pOp>},
    {"onnx.Max", importVariadic<Arithmetic::Max>},
    {"onnx.Mean", importMean},
    {"onnx.Min", importVariadic<Arithmetic::Min>},
    {"onnx.Mish", importFormula<scalar::mish>},
    {"onnx.Mod", importMod},
    {"onnx.Mul", importBinary<Arithmetic::Mul>},
    {"onnx.Neg", importUnary<buildNeg>},
    {"onnx.Not", importFormula<scalar::invert, Domain::Bits>},
    {"onnx.Or", importBitwise<arith::OrIOp>},
    {"onnx.Pow", importPow},
    {"onnx.PRelu", importFormula<scalar::leakyRelu, Domain::Reals>},
    {"onnx.Reciprocal", importFormula<scalar::reciprocal>},
    {"onnx.Relu",
     importUnary<buildClamp, 0, std::nullopt, Extremum::Comparing>},
    {"onnx.Round", importMath<math::RoundEvenOp>},
    {"onnx.Selu",
     [](OpReader &reader) {
       return applyFormula(reader, scalar::selu,
                           {reader.getFloat("alpha", 1.67326319F),
                            reader.getFloat("gamma", 1.05070102F)});
     }},
    {"onnx.Sigmoid", importFormula<scalar::sigmoid>},
    {"onnx.Sign", importFormula<scalar::sign, Domain::Reals>},
    {"onnx.Sin", importMath<math::SinOp>},
    {"onnx.Sinh", importMath<math::SinhOp>},
    {"onnx.Softplus", importFormula<scalar::softplus>},
    {"onnx.Softsign", importFormula<scalar::softsign>},
    {"onnx.Sqrt", importMath<math::SqrtOp>},
    {"onnx.Sub", importBinary<Arithmetic::Sub>},
    {"onnx.Sum", importVariadic<Arithmetic::Add>},
    {"onnx.Swish",
     [](OpReader &reader) {
       return applyFormula(reader, scalar::swish,
                           {reader.getFloat("alpha", 1)});
     }},
    {"onnx.Tan", importMath<math::TanOp>},
    {"onnx.Tanh", importMath<math::TanhOp>},
    {"onnx.ThresholdedRelu",
     [](OpReader &reader) {
       return applyFormula(reader, scalar::thresholdedRelu,
                           {reader.getFloat("alpha", 1)});
     }},
    {"onnx.Where", importSelect},
    {"onnx.Xor", importBitwise<arith::XOrIOp>},
};

static constexpr OpEntry kWindowOps[] = {
    {"onnx.AveragePool", with<importPooling, Pooling::Average>},
    {"onnx.Conv", importConvolution},
    {"onnx.MaxPool", with<importPooling, Pooling::Max>},
};

static constexpr OpEntry kOtherOps[] = {
    {"onnx.CastLike", importCast},
    {"onnx.ConvTranspose", importTransposedConvolution},
    {"onnx.Dropout", importDropout},
    {"onnx.Einsum", importEinsum},
    {"onnx.Gemm", importGemm},
    {"onnx.GlobalAveragePool", with<importGlobalPooling, Reduction::Mean>},
    {"onnx.GlobalMaxPool", with<importGlobalPooling, Reduction::Max>},
    {"onnx.LayerNormalization", importLayerNorm},
    {"onnx.LogSoftmax", with<importSoftmax, Softmax::Logarithmic>},
    {"onnx.MatMul", importMatmul},
    {"onnx.ReduceMax", with<importReduction, Reduction::Max>},
    {"onnx.ReduceMean", with<importReduction, Reduction::Mean>},
    {"onnx.ReduceMin", with<importReduction, Reduction::Min>},
    {"onnx.ReduceProd", with<importReduction, Reduction::Product>},
    {"onnx.ReduceSum", with<importReduction, Reduction::Sum>},
    {"onnx.Resize", importResize},
    {"onnx.ScatterElements", importScatterElements},
    {"onnx.ScatterND", importScatterND},
    {"onnx.Softmax", with<importSoftmax, Softmax::Plain>},
    {"onnx.Trilu", importTrilu},
};

} // namespace mlir::reblock::onnx

const Framework &reblock::getOnnxFramework() {
  static constexpr StringLiteral kDialects[] = {"onnx"};
  static constexpr StringLiteral kMarkers[] = {"onnx.EntryPoint",
                                               "onnx.NoValue"};
  static constexpr Framework kFramework{kDialects,
                                        {onnx::kMovementOps,
                                         onnx::kPointwiseOps, onnx::kWindowOps,
                                         onnx::kOtherOps},
                                        kMarkers,
                                        /*getAdvice=*/nullptr,
                                        /*hasWrongType=*/nullptr,
                                        findOldOpset};
  return kFramework;
}
