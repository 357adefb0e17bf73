//===- ReblockToLinalg.cpp - The portable lowering ------------------------===//

#include "reblock/Conversion/ReblockToLinalg.h"

#include "Signedness.h"
#include "Utils/Gather.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Quant/IR/Quant.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"
#include "reblock/Conversion/Passes.h"
#include "reblock/Dialect/Checks.h"
#include "reblock/Dialect/Reblock.h"

namespace mlir::reblock {
#define GEN_PASS_DEF_CONVERTREBLOCKTOLINALGPASS
#include "reblock/Conversion/Passes.h.inc"
} // namespace mlir::reblock

using namespace mlir;
using namespace mlir::reblock;

static SmallVector<unsigned> getInductionVars(ArrayRef<Axis> axes) {
  SmallVector<unsigned> ivs;
  for (const Axis &axis : axes)
    for (const Axis::Term &term : axis.terms)
      ivs.push_back(term.iv);
  return ivs;
}

namespace {
/// Lowers one op, from its index map alone.
class Lowering {
public:
  Lowering(MovementOpInterface op, TensorBuilder &tensors)
      : op(op), tensors(tensors), builder(tensors.builder), loc(tensors.loc),
        map(op.getIndexMap(tensors.scope)),
        type(getElementTypeOrSelf(op.getSource())) {}

  Value lower() {
    SmallVector<Expr> sizes = map.getDestSizes();
    if (llvm::is_contained(sizes, 0))
      return tensors.empty(sizes, type);
    if (!hasNamedForm())
      return buildGather(tensors, map, op.getSource(), op.getFill());
    Value padded = padSource();
    return formDest(map.repeatsSource() ? slideWindows(padded)
                                        : permuteLoops(padded));
  }

private:
  SmallVector<Expr> getExtents(ArrayRef<Axis> axes) const {
    return llvm::map_to_vector(getInductionVars(axes),
                               [&](unsigned iv) { return map.extents[iv]; });
  }

  bool hasNamedForm() const {
    // Each side must be a reshape of the same loops.
    if (map.getAdjoint().findDefect() ||
        !std::ranges::is_permutation(getInductionVars(map.source),
                                     getInductionVars(map.dest)) ||
        map.addsElements())
      return false;
    auto isPlain = [](const Axis &axis) {
      return axis.boundary == BoundaryMode::None ||
             axis.boundary == BoundaryMode::Constant;
    };
    return llvm::all_of(map.source, [&](const Axis &axis) {
      return isPlain(axis) && isExpandable(getStaticShape(getExtents(axis)));
    });
  }

  Value getFill() {
    if (Value fill = op.getFill())
      return castSignedness(builder, loc, fill, getArithmeticType(type));
    return createZero(builder, loc, type);
  }

  Value padSource() {
    SmallVector<Expr> low, high;
    for (const Axis &axis : map.source) {
      Expr reach = product(getExtents(axis));
      if (axis.isWindow) {
        reach = 1;
        for (const Axis::Term &term : axis.terms)
          reach = reach + (map.extents[term.iv] - 1) * term.weight;
      }
      Expr after = reach + axis.offset - axis.size;
      low.push_back(-axis.offset);
      high.push_back(axis.boundary == BoundaryMode::None ? 0
                     : axis.isWindow                     ? max(after, 0)
                                                         : after);
    }
    auto isZero = [](const Expr &amount) { return amount == 0; };
    if (llvm::all_of(low, isZero) && llvm::all_of(high, isZero))
      return op.getSource();
    Value fill = castSignedness(builder, loc, getFill(), type);
    SmallVector<OpFoldResult> before = tensors.emit(low);
    return tensor::PadOp::create(builder, loc, /*resultType=*/Type(),
                                 op.getSource(), before, tensors.emit(high),
                                 fill);
  }

