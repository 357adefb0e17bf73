//===- DecomposeScalarOps.cpp - Decomposes ops on scalars -----------------===//

#include "DecomposeScalarOps.h"

#include "Utils/AffineExprs.h"
#include "mlir/Conversion/AffineToStandard/AffineToStandard.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/Transforms/Transforms.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/DialectConversion.h"
#include "reblock/Dialect/ElementTypes.h"
#include "reblock/Dialect/ExprEmitter.h"

using namespace mlir;
using namespace mlir::reblock;

/// Upstream's expansion has the bounds the wrong way round.
static void decomposeClamp(RewriterBase &rewriter, math::ClampFOp op) {
  Value below = arith::MinimumFOp::create(rewriter, op.getLoc(), op.getValue(),
                                          op.getMax());
  rewriter.replaceOpWithNewOp<arith::MaximumFOp>(op, below, op.getMin());
}

/// Decomposes `math.isinf` and `math.isnormal` into comparisons of the
/// magnitude.
static void decomposeClass(RewriterBase &rewriter, Operation *op) {
  Location loc = op->getLoc();
  Value size = math::AbsFOp::create(rewriter, loc, op->getOperand(0));
  auto type = cast<FloatType>(getElementTypeOrSelf(size));
  const llvm::fltSemantics &format = type.getFloatSemantics();
  auto compare = [&](arith::CmpFPredicate predicate, const APFloat &bound) {
    return arith::CmpFOp::create(
        rewriter, loc, predicate, size,
        createScalarOrSplatConstant(rewriter, loc, size.getType(), bound));
  };
  APFloat most = APFloat::getLargest(format);
  if (isa<math::IsInfOp>(op)) {
    rewriter.replaceOp(op, compare(arith::CmpFPredicate::OGT, most));
    return;
  }
  Value isFinite = compare(arith::CmpFPredicate::OLE, most);
  rewriter.replaceOpWithNewOp<arith::AndIOp>(
      op, isFinite,
      compare(arith::CmpFPredicate::OGE,
              APFloat::getSmallestNormalized(format)));
}

/// AMD's back end crashes on the intrinsic for both.
static void decomposeSincos(RewriterBase &rewriter, math::SincosOp op) {
  Value sine = math::SinOp::create(rewriter, op.getLoc(), op.getOperand());
  Value cosine = math::CosOp::create(rewriter, op.getLoc(), op.getOperand());
  rewriter.replaceOp(op, {sine, cosine});
}

/// A negative power divides by the base. As an op of its own, that division is
/// checked like any other.
static void exposeReciprocal(RewriterBase &rewriter, math::IPowIOp op) {
  if (APInt exponent; matchPattern(op.getRhs(), m_ConstantInt(&exponent)) &&
                      exponent.isNonNegative())
    return;
  ImplicitLocOpBuilder builder(op.getLoc(), rewriter);
  auto createNumber = [&](int64_t value) {
    return createScalarOrSplatConstant(builder, op.getLoc(), op.getType(),
                                       value);
  };
  Value zero = createNumber(0), one = createNumber(1), two = createNumber(2);
  Value isNegative = arith::CmpIOp::create(builder, arith::CmpIPredicate::slt,
                                           op.getRhs(), zero);
  Value reciprocal = arith::DivSIOp::create(
      builder, one,
      arith::SelectOp::create(builder, isNegative, op.getLhs(), one));
  // The reciprocal is -1, 0 or 1, so only the exponent's parity matters.
  Value exponent = arith::SubIOp::create(
      builder, two, arith::AndIOp::create(builder, op.getRhs(), one));
  op.getLhsMutable().assign(
      arith::SelectOp::create(builder, isNegative, reciprocal, op.getLhs()));
  op.getRhsMutable().assign(
      arith::SelectOp::create(builder, isNegative, exponent, op.getRhs()));
}

