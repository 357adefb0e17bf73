//===- MovementAdjoints.cpp - Gradients of the movement ops ---------------===//

#include "Adjoints.h"

#include "Utils/Gather.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "reblock/Dialect/Reblock.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::reblock;

static Value pad(TensorBuilder &tensors, Value source, ArrayRef<Expr> low,
                 ArrayRef<Expr> high) {
  SmallVector<OpFoldResult> before = tensors.emit(low);
  return tensors.builder.createOrFold<PadOp>(tensors.loc, source, before,
                                             tensors.emit(high));
}

Value reblock::embedInZeros(TensorBuilder &tensors, Value part,
                            ArrayRef<Expr> offsets, ArrayRef<Expr> sizes) {
  SmallVector<Expr> high = tensors.getSizes(part);
  if (ArrayRef(high) == sizes)
    return part;
  // An operand may be too short for a constant index that no iteration reads.
  for (auto [after, offset, size] : llvm::zip_equal(high, offsets, sizes))
    after = max(size - offset - after, 0);
  return tensors.slice(pad(tensors, part, offsets, high),
                       SmallVector<Expr>(sizes.size()), sizes);
}

/// Puts `cotangent` where the slice took its elements from, among zeros. It is
/// built from movement ops, so that it fuses and has a gradient of its own.
static Value scatterSlice(TensorBuilder &tensors, const IndexMap &map,
                          Value cotangent) {
  SmallVector<Expr> starts, directions, gaps, low, high, lengths;
  SmallVector<SmallVector<Expr>> groups;
  SmallVector<size_t> groupLengths;
  for (auto [axis, count] : llvm::zip_equal(map.source, map.extents)) {
    int64_t stride = axis.terms.front().weight.getConstantTerm();
    int64_t step = std::abs(stride);
    Expr last = max(count - 1, 0);
    starts.push_back(stride < 0 ? last : 0);
    directions.push_back(stride < 0 ? -1 : 1);
    groups.push_back({count});
    gaps.push_back(0);
    if (step != 1) {
      groups.back().push_back(1);
      gaps.push_back(step - 1);
    }
    groupLengths.push_back(groups.back().size());
    lengths.push_back(step == 1 ? count : max(count * step - step + 1, 0));
    low.push_back(axis.offset - starts.back() * step);
    high.push_back(axis.size - low.back() - lengths.back());
  }
  Value forward = tensors.slice(tensors.reshape(cotangent, map.extents), starts,
                                map.extents, directions);
  Value spaced = pad(tensors, tensors.expand(forward, groups),
                     SmallVector<Expr>(gaps.size()), gaps);
  Value dense = tensors.slice(tensors.collapse(spaced, groupLengths),
                              SmallVector<Expr>(lengths.size()), lengths);
  return pad(tensors, dense, low, high);
}

