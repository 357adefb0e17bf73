//===- Blocks.cpp - Builds the batch, depth and pad ops -------------------===//

#include "Blocks.h"

using namespace mlir;
using namespace mlir::reblock;

Value reblock::buildBatchOp(Importer &importer, Direction direction,
                            Value source, ArrayRef<Expr> block,
                            const LowAndHigh &amounts) {
  SmallVector<OpFoldResult> sizes = importer.emit(block);
  if (direction == Direction::FromSpace)
    return importer.create<SpaceToBatchOp>(source, sizes, amounts.low,
                                           amounts.high);
  return importer.create<BatchToSpaceOp>(source, sizes, amounts.low,
                                         amounts.high);
}

Value reblock::buildDepthOp(Importer &importer, Direction direction,
                            Value source, int64_t blockSize, Layout layout,
                            ChannelOrder order) {
  SmallVector<OpFoldResult> block(2, importer.emit(blockSize));
  if (direction == Direction::FromSpace)
    return importer.create<SpaceToDepthOp>(source, block, layout, order);
  return importer.create<DepthToSpaceOp>(source, block, layout, order);
}

Value reblock::buildSignedPad(Importer &importer, Value source,
                              ArrayRef<Expr> low, ArrayRef<Expr> high,
                              PadMode mode, Value fill) {
  auto getPositiveParts = [&](ArrayRef<Expr> amounts) {
    return importer.emit(llvm::map_to_vector(
        amounts, [](const Expr &amount) { return max(amount, 0); }));
  };
  auto getNegativeParts = [&](ArrayRef<Expr> amounts) {
    return importer.emit(llvm::map_to_vector(
        amounts, [](const Expr &amount) { return -min(amount, 0); }));
  };
  auto crop = [&](Value tensor) {
    LowAndHigh crops{getNegativeParts(low), getNegativeParts(high)};
    if (areAllConstantIntValue(crops.low, 0) &&
        areAllConstantIntValue(crops.high, 0))
      return tensor;
    return importer.create<UnpadOp>(tensor, crops.low, crops.high);
  };
  auto pad = [&](Value tensor) {
    LowAndHigh paddings{getPositiveParts(low), getPositiveParts(high)};
    return importer.create<PadOp>(tensor, paddings.low, paddings.high, mode,
                                  fill);
  };
  // A crop may reach into constant padding, while the other modes take their
  // border from what the crop leaves.
  return mode == PadMode::Constant ? crop(pad(source)) : pad(crop(source));
}

Value reblock::buildRoll(Importer &importer, Value source,
                         ArrayRef<Expr> shifts, ArrayRef<int64_t> axes) {
  if (importer.hasFailed())
    return {};
  if (shifts.size() != axes.size())
    return importer.reportInvalidOp(
        {"expected a shift for each of {} axes, but got {}",
         {std::ssize(axes), std::ssize(shifts)}});
  SmallVector<Expr> sizes = importer.getSizes(source), amounts(sizes.size());
  for (auto [shift, axis] : llvm::zip_equal(shifts, axes)) {
    int64_t dim = importer.getAxis(axis, std::ssize(sizes));
    if (importer.hasFailed())
      return {};
    Expr period = max(sizes[dim], 1);
    amounts[dim] = mod(amounts[dim] + mod(shift, period), period);
  }
  SmallVector<Expr> zeros(sizes.size());
  SmallVector<OpFoldResult> low = importer.emit(amounts);
  Value padded =
      importer.create<PadOp>(source, low, importer.emit(zeros), PadMode::Wrap);
  return padded ? importer.slice(padded, zeros, sizes) : Value();
}
