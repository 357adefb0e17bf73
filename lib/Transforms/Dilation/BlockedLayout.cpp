//===- BlockedLayout.cpp - Ops that commute with space-to-batch -----------===//

#include "BlockedLayout.h"

#include "Utils/Elementwise.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/Remarks.h"
#include "reblock/Dialect/Reblock.h"

using namespace mlir;
using namespace mlir::reblock;

using Kind = LayoutPropagation::Kind;

BlockedLayout BlockedLayout::get(ArrayRef<int64_t> blocks) {
  BlockedLayout layout;
  for (auto [index, block] : llvm::enumerate(blocks))
    if (block != 1)
      layout.dims.push_back({static_cast<unsigned>(index + 1), block});
  return layout;
}

int64_t BlockedLayout::getVolume() const {
  int64_t volume = 1;
  for (const Dim &dim : dims)
    volume *= dim.block;
  return volume;
}

int64_t BlockedLayout::getBlock(unsigned expected) const {
  for (auto [dim, block] : dims)
    if (dim == expected)
      return block;
  return 1;
}

static LayoutPropagation impossible(StringRef reason) {
  return {Kind::Impossible, {}, reason};
}

/// Moves each dimension of `layout`. Returns how many were found.
static size_t mapDims(BlockedLayout &layout,
                      function_ref<std::optional<unsigned>(unsigned)> find) {
  size_t found = 0;
  auto map = [&](unsigned &dim) {
    std::optional<unsigned> position = find(dim);
    found += position.has_value();
    dim = position.value_or(0);
  };
  map(layout.batch);
  for (BlockedLayout::Dim &dim : layout.dims)
    map(dim.dim);
  return found;
}

static LayoutPropagation propagateThroughWindow(WindowOpInterface op,
                                                const BlockedLayout &result) {
  SmallVector<WindowAxis> axes = op.getWindowAxes();
  for (const BlockedLayout::Dim &blocked : result.dims) {
    const auto *axis = llvm::find_if(
        axes, [&](const WindowAxis &axis) { return axis.dim == blocked.dim; });
    if (result.batch != 0 || axis == axes.end())
      return impossible("does not slide along the blocked dimensions");
    if (axis->stride != 1)
      return impossible("has a stride other than 1");
    if (!llvm::isInt<32>(axis->dilation) || !llvm::isInt<32>(blocked.block))
      return impossible("would have too large a dilation");
  }
  LayoutPropagation propagation{Kind::Window, {{&op->getOpOperand(0), result}}};
  if (OpOperand *init = op.getWindowInit())
    propagation.operands.emplace_back(init, result);
  return propagation;
}

static LayoutPropagation
propagateThroughElementwise(linalg::LinalgOp op, const BlockedLayout &result) {
  LayoutPropagation propagation{Kind::Pointwise};
  for (OpOperand *input : op.getDpsInputOperands()) {
    BlockedLayout layout = result;
    size_t found = mapDims(layout, [&](unsigned dim) {
      return op.getMatchingIndexingMap(input).getResultPosition(
          getAffineDimExpr(dim, op.getContext()));
    });
    if (found == result.dims.size() + 1)
      propagation.operands.emplace_back(input, layout);
    else if (found != 0)
      return impossible("has an operand that depends on the position");
  }
  return propagation;
}

static LayoutPropagation propagateThroughMovement(MovementOpInterface op,
                                                  const BlockedLayout &result,
                                                  SymbolScope &scope) {
  IndexMap map = op.getIndexMap(scope);
  // The one induction variable of an axis that counts, apart from those with
  // one value.
  auto getInductionVar = [&](const Axis &axis) -> std::optional<unsigned> {
    SmallVector<Axis::Term> terms;
    llvm::copy_if(axis.terms, std::back_inserter(terms),
                  [&](auto &term) { return map.extents[term.iv] != 1; });
    if (terms.empty() && !axis.terms.empty())
      terms = {axis.terms.back()};
    if (terms.size() != 1 || terms[0].weight != 1)
      return std::nullopt;
    return terms[0].iv;
  };
  BlockedLayout source = result;
  size_t found = mapDims(source, [&](unsigned dim) -> std::optional<unsigned> {
    std::optional<unsigned> iv = getInductionVar(map.dest[dim]);
    for (auto [position, axis] : llvm::enumerate(map.source))
      if (iv && getInductionVar(axis) == iv)
        return position;
    return std::nullopt;
  });
  if (found != result.dims.size() + 1 ||
      map.source[source.batch].size != map.dest[result.batch].size)
    return impossible("changes the batch or a blocked dimension");

  LayoutPropagation propagation{Kind::Pointwise,
                                {{&op->getOpOperand(0), source}}};
  if (isa<linalg::TransposeOp, tensor::CastOp, tensor::CollapseShapeOp,
          tensor::ExpandShapeOp>(op))
    return propagation;
  auto isPlain = [](const Axis &axis) {
    return axis.boundary <= BoundaryMode::Constant && axis.terms.size() == 1 &&
           axis.terms[0].weight == 1;
  };
  Value fill = op.getFill();
  if (!isa<PadOp, UnpadOp, tensor::PadOp, tensor::ExtractSliceOp>(op) ||
      map.source.size() != map.dest.size() ||
      !llvm::all_of(llvm::concat<Axis>(map.source, map.dest), isPlain) ||
      (fill && op->isAncestor(fill.getParentBlock()->getParentOp())))
    return impossible("is not a constant pad, crop, reshape or transpose");
  propagation.kind = Kind::Border;
  return propagation;
}

