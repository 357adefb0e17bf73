//===- ONNX.cpp - Creates ONNX's ops --------------------------------------===//

#include "../Target.h"
#include "Import/ONNX/Readers.h"

using namespace mlir;
using namespace mlir::reblock;

namespace {
class OnnxTarget final : public Target {
public:
  OnnxTarget(Operation *op, const TargetLimits &limits)
      : Target(op->getContext(), limits), opset(onnx::getOpset(op)) {}

  /// With `allowzero`, a 0 could not stand for a size.
  bool isReshape(Operation *op) const override {
    auto allowsZero = op->getAttrOfType<IntegerAttr>("allowzero");
    return op->getName().getStringRef() == "onnx.Reshape" &&
           (!allowsZero || allowsZero.getValue().isZero());
  }

  /// A 0 copies a size of the source.
  std::optional<SmallVector<int64_t>>
  getConstantShape(ArrayRef<Expr> from, ArrayRef<Expr> sizes) const override {
    SmallVector<int64_t> shape;
    for (auto [dim, size] : llvm::enumerate(sizes)) {
      if (!size.isConstant() && (dim >= from.size() || size != from[dim]))
        return Target::getConstantShape(from, sizes);
      shape.push_back(size.getConstant().value_or(0));
    }
    return shape;
  }

  Value createReshape(const SizedValue &source, ArrayRef<Expr> sizes) override {
    if (std::optional<SmallVector<int64_t>> shape =
            getConstantShape(source.sizes, sizes))
      if (Value result = createOp("onnx.Reshape",
                                  {source.value, createList(*shape)}, sizes))
        return result;
    if (auto dims = findUnitDims(source.sizes, sizes))
      return createWithAxes("onnx.Squeeze", source, *dims, sizes);
    if (auto dims = findUnitDims(sizes, source.sizes))
      return createWithAxes("onnx.Unsqueeze", source, *dims, sizes);
    return refuse("it would need a reshape to sizes that no constant can give");
  }

  Value createTranspose(const SizedValue &source, ArrayRef<int64_t> permutation,
                        ArrayRef<Expr> sizes) override {
    return createOp("onnx.Transpose", source.value, sizes,
                    {{"perm", builder.getI64ArrayAttr(permutation)}});
  }

  Value createSlice(const SizedValue &source, ArrayRef<Subscript> ranges,
                    ArrayRef<Expr> sizes) override {
    if (opset < 10)
      return refuse("it would need a slice that its opset lacks");
    SmallVector<int64_t> starts, ends, axes, steps;
    for (auto [dim, range] : llvm::enumerate(ranges)) {
      int64_t step = range.stride.getConstantTerm();
      if (!range.begin && !range.end && step == 1)
        continue;
      starts.push_back(
          range.begin.value_or(step > 0 ? 0 : -1).getConstantTerm());
      ends.push_back(range.end.value_or(step > 0 ? INT64_MAX : -INT64_MAX)
                         .getConstantTerm());
      axes.push_back(static_cast<int64_t>(dim));
      steps.push_back(step);
    }
    return createOp("onnx.Slice",
                    {source.value, createList(starts), createList(ends),
                     createList(axes), createList(steps)},
                    sizes);
  }

  Value createConcat(ValueRange operands, int64_t axis,
                     ArrayRef<Expr> sizes) override {
    return createOp("onnx.Concat", operands, sizes,
                    {{"axis", getInteger(axis)}});
  }

  Value createPad(const SizedValue &source, const ConstantPadding &amounts,
                  PadMode mode, Value fill, ArrayRef<Expr> sizes) override {
    Type type = source.getElementType();
    if (mode == PadMode::Symmetric || opset < (mode == PadMode::Wrap ? 19
                                               : type.isInteger(1)   ? 13
                                                                     : 11))
      return refuse("it would need a pad in mode " + stringifyPadMode(mode) +
                    " that its opset lacks");
    SmallVector<Value> operands{
        source.value, createList(llvm::to_vector(llvm::concat<const int64_t>(
                          amounts.low, amounts.high)))};
    // The dialect has an operand for each input, absent or not.
    operands.append({fill ? fill : createAbsent(), createAbsent()});
    return createOp("onnx.Pad", operands, sizes,
                    {{"mode", builder.getStringAttr(stringifyPadMode(mode))}});
  }