Value reblock::getMovementAdjoint(TensorBuilder &tensors,
                                  MovementOpInterface op, Value cotangent) {
  OpBuilder &builder = tensors.builder;
  Location loc = tensors.loc;
  SmallVector<Expr> sizes = tensors.getSizes(op.getSource());
  return TypeSwitch<Operation *, Value>(op)
      .Case([&](SpaceToBatchOp op) {
        return BatchToSpaceOp::create(builder, loc, cotangent,
                                      op.getMixedBlock(), op.getMixedLow(),
                                      op.getMixedHigh());
      })
      .Case([&](BatchToSpaceOp op) {
        return SpaceToBatchOp::create(builder, loc, cotangent,
                                      op.getMixedBlock(), op.getMixedLow(),
                                      op.getMixedHigh());
      })
      .Case([&](SpaceToDepthOp op) {
        return DepthToSpaceOp::create(builder, loc, cotangent,
                                      op.getMixedBlock(), op.getLayout(),
                                      op.getOrder());
      })
      .Case([&](DepthToSpaceOp op) {
        return SpaceToDepthOp::create(builder, loc, cotangent,
                                      op.getMixedBlock(), op.getLayout(),
                                      op.getOrder());
      })
      .Case([&](PadOp op) {
        return UnpadOp::create(builder, loc, cotangent, op.getMixedLow(),
                               op.getMixedHigh(), op.getMode());
      })
      .Case([&](UnpadOp op) {
        return PadOp::create(builder, loc, cotangent, op.getMixedLow(),
                             op.getMixedHigh(), op.getMode());
      })
      .Case([&](ExtractPatchesOp op) {
        return AccumulatePatchesOp::create(
            builder, loc, cotangent,
            tensors.emit(ArrayRef(sizes).slice(
                getFirstSpatialDim(op.getLayout()), sizes.size() - 2)),
            getWindow(op), op.getPadding(), op.getMixedLow(), op.getMixedHigh(),
            op.getLayout(), op.getOrder());
      })
      .Case([&](AccumulatePatchesOp op) {
        return ExtractPatchesOp::create(builder, loc, cotangent, getWindow(op),
                                        op.getPadding(), op.getMixedLow(),
                                        op.getMixedHigh(), /*value=*/Value(),
                                        op.getLayout(), op.getOrder());
      })
      .Case([&](tensor::PadOp op) {
        return UnpadOp::create(builder, loc, cotangent, op.getMixedLowPad(),
                               op.getMixedHighPad());
      })
      .Case([&](tensor::ExtractSliceOp) {
        return scatterSlice(tensors, op.getIndexMap(tensors.scope), cotangent);
      })
      .Case([&](linalg::TransposeOp op) {
        return tensors.transpose(cotangent,
                                 invertPermutationVector(op.getPermutation()));
      })
      .Case([&](tensor::CastOp) { return cotangent; })
      .Case<tensor::CollapseShapeOp, tensor::ExpandShapeOp, tensor::ReshapeOp>(
          [&](Operation *) { return tensors.reshape(cotangent, sizes); })
      .Default([&](Operation *) -> Value {
        IndexMap adjoint = op.getIndexMap(tensors.scope).getAdjoint();
        if (std::optional<std::string> defect = adjoint.findDefect())
          return reportMissingGradient(
              op, ": in the adjoint of its index map, " + *defect);
        return buildGather(tensors, adjoint, cotangent);
      });
}

Value reblock::getConcatAdjoint(TensorBuilder &tensors, OpOperand &operand,
                                Value cotangent) {
  auto op = cast<tensor::ConcatOp>(operand.getOwner());
  SmallVector<Expr> sizes = tensors.getSizes(operand.get()),
                    offsets(sizes.size());
  for (Value earlier : op.getInputs().take_front(operand.getOperandNumber()))
    offsets[op.getDim()] =
        offsets[op.getDim()] + tensors.getSizes(earlier)[op.getDim()];
  return tensors.slice(cotangent, offsets, sizes);
}

Value reblock::getInsertionAdjoint(TensorBuilder &tensors, OpOperand &operand,
                                   Value cotangent) {
  auto op = cast<tensor::InsertSliceOp>(operand.getOwner());
  OpBuilder &builder = tensors.builder;
  cotangent = tensors.cast(cotangent, op.getType());
  if (&operand == &op.getSourceMutable())
    return tensor::ExtractSliceOp::create(
        builder, tensors.loc, op.getSourceType(), cotangent,
        op.getMixedOffsets(), op.getMixedSizes(), op.getMixedStrides());
  Type type = op.getType().getElementType();
  Value zeros = tensors.fill(tensors.getSizes(op.getSource()), type,
                             createZero(builder, tensors.loc, type));
  return tensor::InsertSliceOp::create(
      builder, tensors.loc, tensors.cast(zeros, op.getSourceType()), cotangent,
      op.getMixedOffsets(), op.getMixedSizes(), op.getMixedStrides());
}
