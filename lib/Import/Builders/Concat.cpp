//===- Concat.cpp - Builds concats and stacks -----------------------------===//

#include "Concat.h"

#include "ShapeValues.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/Support/ScopedPrinter.h"

using namespace mlir;
using namespace mlir::reblock;

Value reblock::buildJoin(Importer &importer, SmallVector<Value> operands,
                         int64_t axis, bool isNewAxis) {
  if (importer.hasFailed() || operands.empty())
    return importer.reportInvalidOp({"expected at least one tensor to join"});
  auto first = cast<RankedTensorType>(operands.front().getType());
  for (Type type : ValueRange(operands).getTypes())
    if (getElementTypeOrSelf(type) != first.getElementType() ||
        cast<RankedTensorType>(type).getRank() != first.getRank())
      return isa<quant::QuantizedType>(first.getElementType())
                 ? importer.reportUnsupportedOp(
                       "its operands have different quantized types")
                 : importer.reportInvalidOp({"expected operands of one rank "
                                             "and element type, but got " +
                                             llvm::to_string(first) + " and " +
                                             llvm::to_string(type)});
  if (isa<quant::QuantizedType>(first.getElementType()) &&
      (!isa<quant::UniformQuantizedType>(first.getElementType()) ||
       importer.getResultType().getElementType() != first.getElementType()))
    return importer.reportUnsupportedOp(
        "it changes the quantization of its operands");
  if (Value folded = foldJoin(importer, operands, axis, isNewAxis);
      folded || importer.hasFailed())
    return folded;

  axis = importer.getAxis(axis, first.getRank() + isNewAxis);
  if (importer.hasFailed())
    return {};
  SmallVector<Expr> expected;
  for (Value &operand : operands) {
    SmallVector<Expr> sizes = importer.getSizes(operand);
    if (isNewAxis)
      sizes.insert(sizes.begin() + axis, 1);
    if (expected.empty())
      expected = sizes;
    else
      expected[axis] =
          importer.rule.add(expected[axis], sizes[axis], "size", axis);
    for (int64_t dim : llvm::seq<int64_t>(std::ssize(sizes))) {
      if (dim == axis)
        continue;
      importer.rule.requireEqual(sizes[dim], expected[dim],
                                 {"expected its operands to agree in dimension "
                                  "{}, but got sizes {} and {}",
                                  {dim, expected[dim], sizes[dim]}});
      if (sizes[dim].isConstant())
        expected[dim] = sizes[dim];
    }
    if (!importer.emitChecks())
      return {};
    operand = importer.reshape(operand, sizes);
  }
  return tensor::ConcatOp::create(importer.builder, importer.loc, axis,
                                  operands);
}