  /// ONNX Runtime has these only for some element types.
  Value createDepthOp(const SizedValue &source, Direction direction,
                      int64_t block, Layout layout, ChannelOrder order,
                      ArrayRef<Expr> sizes) override {
    bool isToSpace = direction == Direction::ToSpace,
         hasMode = isToSpace && opset >= 11;
    if (layout != Layout::ChannelsFirst ||
        (!hasMode && order != ChannelOrder::DCR) ||
        !source.getElementType().isF32())
      return {};
    SmallVector<NamedAttribute> attributes{{"blocksize", getInteger(block)}};
    if (hasMode)
      attributes.emplace_back(
          "mode", builder.getStringAttr(stringifyChannelOrder(order).upper()));
    return createOp(isToSpace ? "onnx.DepthToSpace" : "onnx.SpaceToDepth",
                    source.value, sizes, attributes);
  }

  Value createGather(const SizedValue &source, int64_t axis,
                     ArrayRef<int64_t> indices) override {
    SmallVector<Expr> sizes = source.sizes;
    sizes[axis] = std::ssize(indices);
    return createOp("onnx.Gather", {source.value, createList(indices)}, sizes,
                    {{"axis", getInteger(axis)}});
  }

  LogicalResult changeWindow(Operation *op, const SizedValue &input,
                             const WindowChange &change) override {
    const WindowSummary &window = change.original;
    bool isAverage = window.pooling && window.pooling != Pooling::Max;
    if (change.dilations != ArrayRef(window.dilations)) {
      if (window.pooling && opset < (isAverage ? 19 : 10))
        return failure();
      op->setAttr("dilations", builder.getI64ArrayAttr(change.dilations));
    }
    std::optional<ConstantPadding> amounts = ConstantPadding::get(
        change.low.drop_front(2), change.high.drop_front(2));
    if (!amounts)
      return failure();
    SmallVector<int64_t> pads =
        llvm::to_vector(llvm::concat<int64_t>(amounts->low, amounts->high));
    if (llvm::any_of(pads, [](int64_t amount) { return amount != 0; })) {
      // ONNX Runtime refuses a pooling whose padding is as large as its window.
      for (auto [index, amount] : llvm::enumerate(pads))
        if (window.pooling &&
            (!provablyLess(amount, window.taps[index % window.taps.size()]) ||
             change.dilations[index % window.taps.size()] != 1))
          return failure();
      if (!change.hasNeutralFill())
        return failure();
      if (isAverage)
        op->setAttr("count_include_pad", getInteger(1));
    }
    if (op->getAttr("auto_pad"))
      op->setAttr("auto_pad", builder.getStringAttr("NOTSET"));
    op->setAttr("pads", builder.getI64ArrayAttr(pads));
    return success();
  }

private:
  IntegerAttr getInteger(int64_t value) {
    return builder.getIntegerAttr(builder.getIntegerType(64, /*isSigned=*/true),
                                  value);
  }
  Value createList(ArrayRef<int64_t> values) {
    return createIntegers(values, builder.getI64Type());
  }
  Value createAbsent() {
    return insertOp("onnx.NoValue", {}, builder.getNoneType(),
                    {{"value", builder.getUnitAttr()}});
  }

  Value createConstant(DenseElementsAttr value,
                       RankedTensorType type) override {
    return insertOp("onnx.Constant", {}, type, {{"value", value}});
  }

  Value createWithAxes(StringRef name, const SizedValue &source,
                       ArrayRef<int64_t> axes, ArrayRef<Expr> sizes) {
    if (opset < 13)
      return createOp(name, source.value, sizes,
                      {{"axes", builder.getI64ArrayAttr(axes)}});
    return createOp(name, {source.value, createList(axes)}, sizes);
  }

  int64_t opset;
};
} // namespace

std::unique_ptr<Target> reblock::createOnnxTarget(Operation *op,
                                                  const TargetLimits &limits) {
  return std::make_unique<OnnxTarget>(op, limits);
}
