//===- MovementModels.cpp - Tiling and bufferization ----------------------===//

#include "reblock/Transforms/MovementModels.h"

#include "Utils/Gather.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Bufferization/IR/BufferizableOpInterface.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/TilingInterface.h"
#include "reblock/Dialect/Checks.h"
#include "reblock/Dialect/Reblock.h"

using namespace mlir;
using namespace mlir::reblock;

using Reach = SymbolScope::Reach;
using Rules = SymbolScope::Rules;

static LogicalResult verifyNotQuantized(Operation *op, StringRef action) {
  if (!isa<quant::QuantizedType>(getElementTypeOrSelf(op->getResult(0))))
    return success();
  return op->emitOpError("has quantized elements, and cannot be ")
         << action << "; run --reblock-lower-quantized first";
}

namespace {
/// There is one parallel loop for each dimension of the result.
struct TilingModel
    : TilingInterface::ExternalModel<TilingModel, MovementOpInterface> {
  SmallVector<utils::IteratorType> getLoopIteratorTypes(Operation *op) const {
    return SmallVector<utils::IteratorType>(
        cast<ShapedType>(op->getResultTypes()[0]).getRank(),
        utils::IteratorType::parallel);
  }

  SmallVector<Range> getIterationDomain(Operation *op,
                                        OpBuilder &builder) const {
    return llvm::map_to_vector(
        reblock::detail::reifySizes(cast<MovementOpInterface>(op), builder),
        [&](OpFoldResult size) {
          return Range{builder.getIndexAttr(0), size, builder.getIndexAttr(1)};
        });
  }

  FailureOr<TilingResult>
  getTiledImplementation(Operation *op, OpBuilder &builder,
                         ArrayRef<OpFoldResult> offsets,
                         ArrayRef<OpFoldResult> sizes) const {
    if (failed(verifyNotQuantized(op, "tiled")))
      return failure();
    auto movement = cast<MovementOpInterface>(op);
    // A size that is read from a fused producer would keep all of it alive.
    emitShapeAsserts(builder, movement, Reach::Producers);
    SymbolScope scope(Reach::Producers, Rules::Hold);
    TensorBuilder tensors(builder, op->getLoc(), scope);
    TensorSlice tile{scope.getParameters(offsets), scope.getParameters(sizes)};
    Type elementType = getElementTypeOrSelf(movement.getSource());

    TilingResult result;
    Value value;
    if (isSureToFail(op, scope) ||
        llvm::is_contained(scope.getSizes(movement.getResult()), 0)) {
      value = tensors.empty(tile.sizes, elementType);
    } else {
      IndexMap map = movement.getIndexMap(scope);
      TensorSlice bounds = map.computeBoundingSlice(tile);
      Value part =
          tensors.slice(movement.getSource(), bounds.offsets, bounds.sizes);
      if (part != movement.getSource() &&
          part.getDefiningOp<tensor::ExtractSliceOp>())
        result.generatedSlices.push_back(part.getDefiningOp());
      value = buildGatherTile(tensors, map, tile, part, bounds.offsets,
                              movement.getFill());
    }
    result.tiledOps.push_back(value.getDefiningOp());
    result.tiledValues.push_back(tensors.cast(
        value,
        RankedTensorType::get(decomposeMixedValues(sizes).first, elementType)));
    return result;
  }

  LogicalResult
  getResultTilePosition(Operation *op, OpBuilder &builder, unsigned,
                        ArrayRef<OpFoldResult> offsets,
                        ArrayRef<OpFoldResult> sizes,
                        SmallVector<OpFoldResult> &resultOffsets,
                        SmallVector<OpFoldResult> &resultSizes) const {
    resultOffsets.assign(offsets.begin(), offsets.end());
    resultSizes.assign(sizes.begin(), sizes.end());
    // Upstream's verifier rejects every static offset in an empty dimension.
    for (auto [offset, size] :
         llvm::zip_equal(resultOffsets,
                         cast<ShapedType>(op->getResultTypes()[0]).getShape()))
      if (size == 0)
        offset = getValueOrCreateConstantIndexOp(builder, op->getLoc(), offset);
    return success();
  }

  LogicalResult getIterationDomainTileFromResultTile(
      Operation *, OpBuilder &, unsigned, ArrayRef<OpFoldResult> offsets,
      ArrayRef<OpFoldResult> sizes, SmallVectorImpl<OpFoldResult> &loopOffsets,
      SmallVectorImpl<OpFoldResult> &loopSizes) const {
    loopOffsets.assign(offsets.begin(), offsets.end());
    loopSizes.assign(sizes.begin(), sizes.end());
    return success();
  }

  FailureOr<TilingResult>
  generateResultTileValue(Operation *op, OpBuilder &builder, unsigned,
                          ArrayRef<OpFoldResult> offsets,
                          ArrayRef<OpFoldResult> sizes) const {
    return getTiledImplementation(op, builder, offsets, sizes);
  }
};

/// The op reads its source, and writes a new buffer in one pass.
struct BufferizationModel
    : bufferization::BufferizableOpInterface::ExternalModel<
          BufferizationModel, MovementOpInterface> {
  using AnalysisState = bufferization::AnalysisState;
  using Options = bufferization::BufferizationOptions;

  bool bufferizesToAllocation(Operation *, Value) const { return true; }
  bool bufferizesToMemoryRead(Operation *, OpOperand &,
                              const AnalysisState &) const {
    return true;
  }
  bool bufferizesToMemoryWrite(Operation *, OpOperand &,
                               const AnalysisState &) const {
    return false;
  }
  bufferization::AliasingValueList
  getAliasingValues(Operation *, OpOperand &, const AnalysisState &) const {
    return {};
  }

  FailureOr<bufferization::BufferLikeType>
  getBufferType(Operation *op, Value result, const Options &options,
                const bufferization::BufferizationState &,
                SmallVector<Value> &) const {
    auto type = cast<TensorType>(result.getType());
    std::optional<Attribute> memorySpace = options.defaultMemorySpaceFn(type);
    if (!memorySpace)
      return op->emitOpError("needs a default memory space for its result");
    return cast<bufferization::BufferLikeType>(
        bufferization::getMemRefTypeWithStaticIdentityLayout(type,
                                                             *memorySpace));
  }

  /// The driver goes on to bufferize the ops that this creates.
  LogicalResult bufferize(Operation *op, RewriterBase &rewriter,
                          const Options &,
                          bufferization::BufferizationState &) const {
    if (failed(verifyNotQuantized(op, "bufferized")))
      return failure();
    auto movement = cast<MovementOpInterface>(op);
    emitShapeAsserts(rewriter, movement);
    SymbolScope scope(Reach::Local, Rules::Hold);
    TensorBuilder tensors(rewriter, op->getLoc(), scope);
    Value result = buildGather(tensors, movement.getIndexMap(scope),
                               movement.getSource(), movement.getFill());
    // Users would take the buffer of a `tensor.empty` to have any layout.
    auto generic = result.getDefiningOp<linalg::GenericOp>();
    auto init = generic.getOutputs().front().getDefiningOp<tensor::EmptyOp>();
    rewriter.setInsertionPoint(init);
    rewriter.replaceOpWithNewOp<bufferization::AllocTensorOp>(
        init, init.getType(), init.getDynamicSizes());
    rewriter.setInsertionPoint(op);
    rewriter.replaceOp(op,
                       tensors.cast(result, movement.getResult().getType()));
    return success();
  }
};
} // namespace

void reblock::attachMovementModels(RegisteredOperationName name) {
  name.getIdentifier()
      .getContext()
      ->loadDialect<bufferization::BufferizationDialect,
                    complex::ComplexDialect, ReblockDialect, scf::SCFDialect>();
  name.attachInterface<TilingModel>();
  name.attachInterface<BufferizationModel>();
}
