//===- TensorFlow.cpp - Creates TensorFlow's and TFLite's ops -------------===//

#include "../Target.h"
#include "Import/Builders/Windows.h"
#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "llvm/Support/ScopedPrinter.h"

using namespace mlir;
using namespace mlir::reblock;

namespace {
class TensorFlowTarget final : public Target {
public:
  TensorFlowTarget(MLIRContext *context, const TargetLimits &limits,
                   bool isLite)
      : Target(context, limits), isLite(isLite) {}

  bool isReshape(Operation *op) const override {
    return op->getName().getStringRef() == getName("tf.Reshape", "tfl.reshape");
  }

  Value createReshape(const SizedValue &source, ArrayRef<Expr> sizes) override {
    if (std::optional<SmallVector<int64_t>> shape =
            getConstantShape(source.sizes, sizes))
      if (Value result = createOp(getName("tf.Reshape", "tfl.reshape"),
                                  {source.value, createIndices(*shape)}, sizes))
        return result;
    if (auto dims = findUnitDims(source.sizes, sizes))
      return createOp(getName("tf.Squeeze", "tfl.squeeze"), source.value, sizes,
                      {{"squeeze_dims", builder.getI64ArrayAttr(*dims)}});
    if (auto dims = findUnitDims(sizes, source.sizes);
        dims && dims->size() == 1)
      return createOp(getName("tf.ExpandDims", "tfl.expand_dims"),
                      {source.value, createIndices(*dims, ArrayRef<int64_t>())},
                      sizes);
    return refuse("it would need a reshape to sizes that no constant can give");
  }

  Value createTranspose(const SizedValue &source, ArrayRef<int64_t> permutation,
                        ArrayRef<Expr> sizes) override {
    if (!hasKernel(source, /*maxRank=*/6))
      return {};
    return createOp(getName("tf.Transpose", "tfl.transpose"),
                    {source.value, createIndices(permutation)}, sizes);
  }

  Value createSlice(const SizedValue &source, ArrayRef<Subscript> ranges,
                    ArrayRef<Expr> sizes) override {
    if (!hasKernel(source, /*maxRank=*/5))
      return {};
    SmallVector<int64_t> begins, ends, strides, counts;
    int64_t beginMask = 0, endMask = 0;
    bool isPlain = true;
    for (auto [dim, range, size] : llvm::enumerate(ranges, sizes)) {
      beginMask |= int64_t{!range.begin} << dim;
      endMask |= int64_t{!range.end} << dim;
      begins.push_back(range.begin.value_or(0).getConstantTerm());
      ends.push_back(range.end.value_or(0).getConstantTerm());
      strides.push_back(range.stride.getConstantTerm());
      counts.push_back(size.getConstant().value_or(-1));
      isPlain &= range.stride == 1 && begins.back() >= 0 &&
                 (size.isConstant() || !range.end);
    }
    if (isPlain)
      if (Value result = createOp(
              getName("tf.Slice", "tfl.slice"),
              {source.value, createIndices(begins), createIndices(counts)},
              sizes))
        return result;
    SmallVector<NamedAttribute> masks{{"begin_mask", getInteger(beginMask)},
                                      {"end_mask", getInteger(endMask)},
                                      {"ellipsis_mask", getInteger(0)},
                                      {"new_axis_mask", getInteger(0)},
                                      {"shrink_axis_mask", getInteger(0)}};
    if (isLite)
      masks.emplace_back("offset", builder.getBoolAttr(false));
    return createOp(getName("tf.StridedSlice", "tfl.strided_slice"),
                    {source.value, createIndices(begins), createIndices(ends),
                     createIndices(strides)},
                    sizes, masks);
  }

  Value createConcat(ValueRange operands, int64_t axis,
                     ArrayRef<Expr> sizes) override {
    if (!hasKernel({operands.front(), llvm::to_vector(sizes)}, /*maxRank=*/5))
      return {};
    if (isLite)
      return createOp(
          "tfl.concatenation", operands, sizes,
          {{"axis", getInteger(axis)},
           {"fused_activation_function", builder.getStringAttr("NONE")}});
    SmallVector<Value> all(operands);
    all.push_back(createIndices(axis, ArrayRef<int64_t>()));
    return createOp("tf.ConcatV2", all, sizes);
  }

