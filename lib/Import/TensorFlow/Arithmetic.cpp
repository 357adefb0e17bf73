//===- Arithmetic.cpp - Reads the ops that compute ------------------------===//

#include "Readers.h"

using namespace mlir;
using namespace mlir::reblock;

Value tf::importBiasAdd(OpReader &reader) {
  bool isFirst = reader.getChoice("data_format", {"NHWC", "NCHW"}, 0) == 1;
  Value tensor = reader.getTensor(0, reader.getSharedRank());
  if (!tensor)
    return {};
  int64_t rank = cast<ShapedType>(tensor.getType()).getRank();
  if (rank < 2)
    return reader.reportInvalidOp(
        {"expected a rank of at least 2, but got {}", {rank}});
  return buildBiasAdd(reader, tensor, reader.getTensor(1, 1),
                      isFirst ? 1 : rank - 1);
}

/// TensorFlow's result out of an integer's range varies with the element's
/// position, so both frameworks get TFLite's.
Value tf::importCheckedCast(OpReader &reader) {
  Value source = reader.getTensor(0, reader.getSharedRank());
  if (!source)
    return {};
  Type from = getElementTypeOrSelf(source),
       to = reader.getResultType().getElementType();
  if (reader.hasFlag("Truncate") && from != to && isa<FloatType>(from) &&
      isa<FloatType>(to))
    return reader.reportUnsupportedOp("'Truncate' is not supported");
  return buildCast(reader, source, to);
}

Value tf::importElu(OpReader &reader) {
  return applyFormula(reader, scalar::elu, 1);
}

Value tf::importLeakyRelu(OpReader &reader) {
  return applyFormula(reader, scalar::leakyRelu,
                      reader.getFloat("alpha", 0.2F));
}

Value tf::importBatchNorm(OpReader &reader) {
  if (reader.hasFlag("is_training", /*fallback=*/true))
    return reader.reportUnsupportedOp(
        "it is in training mode; call the model with training=False");
  bool isFirst = reader.getChoice("data_format",
                                  {"NHWC", "NDHWC", "NCHW", "NCDHW"}, 0) >= 2;
  Value source = reader.getTensor(0, reader.getSharedRank());
  auto parameters = llvm::map_to_vector(llvm::seq(1U, 5U), [&](unsigned index) {
    return reader.getTensor(index, 1);
  });
  return buildBatchNorm(reader, source, parameters, isFirst ? 1 : -1,
                        reader.getFloat("epsilon", 1e-4));
}

Value tf::importRowSelect(OpReader &reader) {
  SmallVector<Value> operands = reader.getTensors(3);
  if (!reader.hasFailed() && getRankOf(operands[0]) == 1)
    operands[0] =
        buildUnsqueeze(reader, operands[0],
                       llvm::to_vector(llvm::seq<int64_t>(
                           1, std::max<int64_t>(getRankOf(operands[1]), 1))));
  return buildSelect(reader, operands[0], operands[1], operands[2]);
}

Value tf::importReduction(OpReader &reader, Reduction kind) {
  Value source = reader.getTensor(0);
  SmallVector<int64_t> axes = reader.getConstants(1, "the axes");
  return buildReduction(reader, kind, source, axes,
                        reader.hasFlag("keep_dims"));
}

Value tf::importSoftmax(OpReader &reader, Softmax kind) {
  Value source = reader.getTensor(0, reader.getSharedRank());
  return buildSoftmax(reader, kind, source, -1, reader.getFloat("beta", 1));
}

Value tf::importMatmul(OpReader &reader) {
  Value lhs = reader.getTensor(0, 2), rhs = reader.getTensor(1, 2);
  return buildMatmul(reader, lhs, rhs, reader.hasFlag("transpose_a"),
                     reader.hasFlag("transpose_b"));
}

Value tf::importBatchMatmul(OpReader &reader) {
  SmallVector<Value> operands = reader.getTensors(2);
  return buildMatmul(reader, operands[0], operands[1], reader.hasFlag("adj_x"),
                     reader.hasFlag("adj_y"));
}
