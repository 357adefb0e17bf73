//===- Arithmetic.cpp - Reads the ops that compute ------------------------===//

#include "Readers.h"

using namespace mlir;
using namespace mlir::reblock;

Value onnx::importBatchNorm(OpReader &reader) {
  if (reader.hasFlag("training_mode") ||
      llvm::count_if(reader.getOp()->getResultTypes(),
                     llvm::IsaPred<TensorType>) > 1)
    return reader.reportUnsupportedOp(
        "it is in training mode; export the model for inference");
  Value source = reader.getTensor(0, reader.getSharedRank());
  auto parameters = llvm::map_to_vector(llvm::seq(1U, 5U), [&](unsigned index) {
    return reader.getTensor(index, 1);
  });
  return buildBatchNorm(reader, source, parameters, /*axis=*/1,
                        reader.getFloat("epsilon", 1e-5F));
}

Value onnx::importClip(OpReader &reader) {
  Value result = reader.getTensor(0, reader.getSharedRank());
  for (auto [index, kind] :
       {std::pair{1U, Arithmetic::Max}, {2U, Arithmetic::Min}})
    if (reader.hasOperand(index))
      result = buildBinary(reader, kind,
                           buildReshape(reader, reader.getTensor(index), {}),
                           result, Extremum::Comparing);
  return result;
}

Value onnx::importDropout(OpReader &reader) {
  if (reader.hasOperand(2))
    if (DenseElementsAttr isTraining =
            reader.matchConstant(reader.getOperand(2));
        !isTraining ||
        isTraining != reader.builder.getZeroAttr(isTraining.getType()))
      return reader.reportUnsupportedOp(
          "it may be in training mode; export the model for inference");
  return reader.getOperand(0);
}

Value onnx::importGelu(OpReader &reader) {
  return applyFormula(reader,
                      reader.getChoice("approximate", {"none", "tanh"}, 0) == 0
                          ? scalar::gelu
                          : scalar::approximateGelu,
                      {});
}

Value onnx::importGemm(OpReader &reader) {
  auto scale = [&](Value tensor, double factor) {
    return factor == 1 ? tensor
                       : buildPointwise(
                             reader, Domain::Floats, tensor,
                             [&](ArrayRef<Scalar> x) { return x[0] * factor; });
  };
  // Opset 29 allows any rank on the left.
  Value lhs = reader.getTensor(0, getOpset(reader.getOp()) < 29
                                      ? 2
                                      : reader.getRank(0).value_or(2)),
        rhs = reader.getTensor(1, 2);
  Value product = buildMatmul(reader, lhs, rhs, reader.hasFlag("transA"),
                              reader.hasFlag("transB"));
  product = scale(product, reader.getFloat("alpha", 1));
  double beta = reader.getFloat("beta", 1);
  if (!reader.hasOperand(2) || beta == 0)
    return product;
  return buildBinary(reader, Arithmetic::Add, product,
                     scale(reader.getTensor(2), beta));
}

/// The dimensions of `tensor` from `axis` on.
static SmallVector<int64_t> getTrailingDims(OpReader &reader, Value tensor,
                                            int64_t axis) {
  if (!tensor)
    return {};
  return llvm::to_vector(
      llvm::seq(reader.getAxis(axis, getRankOf(tensor)), getRankOf(tensor)));
}

Value onnx::importGlobalPooling(OpReader &reader, Reduction kind) {
  Value source = reader.getTensor(0, reader.getSharedRank());
  return buildReduction(reader, kind, source,
                        getTrailingDims(reader, source, 2), /*keepsDims=*/true);
}

Value onnx::importIsInf(OpReader &reader) {
  bool isNegative = reader.hasFlag("detect_negative", true),
       isPositive = reader.hasFlag("detect_positive", true);
  return buildPointwise(
      reader, Domain::FloatTest, reader.getTensors(1), [&](ArrayRef<Scalar> x) {
        if (isNegative && isPositive)
          return scalar::isInfinite(x[0]);
        return isNegative || isPositive
                   ? x[0] == (isNegative ? -HUGE_VAL : HUGE_VAL)
                   : x[0] > HUGE_VAL;
      });
}

Value onnx::importLayerNorm(OpReader &reader) {
  Value source = reader.getTensor(0, reader.getSharedRank()),
        scale = reader.getTensor(1), bias = reader.getOptionalTensor(2);
  SmallVector<int64_t> axes =
      getTrailingDims(reader, source, reader.getInteger("axis", -1));
  return buildLayerNorm(reader, source, axes, scale, bias,
                        reader.getFloat("epsilon", 1e-5F));
}

Value onnx::importMatmul(OpReader &reader) {
  SmallVector<Value> operands = reader.getTensors(2);
  return buildMatmul(reader, operands[0], operands[1]);
}

Value onnx::importMean(OpReader &reader) {
  return buildPointwise(reader, Domain::Floats, reader.getTensors(),
                        [](ArrayRef<Scalar> x) {
                          return llvm::accumulate(x.drop_front(), x.front()) /
                                 static_cast<double>(x.size());
                        });
}

Value onnx::importMod(OpReader &reader) {
  return reader.hasFlag("fmod") ? importBinary<Arithmetic::Rem>(reader)
                                : importBinary<Arithmetic::FloorMod>(reader);
}

Value onnx::importPow(OpReader &reader) {
  SmallVector<Value> operands = reader.getTensors(2);
  if (!reader.hasFailed())
    operands[1] =
        buildCast(reader, operands[1], getElementTypeOrSelf(operands[0]));
  return buildPointwise(
      reader, Domain::Floats, operands,
      [](ArrayRef<Scalar> x) { return x[0].apply<math::PowFOp>(x[1]); });
}

/// No axes stand for all of them, unless an attribute says otherwise.
Value onnx::importReduction(OpReader &reader, Reduction kind) {
  Value source = reader.getTensor(0);
  SmallVector<int64_t> axes = getAxesList(reader, 1);
  if (source && axes.empty() && !reader.hasFlag("noop_with_empty_axes"))
    axes = llvm::to_vector(llvm::seq(getRankOf(source)));
  return buildReduction(reader, kind, source, axes,
                        reader.hasFlag("keepdims", true));
}

/// Before opset 13, it is over all the dimensions from its axis on.
Value onnx::importSoftmax(OpReader &reader, Softmax kind) {
  Value source = reader.getTensor(0, reader.getSharedRank());
  if (getOpset(reader.getOp()) < 13)
    return buildSoftmax(
        reader, kind, source,
        getTrailingDims(reader, source, reader.getInteger("axis", 1)));
  return buildSoftmax(reader, kind, source, reader.getInteger("axis", -1));
}