  Value createPad(const SizedValue &source, const ConstantPadding &amounts,
                  PadMode mode, Value fill, ArrayRef<Expr> sizes) override {
    if (!hasKernel(source, /*maxRank=*/5))
      return {};
    SmallVector<Value> operands{source.value, createPairs(amounts)};
    if (fill)
      operands.push_back(fill);
    if (mode == PadMode::Constant)
      return createOp(fill ? getName("tf.PadV2", "tfl.padv2")
                           : getName("tf.Pad", "tfl.pad"),
                      operands, sizes);
    if (mode != PadMode::Reflect && mode != PadMode::Symmetric)
      return refuse("it would need a pad in mode " + stringifyPadMode(mode));
    std::string word = stringifyPadMode(mode).upper();
    Attribute attribute =
        isLite ? parseAttribute("#tfl<mirror_pad_attr " + word + ">",
                                builder.getContext())
               : builder.getStringAttr(word);
    return createOp(getName("tf.MirrorPad", "tfl.mirror_pad"), operands, sizes,
                    {{"mode", attribute}});
  }

  /// TensorFlow has no CPU kernel for channels first, and TFLite none for 16
  /// bits.
  Value createDepthOp(const SizedValue &source, Direction direction,
                      int64_t block, Layout layout, ChannelOrder order,
                      ArrayRef<Expr> sizes) override {
    if (layout != Layout::ChannelsLast || order != ChannelOrder::DCR ||
        block < 2 || !hasKernel(source, /*maxRank=*/4) ||
        (isLite && getElementBytes(source.getElementType()) == 2))
      return {};
    StringRef name = direction == Direction::FromSpace
                         ? getName("tf.SpaceToDepth", "tfl.space_to_depth")
                         : getName("tf.DepthToSpace", "tfl.depth_to_space");
    return createOp(name, source.value, sizes,
                    {{"block_size", getInteger(block)}});
  }

  Value createBatchOp(const SizedValue &source, Direction direction,
                      ArrayRef<int64_t> block, const ConstantPadding &amounts,
                      ArrayRef<Expr> sizes) override {
    SmallVector<int64_t> fullBlock(block);
    ConstantPadding fullAmounts = amounts;
    // TFLite needs a block for each dimension but the first and the last.
    if (isLite) {
      int64_t spatialRank = source.getRank() - 2;
      if (spatialRank < std::max<int64_t>(std::ssize(block), 1) ||
          !hasKernel(source, /*maxRank=*/4))
        return {};
      fullBlock.resize(spatialRank, 1);
      fullAmounts.low.resize(spatialRank);
      fullAmounts.high.resize(spatialRank);
    }
    StringRef name =
        direction == Direction::FromSpace
            ? getName("tf.SpaceToBatchND", "tfl.space_to_batch_nd")
            : getName("tf.BatchToSpaceND", "tfl.batch_to_space_nd");
    return createOp(
        name,
        {source.value, createIndices(fullBlock), createPairs(fullAmounts)},
        sizes);
  }