/// Upstream's canonicalizer drops a pair of index casts even if one truncates.
static void exposeTruncation(RewriterBase &rewriter, Operation *op) {
  Value source = op->getOperand(0);
  Type from = getElementTypeOrSelf(source);
  Type to = getElementTypeOrSelf(op->getResult(0));
  Type wide = rewriter.getI64Type();
  if (auto vector = dyn_cast<VectorType>(source.getType()))
    wide = vector.clone(wide);
  if (from.isIndex() && to.getIntOrFloatBitWidth() < 64)
    rewriter.replaceOpWithNewOp<arith::TruncIOp>(
        op, op->getResultTypes()[0],
        arith::IndexCastOp::create(rewriter, op->getLoc(), wide, source));
  else if (to.isIndex() && from.getIntOrFloatBitWidth() > 64)
    op->setOperand(
        0, arith::TruncIOp::create(rewriter, op->getLoc(), wide, source));
}

/// Gives the portable form of a signedness cast the form that fuses.
static void raiseSignednessCast(RewriterBase &rewriter, vector::ExtractOp op) {
  auto bitcast = op.getSource().getDefiningOp<vector::BitCastOp>();
  auto broadcast =
      bitcast ? bitcast.getSource().getDefiningOp<vector::BroadcastOp>()
              : nullptr;
  if (!broadcast || !op.getType().isInteger() ||
      !broadcast.getSourceType().isInteger(
          op.getType().getIntOrFloatBitWidth()))
    return;
  rewriter.replaceOp(op, castSignedness(rewriter, op.getLoc(),
                                        broadcast.getSource(), op.getType()));
  for (Operation *producer : {bitcast.getOperation(), broadcast.getOperation()})
    if (producer->use_empty())
      rewriter.eraseOp(producer);
}

void reblock::decomposeScalarOp(RewriterBase &rewriter, Operation *op) {
  if (auto clamp = dyn_cast<math::ClampFOp>(op))
    decomposeClamp(rewriter, clamp);
  else if (auto both = dyn_cast<math::SincosOp>(op))
    decomposeSincos(rewriter, both);
  else if (auto power = dyn_cast<math::IPowIOp>(op))
    exposeReciprocal(rewriter, power);
  else if (auto extract = dyn_cast<vector::ExtractOp>(op))
    raiseSignednessCast(rewriter, extract);
  else if (auto round = dyn_cast<arith::TruncFOp>(op))
    round.removeRoundingmodeAttr();
  else if (isa<math::IsInfOp, math::IsNormalOp>(op))
    decomposeClass(rewriter, op);
  else if (isa<arith::IndexCastOp, arith::IndexCastUIOp>(op))
    exposeTruncation(rewriter, op);
}

/// Upstream expands a division into selects, which range analysis cannot read.
static void expandApply(affine::AffineApplyOp op) {
  AffineMap map = op.getAffineMap();
  if (!hasPositiveDivisors(map))
    return;
  IRRewriter rewriter(op);
  SymbolScope scope(SymbolScope::Reach::Local, SymbolScope::Rules::Unchecked);
  SmallVector<Expr> operands =
      llvm::map_to_vector(op.getMapOperands(), [&](Value operand) {
        return scope.getIndex(operand);
      });
  rewriter.replaceOp(op,
                     ExprEmitter(rewriter, op.getLoc(), scope)
                         .emit(convertAffineExpr(
                             map.getResult(0), operands,
                             ArrayRef(operands).drop_front(map.getNumDims()))));
}

LogicalResult reblock::lowerAffineOps(Operation *root) {
  root->walk(expandApply);
  RewritePatternSet patterns(root->getContext());
  populateAffineToStdConversionPatterns(patterns);
  affine::populateAffineExpandIndexOpsPatterns(patterns);
  ConversionTarget target(*root->getContext());
  target.addIllegalDialect<affine::AffineDialect>();
  target.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
  return applyPartialConversion(root, target, std::move(patterns));
}