  /// Returns a tensor with one dimension for each induction variable, in
  /// destination order.
  Value permuteLoops(Value source) {
    SmallVector<unsigned> order = getInductionVars(map.source);
    SmallVector<int64_t> permutation;
    for (unsigned iv : getInductionVars(map.dest))
      permutation.push_back(llvm::find(order, iv) - order.begin());
    Value expanded = tensors.expand(
        source, llvm::map_to_vector(map.source, [&](const Axis &axis) {
          return getExtents(axis);
        }));
    return tensors.transpose(expanded, permutation);
  }

  /// The same, where source axes are windows.
  Value slideWindows(Value source) {
    SmallVector<unsigned> order = getInductionVars(map.dest);
    SmallVector<AffineExpr> indices;
    for (const Axis &axis : map.source) {
      AffineExpr sum = builder.getAffineConstantExpr(0);
      for (const Axis::Term &term : axis.terms)
        sum = sum + builder.getAffineDimExpr(llvm::find(order, term.iv) -
                                             order.begin()) *
                        term.weight.getConstantTerm();
      indices.push_back(sum);
    }
    return tensors.generate(
        getExtents(map.dest), type, source,
        AffineMap::get(order.size(), 0, indices, builder.getContext()),
        [](ValueRange elements) { return elements[0]; });
  }

  Value formDest(Value ivs) {
    SmallVector<size_t> lengths;
    SmallVector<Expr> offsets;
    for (const Axis &axis : map.dest) {
      lengths.push_back(axis.terms.size());
      offsets.push_back(-axis.offset);
    }
    Value whole = tensors.collapse(ivs, lengths);
    if (llvm::all_of(map.dest, [](const Axis &axis) {
          return axis.boundary == BoundaryMode::None;
        }))
      return whole;
    return tensors.slice(whole, offsets, map.getDestSizes());
  }

  MovementOpInterface op;
  TensorBuilder &tensors;
  OpBuilder &builder;
  Location loc;
  IndexMap map;
  Type type;
};

struct LowerToLinalg : OpInterfaceRewritePattern<MovementOpInterface> {
  LowerToLinalg(MLIRContext *context, bool checks)
      : OpInterfaceRewritePattern(context), checks(checks) {}

  LogicalResult matchAndRewrite(MovementOpInterface op,
                                PatternRewriter &rewriter) const override {
    if (!needsLowering(op))
      return failure();
    if (isa<quant::QuantizedType>(getElementTypeOrSelf(op.getSource())))
      return rewriter.notifyMatchFailure(op, "lower quantized types first");
    if (checks)
      emitShapeAsserts(rewriter, op);
    SymbolScope scope(SymbolScope::Reach::Local, SymbolScope::Rules::Hold);
    TensorBuilder tensors(rewriter, op.getLoc(), scope);
    rewriter.replaceOp(op, tensors.cast(Lowering(op, tensors).lower(),
                                        op.getResult().getType()));
    return success();
  }

  bool checks;
};

struct LowerRequireToAssert : OpRewritePattern<check::RequireOp> {
  using Base::Base;

  LogicalResult matchAndRewrite(check::RequireOp op,
                                PatternRewriter &rewriter) const override {
    rewriter.replaceOpWithNewOp<cf::AssertOp>(
        op, op.getCondition(),
        replacePlaceholders(op.getMessage(), op.getNumbers().size(),
                            CheckMessage::kDynamic));
    return success();
  }
};

struct ConvertReblockToLinalgPass
    : reblock::impl::ConvertReblockToLinalgPassBase<
          ConvertReblockToLinalgPass> {
  using Base::Base;

  void runOnOperation() override {
    lowerQuantized(getOperation());
    RewritePatternSet patterns(&getContext());
    populateReblockToLinalgPatterns(patterns, checks);
    walkAndApplyPatterns(getOperation(), std::move(patterns));
    legalizeSignedness(getOperation());
  }
};
} // namespace

void reblock::populateReblockToLinalgPatterns(RewritePatternSet &patterns,
                                              bool checks) {
  patterns.add<LowerToLinalg>(patterns.getContext(), checks);
  patterns.add<LowerRequireToAssert>(patterns.getContext());
}
