//===- UpstreamModels.cpp - Index maps of upstream ops --------------------===//

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"
#include "reblock/Dialect/Reblock.h"

using namespace mlir;
using namespace mlir::reblock;

static SmallVector<Expr> getSourceSizes(Operation *op, SymbolScope &scope) {
  return scope.getSizes(op->getOperand(0));
}

/// The map that splits each dimension into a group of `expanded`.
static IndexMap getExpansion(ArrayRef<Expr> expanded,
                             ArrayRef<ReassociationIndices> groups) {
  IndexMap map;
  for (const Expr &size : expanded)
    map.dest.push_back(map.getRadixAxis(map.addInductionVar(size)));
  for (const ReassociationIndices &group : groups)
    map.source.push_back(map.getRadixAxis(llvm::to_vector_of<unsigned>(group)));
  return map;
}

/// Requires that `size` elements split into `parts`.
static void requireSplit(ShapeRule &rule, const Expr &size,
                         MutableArrayRef<Expr> parts, int64_t dim) {
  Expr total = 1, known = 1;
  SmallVector<Expr *> unknown;
  for (Expr &part : parts) {
    rule.requireNonNegative(part, "a part", dim);
    total = rule.multiply(total, part, "size", dim);
    if (part.isConstant())
      known = known * part;
    else
      unknown.push_back(&part);
  }
  rule.requireEqual(total, size,
                    {"expected size {} of dimension {} to split into parts "
                     "with that product, but got {}",
                     {size, dim, total}});
  // The quotient says more than the operand does: that it is exact.
  if (unknown.size() == 1 && known != 0)
    *unknown.front() = exactDiv(size, known);
}

namespace {
template <typename Model, typename OpTy>
// NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): MLIR's model form.
struct ModelBase : MovementOpInterface::ExternalModel<Model, OpTy> {
  bool isDescribed(Operation *op) const {
    auto isPlainTensor = [](Type type) {
      auto tensor = dyn_cast<RankedTensorType>(type);
      return tensor && !tensor.getEncoding();
    };
    return isPlainTensor(op->getOperand(0).getType()) &&
           isPlainTensor(op->getResult(0).getType()) &&
           Model::hasKnownForm(cast<OpTy>(op));
  }

  static bool hasKnownForm(OpTy) { return true; }

  SmallVector<Expr> getResultSizes(Operation *op, SymbolScope &scope) const {
    ShapeRule rule(scope);
    return static_cast<const Model *>(this)->applyShapeRule(op, rule);
  }
};

struct CastModel : ModelBase<CastModel, tensor::CastOp> {
  SmallVector<Expr> applyShapeRule(Operation *op, ShapeRule &rule) const {
    return getSourceSizes(op, rule.getScope());
  }

  IndexMap getIndexMap(Operation *op, SymbolScope &scope) const {
    IndexMap map;
    for (const Expr &size : getSourceSizes(op, scope))
      map.addSharedAxis(size);
    return map;
  }
};

struct PadModel : ModelBase<PadModel, tensor::PadOp> {
  static bool hasKnownForm(tensor::PadOp op) {
    return op.getConstantPaddingValue() != nullptr;
  }

  Value getFill(Operation *op) const {
    return cast<tensor::PadOp>(op).getConstantPaddingValue();
  }

  SmallVector<Expr> applyShapeRule(Operation *op, ShapeRule &rule) const {
    auto pad = cast<tensor::PadOp>(op);
    SymbolScope &scope = rule.getScope();
    SmallVector<Expr> sizes = getSourceSizes(op, scope);
    SmallVector<Expr> low = scope.getParameters(pad.getMixedLowPad());
    SmallVector<Expr> high = scope.getParameters(pad.getMixedHighPad());
    for (int64_t dim : llvm::seq(pad.getType().getRank()))
      sizes[dim] = rule.pad(sizes[dim], low[dim], high[dim], dim);
    return sizes;
  }

  IndexMap getIndexMap(Operation *op, SymbolScope &scope) const {
    auto pad = cast<tensor::PadOp>(op);
    SmallVector<Expr> sizes = getSourceSizes(op, scope);
    SmallVector<Expr> low = scope.getParameters(pad.getMixedLowPad());
    return IndexMap::getPadding(sizes, low,
                                scope.getParameters(pad.getMixedHighPad()),
                                BoundaryMode::Constant);
  }
};

struct ExpandModel : ModelBase<ExpandModel, tensor::ExpandShapeOp> {
  SmallVector<Expr> applyShapeRule(Operation *op, ShapeRule &rule) const {
    auto expand = cast<tensor::ExpandShapeOp>(op);
    SmallVector<Expr> source = getSourceSizes(op, rule.getScope());
    SmallVector<Expr> sizes =
        rule.getScope().getParameters(expand.getMixedOutputShape());
    for (auto [dim, group] : llvm::enumerate(expand.getReassociationIndices()))
      requireSplit(rule, source[dim],
                   MutableArrayRef(sizes).slice(group.front(), group.size()),
                   static_cast<int64_t>(dim));
    return sizes;
  }

  IndexMap getIndexMap(Operation *op, SymbolScope &scope) const {
    return getExpansion(
        getResultSizes(op, scope),
        cast<tensor::ExpandShapeOp>(op).getReassociationIndices());
  }
};

struct CollapseModel : ModelBase<CollapseModel, tensor::CollapseShapeOp> {
  SmallVector<Expr> applyShapeRule(Operation *op, ShapeRule &rule) const {
    return getIndexMap(op, rule.getScope()).getDestSizes();
  }

