//===- Exporter.cpp - From images back to a framework's ops ---------------===//

#include "Exporter.h"

#include "Utils/Constants.h"
#include "mlir/Dialect/Quant/IR/Quant.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::reblock;

/// Folding larger constants would copy weights.
static constexpr int64_t kMaxConstantSize = 1024;

Value Exporter::getValue(Value image) {
  if (Value original = shadow.getOriginal(image); target.isAvailable(original))
    return original;
  if (failures.contains(image))
    return {};
  Value value = createValue(image);
  if (!value)
    failures.insert(image);
  else if (!shadow.getImage(value))
    shadow.map(value, image);
  return value;
}

Value Exporter::createValue(Value image) {
  Operation *op = image.getDefiningOp();
  if (Value constant = exportConstant(image))
    return constant;
  if (std::optional<uint64_t> origin = ShadowFunction::matchPointwise(op))
    return exportPointwise(cast<linalg::LinalgOp>(op), *origin);
  if (auto window = dyn_cast_if_present<placeholder::WindowOp>(op))
    return exportWindow(window);
  if (auto concat = dyn_cast_if_present<tensor::ConcatOp>(op))
    return exportConcat(concat);
  return getMovement(op) ? exportMovement(image) : Value();
}

SizedValue Exporter::track(Value value, ArrayRef<Expr> sizes) {
  if (value)
    shadow.setWrittenCount(value.getDefiningOp(), sizes);
  return {value, llvm::to_vector(sizes)};
}

Value Exporter::exportConstant(Value image) {
  auto type = cast<RankedTensorType>(image.getType());
  if (!type.hasStaticShape() || type.getNumElements() > kMaxConstantSize)
    return {};
  if (auto quantized = image.getDefiningOp<quant::StorageCastOp>())
    image = quantized.getInput();
  DenseElementsAttr value = evaluateConstant(image, scope, kMaxConstantSize);
  if (!value)
    return {};
  Type storage = getStorageType(type.getElementType());
  return target.getConstant(
      value.getElementType() == storage ? value : value.bitcast(storage),
      type.getElementType());
}

Value Exporter::exportPointwise(linalg::LinalgOp op, uint64_t index) {
  Operation *origin = shadow.getOrigin(index).op;
  if (!origin)
    return {};
  SmallVector<Value> operands = origin->getOperands(),
                     inputs = op.getDpsInputs();
  for (auto *input = inputs.begin(); Value &operand : operands) {
    if (!isa<NoneType>(operand.getType()))
      operand = getValue(*input++);
    if (!target.isAvailable(operand))
      return {};
  }
  SmallVector<Expr> sizes = scope.getSizes(op->getResult(0));
  return track(target.createCopy(origin, operands, sizes)->getResult(0), sizes)
      .value;
}

/// It is null for the default fill, and fails for one that is not a constant.
FailureOr<TypedAttr> Exporter::matchFill(Value fill, Type elementType) {
  TypedAttr constant;
  if (fill && !matchPattern(fill, m_Constant(&constant))) {
    target.failureReason = "it would need a fill that is not a constant";
    return failure();
  }
  bool isDefault =
      !fill ||
      (getStorageType(elementType) == elementType &&
       (matchPattern(fill, m_Zero()) || matchPattern(fill, m_PosZeroFloat())));
  return isDefault ? TypedAttr() : constant;
}

Value Exporter::copyWindow(placeholder::WindowOp op, Value input,
                           const PaddedView &padding, Value fill) {
  const Origin &origin = shadow.getOrigin(op.getOrigin());
  FailureOr<TypedAttr> constant = matchFill(fill, getElementTypeOrSelf(input));
  for (int64_t dim : llvm::seq(getRankOf(input)))
    if (!llvm::is_contained(op.getDims(), dim) &&
        (padding.low[dim] != 0 || padding.high[dim] != 0))
      return {};
  SizedValue source = failed(constant) ? SizedValue() : getSized(input);
  if (!source)
    return {};
  SmallVector<Value> operands = origin.op->getOperands();
  operands.front() = source.value;
  SmallVector<Expr> sizes = scope.getSizes(op);
  Operation *copy = target.createCopy(origin.op, operands, sizes);
  if (failed(target.changeWindow(copy, source,
                                 {*origin.window, op.getDilations(),
                                  padding.low, padding.high, *constant})))
    return {};
  return track(copy->getResult(0), sizes).value;
}

/// The op takes as its own as much of the padding before it as it can.
Value Exporter::exportWindow(placeholder::WindowOp op) {
  if (!shadow.getOrigin(op.getOrigin()).op)
    return {};
  for (const Chain &chain : collectChains(op.getInput())) {
    std::optional<PaddedView> padding = matchPaddedView(chain);
    if (!padding || padding->mode != PadMode::Constant)
      continue;
    SmallVector<Expr> sizes = chain.sizes;
    for (auto [size, low, high] :
         llvm::zip_equal(sizes, padding->low, padding->high))
      size = size - low - high;
    if (Value result = copyWindow(
            op, shadow.getBuilder(op.getLoc()).reshape(chain.source, sizes),
            *padding, chain.fill))
      return result;
  }
  SmallVector<Expr> zeros(getRankOf(op.getInput()));
  return copyWindow(op, op.getInput(), {{}, {}, zeros, zeros}, /*fill=*/{});
}

Value Exporter::exportConcat(tensor::ConcatOp op) {
  SmallVector<Value> operands = llvm::map_to_vector(
      op.getInputs(), [&](Value input) { return getValue(input); });
  if (llvm::is_contained(operands, nullptr))
    return {};
  if (operands.size() == 1)
    return operands.front();
  SmallVector<Expr> sizes = scope.getSizes(op);
  return track(target.createConcat(operands, static_cast<int64_t>(op.getDim()),
                                   sizes),
               sizes)
      .value;
}
