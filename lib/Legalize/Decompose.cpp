//===- Decompose.cpp - Decomposes upstream's compound ops -----------------===//

#include "DecomposeScalarOps.h"
#include "Utils/BufferUses.h"
#include "Utils/Elementwise.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/Utils/MemRefUtils.h"
#include "mlir/Dialect/Tensor/Utils/Utils.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"
#include "reblock/Dialect/Checks.h"
#include "reblock/Dialect/ElementTypes.h"
#include "reblock/Dialect/MovementOpInterface.h"
#include "reblock/Dialect/Reblock.h"
#include "reblock/Legalize/Passes.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::reblock {
#define GEN_PASS_DEF_DECOMPOSEPASS
#include "reblock/Legalize/Passes.h.inc"
} // namespace mlir::reblock

using namespace mlir;
using namespace mlir::reblock;

/// The two tensors may differ in size, so this is no elementwise op.
static void convertSelectToBranch(arith::SelectOp select) {
  if (!isSelectOfDynamicTensors(select))
    return;
  IRRewriter rewriter(select);
  auto yield = [](Value value) {
    return [value](OpBuilder &builder, Location loc) {
      scf::YieldOp::create(builder, loc, value);
    };
  };
  rewriter.replaceOpWithNewOp<scf::IfOp>(select, select.getCondition(),
                                         yield(select.getTrueValue()),
                                         yield(select.getFalseValue()));
}

namespace {
/// Decomposes one op. A method fails if its op cannot be compiled at all.
class Decomposer {
public:
  explicit Decomposer(Operation *op)
      : rewriter(op), loc(op->getLoc()), tensors(rewriter, loc, scope) {}

  LogicalResult run(Operation *op) {
    return TypeSwitch<Operation *, LogicalResult>(op)
        .Case<bufferization::ToTensorOp, linalg::PackOp, linalg::SoftmaxOp,
              linalg::UnPackOp, tensor::BitcastOp, tensor::ConcatOp,
              tensor::ExtractOp, tensor::ExtractSliceOp, tensor::GenerateOp,
              tensor::InsertSliceOp, tensor::PadOp, tensor::ReshapeOp>(
            [&](auto known) { return decompose(known); })
        .Default([&](Operation *other) {
          decomposeScalarOp(rewriter, other);
          return success();
        });
  }

private:
  LogicalResult replace(Operation *op, Value result) {
    rewriter.replaceOp(op, tensors.cast(result, op->getResult(0).getType()));
    return success();
  }

  /// The permutation from the tiled tensor's dimensions, with each tile after
  /// its outer dimension, to the packed tensor's.
  template <typename OpTy>
  static SmallVector<int64_t> getPackingPermutation(OpTy op, int64_t rank) {
    SmallVector<int64_t> permutation;
    for (int64_t dim : llvm::seq(rank))
      permutation.push_back(
          dim + llvm::count_if(op.getInnerDimsPos(),
                               [&](int64_t tiled) { return tiled < dim; }));
    SmallVector<int64_t> tiles =
        llvm::map_to_vector(op.getInnerDimsPos(),
                            [&](int64_t dim) { return permutation[dim] + 1; });
    if (!op.getOuterDimsPerm().empty())
      applyPermutationToVector(permutation, op.getOuterDimsPerm());
    llvm::append_range(permutation, tiles);
    return permutation;
  }

  /// Checks that the last sizes of `packed` are the tile sizes, and returns the
  /// number of tiled dimensions that each of the `rank` dimensions becomes.
  template <typename OpTy>
  SmallVector<size_t> checkTiles(OpTy op, Value packed, int64_t rank) {
    ShapeRule rule(scope);
    SmallVector<size_t> lengths(rank, 1);
    SmallVector<Expr> sizes = scope.getSizes(packed);
    for (auto [dim, tile, size] : llvm::zip_equal(
             op.getInnerDimsPos(), scope.getParameters(op.getMixedTiles()),
             ArrayRef(sizes).drop_front(rank))) {
      rule.requirePositive(tile, "tile size", dim);
      rule.requireEqual(
          size, tile,
          {"expected tiles of size {} in dimension {}, but got {}",
           {tile, dim, size}});
      lengths[dim] = 2;
    }
    emitChecks(rewriter, op, rule);
    return lengths;
  }