  IndexMap getIndexMap(Operation *op, SymbolScope &scope) const {
    return getExpansion(
               getSourceSizes(op, scope),
               cast<tensor::CollapseShapeOp>(op).getReassociationIndices())
        .getAdjoint();
  }
};

/// Only a reshape from rank 1 has induction variables: the dimensions of its
/// result.
struct ReshapeModel : ModelBase<ReshapeModel, tensor::ReshapeOp> {
  static bool hasKnownForm(tensor::ReshapeOp op) {
    return op.getSource().getType().getRank() == 1 &&
           op.getShape().getType().getElementType().isIndex() &&
           op.getShape().getDefiningOp<tensor::FromElementsOp>();
  }

  SmallVector<Expr> applyShapeRule(Operation *op, ShapeRule &rule) const {
    Operation *shape = cast<tensor::ReshapeOp>(op).getShape().getDefiningOp();
    SmallVector<Expr> sizes =
        rule.getScope().getParameters(getAsOpFoldResult(shape->getOperands()));
    requireSplit(rule, getSourceSizes(op, rule.getScope())[0], sizes, 0);
    return sizes;
  }

  IndexMap getIndexMap(Operation *op, SymbolScope &scope) const {
    SmallVector<Expr> sizes = getResultSizes(op, scope);
    auto rank = static_cast<int64_t>(sizes.size());
    return getExpansion(sizes, llvm::to_vector<2>(llvm::seq(rank)));
  }
};

struct SliceModel : ModelBase<SliceModel, tensor::ExtractSliceOp> {
  static bool hasKnownForm(tensor::ExtractSliceOp op) {
    return op.getStrides().empty();
  }

  SmallVector<Expr> applyShapeRule(Operation *op, ShapeRule &rule) const {
    auto slice = cast<tensor::ExtractSliceOp>(op);
    SymbolScope &scope = rule.getScope();
    IndexMap map = getIndexMap(op, scope);
    for (int64_t dim : llvm::seq(slice.getSourceType().getRank())) {
      const Expr &count = map.extents[dim];
      const Axis &axis = map.source[dim];
      int64_t stride = slice.getStaticStride(dim);
      rule.requireNonNegative(axis.offset, "offset", dim);
      rule.requireNonNegative(count, "slice size", dim);
      Expr reach = rule.multiply(max(count - 1, 0), std::abs(stride),
                                 "slice length", dim);
      CheckMessage message{
          "expected {} elements from offset {} by stride {} to fit "
          "in size {} of dimension {}",
          {count, axis.offset, stride, axis.size, dim}};
      rule.requireLessEqual(axis.offset, axis.size, message);
      if (stride == 1) {
        rule.requireLessEqual(count, axis.size - axis.offset, message);
        continue;
      }
      Expr room = axis.size - axis.offset - min(count, 1);
      rule.requireLessEqual(stride < 0 ? 0 : reach, room, message);
      if (stride < 0)
        rule.requireLessEqual(reach, axis.offset, message);
    }
    return map.getDestSizes();
  }

  IndexMap getIndexMap(Operation *op, SymbolScope &scope) const {
    auto slice = cast<tensor::ExtractSliceOp>(op);
    llvm::SmallBitVector dropped = slice.getDroppedDims();
    SmallVector<Expr> source = getSourceSizes(op, scope);
    IndexMap map;
    for (auto [size, offset, count, stride] :
         llvm::zip_equal(source, slice.getMixedOffsets(), slice.getMixedSizes(),
                         slice.getStaticStrides())) {
      unsigned iv = map.addInductionVar(scope.getParameter(count));
      map.source.push_back({size, {{iv, stride}}, scope.getParameter(offset)});
      if (!dropped.test(iv))
        map.dest.push_back(map.getRadixAxis(iv));
    }
    return map;
  }
};

struct TransposeModel : ModelBase<TransposeModel, linalg::TransposeOp> {
  SmallVector<Expr> applyShapeRule(Operation *op, ShapeRule &rule) const {
    SmallVector<Expr> sizes = getIndexMap(op, rule.getScope()).getDestSizes();
    SmallVector<Expr> init = rule.getScope().getSizes(op->getOperand(1));
    for (auto dim : llvm::seq(static_cast<int64_t>(sizes.size())))
      rule.requireEqual(init[dim], sizes[dim],
                        {"expected size {} in dimension {} of the init, but "
                         "got {}",
                         {sizes[dim], dim, init[dim]}});
    return sizes;
  }

  IndexMap getIndexMap(Operation *op, SymbolScope &scope) const {
    IndexMap map;
    for (const Expr &size : getSourceSizes(op, scope))
      map.addSharedAxis(size);
    applyPermutationToVector(map.dest,
                             cast<linalg::TransposeOp>(op).getPermutation());
    return map;
  }
};
} // namespace

void ReblockDialect::attachUpstreamModels() {
  MLIRContext &context = *getContext();
  linalg::TransposeOp::attachInterface<TransposeModel>(context);
  tensor::CastOp::attachInterface<CastModel>(context);
  tensor::CollapseShapeOp::attachInterface<CollapseModel>(context);
  tensor::ExpandShapeOp::attachInterface<ExpandModel>(context);
  tensor::ExtractSliceOp::attachInterface<SliceModel>(context);
  tensor::PadOp::attachInterface<PadModel>(context);
  tensor::ReshapeOp::attachInterface<ReshapeModel>(context);
}