  LogicalResult changeWindow(Operation *op, const SizedValue &input,
                             const WindowChange &change) override {
    const WindowSummary &window = change.original;
    if (change.dilations != ArrayRef(window.dilations)) {
      if (window.pooling) {
        refuse("'" + op->getName().getStringRef() + "' has no dilation");
        return failure();
      }
      setDilations(op, window.dims, change.dilations, input.getRank());
    }
    bool isValid = true, isSame = true;
    for (auto [i, dim] : llvm::enumerate(window.dims)) {
      SymbolScope scope(SymbolScope::Reach::Local, SymbolScope::Rules::Hold);
      ShapeRule rule(scope);
      Slide same =
          WindowDim{window.taps[i], window.strides[i], change.dilations[i], dim}
              .slideSame(rule, input.sizes[dim]);
      isValid &= change.low[dim] == 0 && change.high[dim] == 0;
      isSame &= provablyEqual(change.low[dim], same.low) &&
                provablyEqual(change.high[dim], same.high);
    }
    std::optional<ConstantPadding> amounts =
        ConstantPadding::get(change.low, change.high);
    bool hasExplicitPadding =
        !isLite && !window.pooling && window.dims.size() == 2;
    // An average never counts its own padding.
    if (!isValid &&
        (window.pooling == Pooling::Average || !change.hasNeutralFill() ||
         (!isSame && !(hasExplicitPadding && amounts))))
      return failure();
    op->setAttr("padding", builder.getStringAttr(isValid  ? "VALID"
                                                 : isSame ? "SAME"
                                                          : "EXPLICIT"));
    if (!isValid && !isSame)
      op->setAttr("explicit_paddings",
                  builder.getI64ArrayAttr(interleave(*amounts)));
    else if (op->getAttr("explicit_paddings"))
      op->setAttr("explicit_paddings", builder.getArrayAttr({}));
    return success();
  }

private:
  StringRef getName(StringRef name, StringRef liteName) const {
    return isLite ? liteName : name;
  }
  IntegerAttr getInteger(int64_t value) {
    return builder.getIntegerAttr(builder.getIntegerType(isLite ? 32 : 64),
                                  value);
  }

  Value createIndices(ArrayRef<int64_t> values,
                      std::optional<ArrayRef<int64_t>> shape = std::nullopt) {
    return createIntegers(values, builder.getI32Type(), shape);
  }

  static SmallVector<int64_t> interleave(const ConstantPadding &amounts) {
    SmallVector<int64_t> pairs;
    for (auto [low, high] : llvm::zip_equal(amounts.low, amounts.high))
      pairs.append({low, high});
    return pairs;
  }

  Value createPairs(const ConstantPadding &amounts) {
    return createIndices(interleave(amounts),
                         ArrayRef<int64_t>{std::ssize(amounts.low), 2});
  }

  Value createConstant(DenseElementsAttr value,
                       RankedTensorType type) override {
    if (!isa<quant::QuantizedType>(type.getElementType()))
      return insertOp(getName("tf.Const", "tfl.pseudo_const"), {}, type,
                      {{"value", value}});
    return insertOp("tfl.pseudo_qconst", {}, type,
                    {{"qtype", TypeAttr::get(type)}, {"value", value}});
  }

  /// TFLite's movement kernels all take these element types.
  bool hasKernel(const SizedValue &source, int64_t maxRank) {
    Type type = getStorageType(source.getElementType());
    bool hasType =
        type.isF32() || type.isInteger(8) || type.isSignlessInteger(32) ||
        type.isSignlessInteger(64) ||
        (type.isSignlessInteger(16) && type != source.getElementType());
    if (source.getRank() <= maxRank && (!isLite || hasType))
      return true;
    refuse("the runtime has no kernel for rank " + Twine(source.getRank()) +
           " and type " + llvm::to_string(type));
    return false;
  }

  void setDilations(Operation *op, ArrayRef<int64_t> dims,
                    ArrayRef<int64_t> dilations, int64_t rank) {
    SmallVector<int64_t> all(rank, 1);
    for (auto [dim, dilation, axis] : llvm::zip_equal(
             dims, dilations, StringRef("dhw").take_back(dims.size()))) {
      all[dim] = dilation;
      if (isLite)
        op->setAttr(("dilation_" + Twine(axis) + "_factor").str(),
                    getInteger(dilation));
    }
    if (!isLite)
      op->setAttr("dilations", builder.getI64ArrayAttr(all));
  }

  bool isLite;
};
} // namespace

std::unique_ptr<Target>
reblock::createTensorFlowTarget(MLIRContext *context,
                                const TargetLimits &limits, bool isLite) {
  return std::make_unique<TensorFlowTarget>(context, limits, isLite);
}