  LogicalResult decompose(linalg::PackOp op) {
    Type type = op.getSourceType().getElementType();
    if (!type.isIntOrIndexOrFloat() && !isa<ComplexType>(type))
      return failure();
    int64_t rank = op.getSourceType().getRank();
    SmallVector<int64_t> permutation = getPackingPermutation(op, rank);
    SmallVector<Expr> tiled = applyPermutation(
        scope.getSizes(op.getDest()), invertPermutationVector(permutation));
    SmallVector<Expr> high;
    ArrayRef<Expr> rest = tiled;
    for (auto [size, length] :
         llvm::zip_equal(scope.getSizes(op.getSource()),
                         checkTiles(op, op.getDest(), rank))) {
      high.push_back(product(rest.take_front(length)) - size);
      rest = rest.drop_front(length);
    }
    Value padded = op.getSource(), fill = op.getPaddingValue();
    if (llvm::count(high, 0) != rank) {
      if (!fill)
        fill = castSignedness(rewriter, loc, createZero(rewriter, loc, type),
                              type);
      SmallVector<OpFoldResult> low = tensors.emit(SmallVector<Expr>(rank));
      auto pad = tensor::PadOp::create(rewriter, loc, /*resultType=*/Type(),
                                       padded, low, tensors.emit(high), fill);
      SmallVector<Expr> sizes = scope.getSizes(padded);
      for (auto [size, amount] : llvm::zip_equal(sizes, high))
        size = size + amount;
      scope.define(padded = pad, sizes);
    }
    return replace(
        op, tensors.transpose(tensors.reshape(padded, tiled), permutation));
  }

  LogicalResult decompose(linalg::UnPackOp op) {
    int64_t rank = op.getDestType().getRank();
    SmallVector<size_t> lengths = checkTiles(op, op.getSource(), rank);
    Value tiled = tensors.transpose(
        op.getSource(),
        invertPermutationVector(getPackingPermutation(op, rank)));
    return replace(op, tensors.slice(tensors.collapse(tiled, lengths),
                                     SmallVector<Expr>(rank),
                                     scope.getSizes(op.getDest())));
  }

  /// Fusion delays the reads of a tensor, so its buffer must not change.
  LogicalResult decompose(bufferization::ToTensorOp op) {
    Value buffer = op.getBuffer();
    auto argument = dyn_cast<BlockArgument>(
        Value(memref::skipViewLikeOps(cast<MemrefValue>(buffer))));
    if (op.getRestrict() && argument && argument.getOwner()->isEntryBlock() &&
        isa<func::FuncOp>(argument.getOwner()->getParentOp()) &&
        isOnlyRead(argument))
      return success();
    Value copy = memref::AllocOp::create(
        rewriter, loc, memref::getMixedSizes(rewriter, loc, buffer),
        getElementTypeOrSelf(buffer));
    memref::CopyOp::create(rewriter, loc, buffer, copy);
    op.getBufferMutable().assign(copy);
    op.setRestrict(true);
    op.setWritable(true);
    return success();
  }

  /// Upstream sums in the element type, and an f16 sum of ones stops at 2048.
  LogicalResult decompose(linalg::SoftmaxOp op) {
    Type type = getElementTypeOrSelf(op.getOutput());
    Type wide = getAccumulatorType(getElementTypeOrSelf(op.getInput()));
    op.getInputMutable().assign(tensors.convertFloats(op.getInput(), wide));
    op.getOutputMutable().assign(tensors.convertFloats(op.getOutput(), wide));
    FailureOr<SmallVector<Value>> results = op.decomposeOperation(rewriter);
    return failed(results)
               ? failure()
               : replace(op, tensors.convertFloats(results->front(), type));
  }

  LogicalResult decompose(tensor::BitcastOp op) {
    if (!op.getSource().getType().hasRank())
      return failure();
    Type type = op.getType().getElementType();
    return replace(op, tensors.map(op.getSource(), type, [&](ValueRange bits) {
      return rewriter.createOrFold<arith::BitcastOp>(
          loc, getArithmeticType(type), bits.front());
    }));
  }

