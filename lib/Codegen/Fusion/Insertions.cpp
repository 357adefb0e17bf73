//===- Insertions.cpp - Concats and insertions in kernels -----------------===//

#include "Insertions.h"

#include "../MachineModel/CompileBudget.h"
#include "BufferLayout.h"
#include "Utils/DeadOps.h"
#include "Utils/Elementwise.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/Matchers.h"
#include "reblock/Dialect/ElementTypes.h"
#include "reblock/Dialect/MovementOpInterface.h"

using namespace mlir;
using namespace mlir::reblock;

bool reblock::isKernelTensor(Value value) {
  auto type = dyn_cast<RankedTensorType>(value.getType());
  return type && !type.getEncoding() &&
         isSupportedElementType(type.getElementType());
}

ScalarExpr reblock::convertConcat(tensor::ConcatOp op,
                                  ArrayRef<Expr> coordinates,
                                  SymbolScope &scope) {
  SmallVector<std::pair<RangeCheck, ScalarExpr>, 0> branches;
  SmallVector<Expr> own(coordinates);
  Expr &index = own[op.getDim()];
  for (Value input : op.getInputs()) {
    Expr length = scope.getSizes(input)[op.getDim()];
    if (length != 0)
      branches.emplace_back(RangeCheck{index, length},
                            ScalarExpr::getLoad(input, own));
    index = index - length;
  }
  ScalarExpr result =
      ScalarExpr::getScalar({}, op.getType().getElementType(), 0);
  for (auto &[rangeCheck, load] : llvm::reverse(branches))
    result =
        ScalarExpr::getSelect(rangeCheck, std::move(load), std::move(result));
  return result;
}

/// Whether the destination of `op` is likely to be in a buffer that may be
/// overwritten. A kernel for the whole result would then copy it needlessly.
static bool prefersInPlace(tensor::InsertSliceOp op) {
  Value dest = op.getDest();
  for (unsigned count = 1; count <= CompileBudget::kMaxInsertionCount;
       ++count) {
    Operation *producer = dest.getDefiningOp();
    if (!producer)
      return !isa<func::FuncOp>(dest.getParentBlock()->getParentOp());
    if (auto insertion = dyn_cast<tensor::InsertSliceOp>(producer))
      dest = insertion.getDest();
    else if (isa<tensor::CastOp, tensor::CollapseShapeOp, tensor::ExpandShapeOp,
                 tensor::ExtractSliceOp>(producer))
      dest = producer->getOperand(0);
    else if (auto buffer = dyn_cast<bufferization::ToTensorOp>(producer))
      return buffer.getWritable();
    else
      return !getMovement(producer) && !getPointwise(producer) &&
             !isa<tensor::ConcatOp, tensor::EmptyOp>(producer) &&
             !matchPattern(producer, m_Constant());
  }
  return true;
}

ScalarExprOrReason reblock::convertInsertion(tensor::InsertSliceOp op,
                                             ArrayRef<Expr> coordinates,
                                             SymbolScope &scope) {
  if (prefersInPlace(op))
    return std::unexpected(
        "it updates a buffer in place that other ops read too");
  ScalarExpr whole = ScalarExpr::getLoad(op.getDest(), coordinates);
  if (llvm::is_contained(scope.getSizes(op.getSource()), 0))
    return whole;
  SmallVector<RangeCheck> rangeChecks;
  SmallVector<Expr> own;
  llvm::SmallBitVector dropped = op.getDroppedDims();
  for (auto [dim, coordinate, offset, count, mixedStride] :
       llvm::enumerate(coordinates, op.getMixedOffsets(), op.getMixedSizes(),
                       op.getMixedStrides())) {
    int64_t stride = scope.getIndex(mixedStride).getConstant().value_or(0);
    if (stride == 0 || !llvm::isInt<32>(stride))
      return std::unexpected("a stride is not a nonzero 32-bit constant");
    Expr distance =
        (coordinate - scope.getIndex(offset)) * (stride < 0 ? -1 : 1);
    Expr index = floorDiv(distance, std::abs(stride));
    rangeChecks.append({{mod(distance, std::abs(stride)), 1},
                        {index, scope.getParameter(count)}});
    if (!dropped[dim])
      own.push_back(index);
  }
  return ScalarExpr::getSelect(
      rangeChecks, ScalarExpr::getLoad(op.getSource(), own), std::move(whole));
}

static void writeSlice(OpBuilder &builder, Value part, Value buffer,
                       ArrayRef<OpFoldResult> offsets,
                       ArrayRef<OpFoldResult> sizes,
                       ArrayRef<OpFoldResult> strides) {
  MemRefType type = memref::SubViewOp::inferRankReducedResultType(
      cast<ShapedType>(part.getType()).getShape(),
      cast<MemRefType>(buffer.getType()), offsets, sizes, strides);
  Value slice = memref::SubViewOp::create(builder, part.getLoc(), type, buffer,
                                          offsets, sizes, strides);
  bufferization::MaterializeInDestinationOp::create(
      builder, part.getLoc(), TypeRange(), part, slice, /*restrict=*/true,
      /*writable=*/true);
}

