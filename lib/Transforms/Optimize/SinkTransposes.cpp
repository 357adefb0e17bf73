//===- SinkTransposes.cpp - Moves transposes toward their users -----------===//
//
// A model with channels first has a transpose on each side of each convolution.
// Where a value between two has several users, no chain joins those, and it
// would be stored in the layout that neither takes.
//
//===----------------------------------------------------------------------===//

#include "Rewrites.h"

#include "Utils/Elementwise.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::reblock;

namespace {
/// A tensor as a transpose of `source`.
struct TransposedValue {
  explicit TransposedValue(Value tensor)
      : source(tensor), permutation(llvm::to_vector(llvm::seq(
                            cast<ShapedType>(tensor.getType()).getRank()))) {
    for (unsigned step = 0; step < kMaxChainLength; ++step) {
      auto transpose = source.getDefiningOp<linalg::TransposeOp>();
      if (!transpose)
        break;
      source = transpose.getInput();
      permutation = applyPermutation(transpose.getPermutation(), permutation);
    }
  }

  /// Fusion may cancel a transpose against an earlier one, past a reshape. Then
  /// `source` is in no better layout.
  bool canSink() const {
    Operation *producer = source.getDefiningOp();
    for (unsigned step = 0; step < kMaxChainLength && getMovement(producer);
         ++step) {
      if (isa<linalg::TransposeOp>(producer))
        return false;
      producer = getMovement(producer).getSource().getDefiningOp();
    }
    return !isIdentityPermutation(permutation);
  }

  Value source;
  SmallVector<int64_t> permutation;
};
} // namespace

/// The permutation that all of `operands` have, if that can sink. A
/// constant can take any.
static std::optional<SmallVector<int64_t>>
findCommonPermutation(ValueRange operands) {
  std::optional<SmallVector<int64_t>> common;
  for (Value operand : operands) {
    if (matchPattern(operand, m_Constant()))
      continue;
    TransposedValue transposed(operand);
    if (!transposed.canSink() || (common && common != transposed.permutation))
      return std::nullopt;
    common = transposed.permutation;
  }
  return common;
}

/// `operand` before its transpose by `permutation`.
static Value undoTranspose(TensorBuilder &tensors, Value operand,
                           ArrayRef<int64_t> permutation) {
  if (!matchPattern(operand, m_Constant()))
    return TransposedValue(operand).source;
  Value transposed =
      tensors.transpose(operand, invertPermutationVector(permutation));
  Value folded =
      foldConstant(transposed.getDefiningOp(), tensors, /*maxElementCount=*/0);
  return folded ? folded : transposed;
}

static Value sinkThroughElementwise(linalg::LinalgOp op,
                                    TensorBuilder &tensors) {
  SmallVector<Value> inputs = op.getDpsInputs(), wholeInputs;
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  maps.pop_back();
  auto isWhole = [](Value input, AffineMap map) {
    return map.isIdentity() && isa<TensorType>(input.getType());
  };
  for (auto [input, map] : llvm::zip_equal(inputs, maps))
    if (isWhole(input, map))
      wholeInputs.push_back(input);
  std::optional<SmallVector<int64_t>> permutation =
      findCommonPermutation(wholeInputs);
  SmallVector<Expr> sizes = tensors.getSizes(op->getResult(0));
  // A more static type could turn a run-time error into invalid IR.
  if (!permutation ||
      getStaticShape(sizes) != op.getShape(op.getDpsInitOperand(0)))
    return {};
  applyPermutationToVector(sizes, invertPermutationVector(*permutation));
  for (auto [input, map] : llvm::zip_equal(inputs, maps)) {
    if (isWhole(input, map))
      input = tensors.cast(undoTranspose(tensors, input, *permutation), sizes);
    else
      map = map.compose(
          AffineMap::getPermutationMap(*permutation, op.getContext()));
  }
  Value result = tensors.generate(sizes, getElementTypeOrSelf(op->getResult(0)),
                                  inputs, maps, [&](ValueRange scalars) {
                                    IRMapping mapping;
                                    return cloneBody(tensors.builder, op,
                                                     scalars, mapping);
                                  });
  return tensors.transpose(result, *permutation);
}

static Value sinkThroughConcat(tensor::ConcatOp op, TensorBuilder &tensors) {
  std::optional<SmallVector<int64_t>> permutation =
      findCommonPermutation(op.getInputs());
  if (!permutation)
    return {};
  SmallVector<Value> inputs =
      llvm::map_to_vector(op.getInputs(), [&](Value input) {
        return undoTranspose(tensors, input, *permutation);
      });
  return tensors.transpose(
      tensor::ConcatOp::create(tensors.builder, tensors.loc,
                               (*permutation)[op.getDim()], inputs),
      *permutation);
}

/// The loops keep their order, and so a sum keeps its bits. The result's rows
/// must be rows of the source.
static Value absorbIntoReduction(linalg::GenericOp op, TensorBuilder &tensors) {
  if (!op.hasPureTensorSemantics() || op.getNumDpsInputs() != 1 ||
      op.getNumReductionLoops() == 0 ||
      !isa<TensorType>(op.getInputs().front().getType()))
    return {};
  TransposedValue input(op.getInputs().front());
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  maps.front() = AffineMap::get(
      op.getNumLoops(), 0,
      applyPermutation(maps.front().getResults(),
                       invertPermutationVector(input.permutation)),
      op.getContext());
  if (!input.canSink() || maps.back().getNumResults() == 0 ||
      maps.front().getResults().back() != maps.back().getResults().back())
    return {};
  auto copy = cast<linalg::GenericOp>(tensors.builder.clone(*op));
  copy.getInputsMutable().assign(input.source);
  copy.setIndexingMapsAttr(tensors.builder.getAffineMapArrayAttr(maps));
  return copy.getResult(0);
}

Value reblock::sinkTransposes(Operation *op, TensorBuilder &tensors) {
  if (auto concat = dyn_cast<tensor::ConcatOp>(op))
    return sinkThroughConcat(concat, tensors);
  auto generic = dyn_cast<linalg::GenericOp>(op);
  if (!generic)
    return {};
  return getElementwise(op) ? sinkThroughElementwise(generic, tensors)
                            : absorbIntoReduction(generic, tensors);
}