  LogicalResult decompose(tensor::ConcatOp op) {
    ShapeRule rule(scope);
    auto axis = static_cast<int64_t>(op.getDim());
    SmallVector<Expr> sizes = scope.getSizes(op.getInputs().front());
    sizes[axis] = 0;
    for (Value input : op.getInputs()) {
      for (auto [dim, size] : llvm::enumerate(scope.getSizes(input))) {
        if (std::cmp_equal(dim, axis)) {
          sizes[dim] = rule.add(sizes[dim], size, "size", axis);
          continue;
        }
        rule.requireEqual(size, sizes[dim],
                          {"expected its inputs to agree in dimension {}, "
                           "but got sizes {} and {}",
                           {static_cast<int64_t>(dim), sizes[dim], size}});
        if (size.isConstant())
          sizes[dim] = size;
      }
    }
    emitChecks(rewriter, op, rule);
    // Kernels take the concat itself. Its static sizes are checked by a cast.
    if (isSupportedElementType(op.getType().getElementType()))
      return replace(
          op, tensor::ConcatOp::create(rewriter, loc, axis, op.getInputs()));
    Value result = tensors.empty(sizes, op.getType().getElementType());
    SmallVector<Expr> offsets(sizes.size());
    for (Value input : op.getInputs()) {
      result = tensors.insert(input, result, offsets);
      offsets[axis] = offsets[axis] + scope.getSizes(input)[axis];
    }
    return replace(op, result);
  }

  /// A tensor of `sizes`, whose elements `body` yields from their indices.
  Value generate(ArrayRef<Expr> sizes, Block &body) {
    Value element = body.getTerminator()->getOperand(0);
    return tensors.generate(sizes, element.getType(), {}, {}, [&](ValueRange) {
      IRMapping mapping;
      for (BlockArgument index : body.getArguments())
        mapping.map(index, linalg::IndexOp::create(rewriter, loc,
                                                   index.getArgNumber()));
      for (Operation &nested : body.without_terminator())
        rewriter.clone(nested, mapping);
      return mapping.lookupOrDefault(element);
    });
  }

  LogicalResult decompose(tensor::GenerateOp op) {
    SmallVector<Expr> sizes = scope.getParameters(getMixedValues(
        op.getType().getShape(), op.getDynamicExtents(), rewriter));
    return replace(op, generate(sizes, op.getBody().front()));
  }

  LogicalResult decompose(tensor::PadOp op) {
    if (op.getConstantPaddingValue())
      return success();
    ShapeRule rule(scope);
    SmallVector<Expr> source = scope.getSizes(op.getSource()), sizes;
    SmallVector<Expr> low = scope.getParameters(op.getMixedLowPad());
    SmallVector<Expr> high = scope.getParameters(op.getMixedHighPad());
    for (int64_t dim : llvm::seq(op.getType().getRank()))
      sizes.push_back(rule.pad(source[dim], low[dim], high[dim], dim));
    if (const std::optional<CheckMessage> &violation = rule.getViolation())
      return op.emitOpError(violation->str());
    emitChecks(rewriter, op, rule);
    Value border = generate(sizes, op.getRegion().front());
    return replace(op, tensors.insert(op.getSource(), border, low));
  }

  /// The element of `tensor` at `indices`, computed from those of the operands
  /// of up to `depth` elementwise ops.
  Value computeElement(Value tensor, ArrayRef<int64_t> indices,
                       unsigned depth) {
    linalg::LinalgOp producer =
        depth == 0 ? nullptr : getElementwise(tensor.getDefiningOp());
    if (!producer || producer.hasDynamicShape())
      return tensor::ExtractOp::create(
          rewriter, loc, tensor,
          tensors.emitter.emit(llvm::to_vector_of<Expr>(indices)));
    SmallVector<Value> scalars;
    for (OpOperand *input : producer.getDpsInputOperands())
      scalars.push_back(
          producer.isScalar(input)
              ? input->get()
              : computeElement(
                    input->get(),
                    producer.getMatchingIndexingMap(input).compose(indices),
                    depth - 1));
    IRMapping mapping;
    return castSignedness(rewriter, loc,
                          cloneBody(rewriter, producer, scalars, mapping),
                          getElementTypeOrSelf(tensor));
  }