LayoutPropagation reblock::propagateLayout(Operation *op,
                                           const BlockedLayout &result,
                                           SymbolScope &scope) {
  if (!op || op->getNumResults() != 1 ||
      !isa<RankedTensorType>(op->getResultTypes()[0]))
    return impossible("is not a known op with one result");
  if (SplatElementsAttr splat;
      isa<tensor::EmptyOp>(op) || matchPattern(op, m_Constant(&splat)))
    return {Kind::Pointwise};
  if (auto window = dyn_cast<WindowOpInterface>(op))
    return propagateThroughWindow(window, result);
  if (isSureToFail(op, scope))
    return impossible("is sure to fail");
  if (MovementOpInterface movement = getMovement(op))
    return propagateThroughMovement(movement, result, scope);
  if (linalg::LinalgOp elementwise = getElementwise(op))
    return propagateThroughElementwise(elementwise, result);
  return impossible("is neither a window op nor independent of the position");
}

Value reblock::rebuild(TensorBuilder &tensors, Operation *op,
                       const LayoutPropagation &propagation,
                       ValueRange operands, ArrayRef<Expr> sizes,
                       function_ref<int64_t(const WindowAxis &)> dilate) {
  OpBuilder &builder = tensors.builder;
  Type type = getElementTypeOrSelf(op->getResult(0));
  SmallVector<Value> all = op->getOperands();
  for (auto [entry, value] : llvm::zip_equal(propagation.operands, operands))
    all[entry.first->getOperandNumber()] = value;

  if (auto window = dyn_cast<WindowOpInterface>(op)) {
    if (OpOperand *init = window.getWindowInit())
      all[init->getOperandNumber()] = tensors.cast(operands.back(), sizes);
    auto clone = cast<WindowOpInterface>(builder.clone(*op));
    clone->setOperands(all);
    clone->getResult(0).setType(
        RankedTensorType::get(getStaticShape(sizes), type));
    clone.setWindowDilations(
        llvm::map_to_vector(window.getWindowAxes(), dilate));
    tensors.scope.define(clone->getResult(0), sizes);
    return clone->getResult(0);
  }
  if (isa<tensor::EmptyOp>(op))
    return tensors.empty(sizes, type);
  if (SplatElementsAttr splat; matchPattern(op, m_Constant(&splat)))
    return tensors.fill(
        sizes, type,
        builder.createOrFold<tensor::ExtractOp>(
            tensors.loc, op->getResult(0),
            tensors.emitter.emit(SmallVector<Expr>(sizes.size()))));
  if (isa<linalg::FillOp>(op) && all[0].getType() == type)
    return tensors.fill(sizes, type, all[0]);
  if (auto transpose = dyn_cast<linalg::TransposeOp>(op))
    return tensors.transpose(all[0], transpose.getPermutation());
  if (isa<tensor::CastOp>(op))
    return all[0];
  if (auto elementwise = dyn_cast<linalg::LinalgOp>(op))
    return cloneElementwise(tensors, elementwise, ArrayRef(all).drop_back(),
                            sizes);
  return tensors.reshape(all[0], sizes);
}

void reblock::remarkMissed(Location loc, StringRef rewrite,
                           const Twine &reason) {
  remark::missed(loc, remark::RemarkOpts::name(rewrite).category("reblock"))
      << remark::reason("{0}", reason.str());
}
