//===- DecomposeMovement.cpp - A named op as simpler movement -------------===//

#include "Exporter.h"

#include "mlir/Dialect/Quant/IR/Quant.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::reblock;

/// The amounts of a batch op for each of `rank` dimensions.
static SmallVector<OpFoldResult>
spreadOverDims(TensorBuilder &tensors, SmallVector<OpFoldResult> amounts,
               int64_t rank) {
  amounts.insert(amounts.begin(), tensors.emit(0));
  amounts.resize(rank, tensors.emit(0));
  return amounts;
}

/// A constant of `sizes` with the fill of `op`, if that is a constant.
static Value createBorder(PadOp op, TensorBuilder &tensors,
                          ArrayRef<Expr> sizes) {
  Type type = op.getType().getElementType(),
       arithmetic = getArithmeticType(type);
  auto quantized = dyn_cast<quant::UniformQuantizedType>(type);
  TypedAttr fill =
      quantized ? tensors.builder.getIntegerAttr(
                      arithmetic,
                      APInt(64, quantized.getZeroPoint(), /*isSigned=*/true)
                          .trunc(arithmetic.getIntOrFloatBitWidth()))
                : tensors.builder.getZeroAttr(arithmetic);
  auto shape = RankedTensorType::get(getStaticShape(sizes), arithmetic);
  if (!fill || !shape.hasStaticShape() ||
      (op.getValue() && !matchPattern(op.getValue(), m_Constant(&fill))) ||
      fill.getType() != arithmetic)
    return {};
  auto splat = DenseElementsAttr::get(shape, Attribute(fill));
  Value border = arith::ConstantOp::create(
      tensors.builder, tensors.loc,
      quantized || type == arithmetic ? splat : splat.bitcast(type));
  return quantized ? quant::StorageCastOp::create(tensors.builder, tensors.loc,
                                                  shape.clone(type), border)
                   : border;
}

/// Joins the source and its borders, one dimension after another.
static Value decomposePad(PadOp op, TensorBuilder &tensors) {
  Value result = op.getSource();
  PadMode mode = op.getMode();
  std::optional<ConstantPadding> amounts =
      ConstantPadding::get(tensors.scope.getParameters(op.getMixedLow()),
                           tensors.scope.getParameters(op.getMixedHigh()));
  if (!amounts)
    return {};
  for (int64_t dim : llvm::seq(op.getType().getRank())) {
    SmallVector<Expr> sizes = tensors.getSizes(result);
    SmallVector<Value> parts;
    auto addBorder = [&](int64_t amount, bool isLow) {
      SmallVector<Expr> offsets(sizes.size()), counts = sizes,
                                               strides(sizes.size(), 1);
      int64_t skip = mode == PadMode::Reflect;
      counts[dim] = mode == PadMode::Edge ? 1 : amount;
      if (mode == PadMode::Reflect || mode == PadMode::Symmetric)
        std::tie(offsets[dim], strides[dim]) =
            std::pair(isLow ? amount - 1 + skip : sizes[dim] - 1 - skip, -1);
      else if (isLow == (mode == PadMode::Wrap))
        offsets[dim] = sizes[dim] - counts[dim];
      if (amount == 0)
        return;
      if (mode == PadMode::Wrap && !provablyLessEqual(amount, sizes[dim]))
        return parts.push_back(nullptr);
      parts.append(mode == PadMode::Edge ? amount : 1,
                   mode == PadMode::Constant
                       ? createBorder(op, tensors, counts)
                       : tensors.slice(result, offsets, counts, strides));
    };
    addBorder(amounts->low[dim], /*isLow=*/true);
    parts.push_back(result);
    addBorder(amounts->high[dim], /*isLow=*/false);
    if (llvm::is_contained(parts, nullptr))
      return {};
    result = tensor::ConcatOp::create(tensors.builder, tensors.loc, dim, parts);
  }
  return result;
}

Value reblock::decomposeMovement(MovementOpInterface op,
                                 TensorBuilder &tensors) {
  if (auto pad = dyn_cast<PadOp>(*op))
    return decomposePad(pad, tensors);
  OpBuilder &builder = tensors.builder;
  int64_t rank = getRankOf(op.getSource());
  auto hasBorder = [](auto batch) {
    return !areAllConstantIntValue(batch.getMixedLow(), 0) ||
           !areAllConstantIntValue(batch.getMixedHigh(), 0);
  };
  auto getZeros = [&](auto batch) {
    return tensors.emit(SmallVector<Expr>(batch.getStaticBlock().size()));
  };
  if (auto batch = dyn_cast<SpaceToBatchOp>(*op); batch && hasBorder(batch)) {
    Value padded =
        PadOp::create(builder, tensors.loc, batch.getSource(),
                      spreadOverDims(tensors, batch.getMixedLow(), rank),
                      spreadOverDims(tensors, batch.getMixedHigh(), rank),
                      PadMode::Constant, batch.getValue());
    return SpaceToBatchOp::create(builder, tensors.loc, padded,
                                  batch.getMixedBlock(), getZeros(batch),
                                  getZeros(batch));
  }
  if (auto batch = dyn_cast<BatchToSpaceOp>(*op); batch && hasBorder(batch)) {
    Value whole = BatchToSpaceOp::create(
        builder, tensors.loc, batch.getSource(), batch.getMixedBlock(),
        getZeros(batch), getZeros(batch));
    return UnpadOp::create(builder, tensors.loc, whole,
                           spreadOverDims(tensors, batch.getMixedLow(), rank),
                           spreadOverDims(tensors, batch.getMixedHigh(), rank));
  }
  return {};
}