  /// A parameter, such as a fill value after a cast, then needs no kernel. The
  /// host could not read the result of one on a GPU.
  LogicalResult decompose(tensor::ExtractOp op) {
    constexpr unsigned kMaxDepth = 4;
    constexpr int64_t kMaxElementCount = 128;
    RankedTensorType type = op.getTensor().getType();
    std::optional<SmallVector<int64_t>> indices =
        getConstantIntValues(getAsOpFoldResult(op.getIndices()));
    if (!isa<func::FuncOp>(op->getParentOp()) || !indices ||
        !type.hasStaticShape() || type.getNumElements() > kMaxElementCount ||
        !getElementwise(op.getTensor().getDefiningOp()) ||
        !llvm::all_of_zip(*indices, type.getShape(),
                          [](int64_t index, int64_t size) {
                            return 0 <= index && index < size;
                          }))
      return success();
    rewriter.replaceOp(op, computeElement(op.getTensor(), *indices, kMaxDepth));
    return success();
  }

  /// Gives a reshape the form that has a shape rule and an index map.
  LogicalResult decompose(tensor::ReshapeOp op) {
    auto type = dyn_cast<RankedTensorType>(op.getType());
    if (getMovement(op) || !type || !op.getSource().getType().hasRank() ||
        type.getRank() == 0)
      return success();
    SmallVector<Value> sizes;
    for (int64_t dim : llvm::seq(type.getRank())) {
      Value size = rewriter.createOrFold<tensor::ExtractOp>(
          loc, op.getShape(), tensors.emitter.emit(dim));
      sizes.push_back(getValueOrCreateCastToIndexLike(
          rewriter, loc, rewriter.getIndexType(), size));
    }
    op.getShapeMutable().assign(
        tensor::FromElementsOp::create(rewriter, loc, sizes));
    Value source = op.getSource();
    op.getSourceMutable().assign(
        tensors.reshape(source, product(scope.getSizes(source))));
    return success();
  }

  /// Upstream crashes on a view that both has strides and drops dimensions.
  template <typename OpTy>
  static bool isStridedAndReducing(OpTy op) {
    return !op.hasUnitStride() && op.getDroppedDims().any();
  }

  LogicalResult decompose(tensor::ExtractSliceOp op) {
    if (!isStridedAndReducing(op))
      return success();
    Value whole = tensor::ExtractSliceOp::create(
        rewriter, loc, op.getSource(), op.getMixedOffsets(), op.getMixedSizes(),
        op.getMixedStrides());
    return replace(op, tensor::dropGivenUnitDims(rewriter, loc, whole,
                                                 op.getDroppedDims()));
  }

  LogicalResult decompose(tensor::InsertSliceOp op) {
    if (!isStridedAndReducing(op))
      return success();
    SmallVector<Expr> sizes = scope.getSizes(op.getSource());
    llvm::SmallBitVector dropped = op.getDroppedDims();
    for (unsigned dim : dropped.set_bits())
      sizes.insert(sizes.begin() + dim, 1);
    op.getSourceMutable().assign(tensors.reshape(op.getSource(), sizes));
    return success();
  }

  IRRewriter rewriter;
  Location loc;
  SymbolScope scope{SymbolScope::Reach::Local, SymbolScope::Rules::Unchecked};
  TensorBuilder tensors;
};

struct DecomposePass : reblock::impl::DecomposePassBase<DecomposePass> {
  void runOnOperation() override {
    getOperation()->walk(convertSelectToBranch);
    RewritePatternSet patterns(&getContext());
    linalg::populateElementwiseToLinalgConversionPatterns(patterns);
    walkAndApplyPatterns(getOperation(), std::move(patterns));
    getOperation()->walk([&](Operation *op) {
      if (op != getOperation() && failed(Decomposer(op).run(op))) {
        op->emitOpError("cannot be compiled: upstream has no lowering for it; "
                        "write it as a linalg.generic");
        signalPassFailure();
      }
    });
    if (failed(lowerAffineOps(getOperation())))
      signalPassFailure();
  }
};
} // namespace