/// Lets `write` update the elements of `dest` in a buffer, which then replaces
/// `op`.
static void replaceByWrites(RewriterBase &rewriter, Operation *op, Value dest,
                            function_ref<void(Value)> write) {
  MemorySpaces known;
  Value buffer = bufferization::ToBufferOp::create(
      rewriter, op->getLoc(),
      getCompactType(dest, findMemorySpace(dest, known)), dest,
      /*read_only=*/false);
  write(buffer);
  rewriter.replaceOpWithNewOp<bufferization::ToTensorOp>(
      op, dest.getType(), buffer, /*restrict=*/true, /*writable=*/true);
}

static void splitConcat(tensor::ConcatOp op) {
  IRRewriter rewriter(op);
  SymbolScope scope(SymbolScope::Reach::Operands, SymbolScope::Rules::Hold);
  SmallVector<Expr> sizes = scope.getSizes(op);
  auto writeGroups = [&](Value buffer) {
    TensorBuilder tensors(rewriter, op.getLoc(), scope);
    SmallVector<Expr> offsets(sizes.size());
    SmallVector<OpFoldResult> strides(sizes.size(), rewriter.getIndexAttr(1));
    for (ValueRange rest = op.getInputs(); !rest.empty();) {
      ValueRange inputs =
          rest.take_front(CompileBudget::kMaxConcatOperandCount);
      rest = rest.drop_front(inputs.size());
      Value group =
          tensor::ConcatOp::create(rewriter, op.getLoc(), op.getDim(), inputs);
      SmallVector<Expr> groupSizes = scope.getSizes(group);
      if (llvm::is_contained(groupSizes, 0))
        continue;
      SmallVector<OpFoldResult> mixedOffsets = tensors.emit(offsets);
      group = tensors.cast(group, groupSizes);
      writeSlice(rewriter, group, buffer, mixedOffsets,
                 tensors.emit(groupSizes), strides);
      offsets[op.getDim()] = offsets[op.getDim()] + groupSizes[op.getDim()];
    }
  };
  SmallVector<OpOperand *> uses = getElementUses(op);
  auto copy = uses.size() == 1
                  ? dyn_cast<bufferization::MaterializeInDestinationOp>(
                        uses[0]->getOwner())
                  : nullptr;
  if (copy && canWriteDirectly(copy) && copy->getBlock() == op->getBlock()) {
    rewriter.setInsertionPoint(copy);
    writeGroups(copy.getDest());
    return rewriter.eraseOp(copy);
  }
  TensorBuilder tensors(rewriter, op.getLoc(), scope);
  replaceByWrites(
      rewriter, op,
      tensors.cast(tensors.empty(sizes, op.getType().getElementType()),
                   op.getType()),
      writeGroups);
}

/// Whether `tensor` comes from an op that `needsLowering`, through ops that
/// fuse.
static bool
comesFromMovement(Value tensor,
                  unsigned depth = CompileBudget::kMaxInsertionCount) {
  Operation *producer = tensor.getDefiningOp();
  if (!producer || needsLowering(producer))
    return producer != nullptr;
  return depth != 0 && (getMovement(producer) || getPointwise(producer)) &&
         producer->getNumOperands() != 0 &&
         comesFromMovement(producer->getOperand(0), depth - 1);
}

void reblock::convertToSliceWrites(Operation *root, bool allOps) {
  SmallVector<Operation *> ops = getOpsWithin(root);
  llvm::erase_if(
      ops, std::not_fn(llvm::IsaPred<tensor::ConcatOp, tensor::InsertSliceOp>));
  for (Operation *op : ops) {
    if (!isKernelTensor(op->getResult(0)) ||
        op->getParentOfType<linalg::LinalgOp>() ||
        getElementUses(op->getResult(0)).empty())
      continue;
    if (auto concat = dyn_cast<tensor::ConcatOp>(op)) {
      if (concat.getInputs().size() > CompileBudget::kMaxConcatOperandCount &&
          (allOps || llvm::any_of(concat.getInputs(), [](Value input) {
             return comesFromMovement(input);
           })))
        splitConcat(concat);
      continue;
    }
    // If the inserted value read the destination, that would be copied first.
    auto insertion = cast<tensor::InsertSliceOp>(op);
    // A host's bufferization may update its arguments in place too.
    bool isInPlace = prefersInPlace(insertion) ||
                     (!allOps && isa<BlockArgument>(insertion.getDest()));
    if (!isInPlace || (!allOps && !comesFromMovement(insertion.getSource())) ||
        getElementUses(insertion.getDest()).size() != 1)
      continue;
    IRRewriter rewriter(op);
    replaceByWrites(rewriter, op, insertion.getDest(), [&](Value buffer) {
      writeSlice(rewriter, insertion.getSource(), buffer,
                 insertion.getMixedOffsets(), insertion.getMixedSizes(),
                 insertion.getMixedStrides());
    });
  }
}
