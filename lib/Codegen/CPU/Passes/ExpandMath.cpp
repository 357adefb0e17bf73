//===- ExpandMath.cpp - Approximates math functions, or calls them --------===//

#include "mlir/Conversion/MathToLibm/MathToLibm.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Math/Transforms/Passes.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Transforms/DialectConversion.h"
#include "mlir/Transforms/GreedyPatternRewriteDriver.h"
#include "reblock/Codegen/Passes.h"

#include <numbers>

namespace mlir::reblock {
#define GEN_PASS_DEF_EXPANDMATHPASS
#include "reblock/Codegen/Passes.h.inc"
} // namespace mlir::reblock

using namespace mlir;

/// Upstream's `log` takes a subnormal for the least normal number, and its
/// `erf` loses a NaN.
static void guardSpecialValues(Operation *op) {
  if (!isa<math::LogOp, math::ErfOp, math::ErfcOp>(op))
    return;
  ImplicitLocOpBuilder builder(op->getLoc(), op);
  Value x = op->getOperand(0), result = op->getResult(0);
  auto uses = llvm::to_vector(llvm::make_pointer_range(result.getUses()));
  auto createNumber = [&](double number) {
    return createScalarOrSplatConstant(builder, op->getLoc(), x.getType(),
                                       APFloat(static_cast<float>(number)));
  };
  if (isa<math::LogOp>(op)) {
    constexpr int kShift = 24;
    Value isTiny =
        arith::CmpFOp::create(builder, arith::CmpFPredicate::OLT, x,
                              createNumber(std::numeric_limits<float>::min()));
    Value scaled = arith::MulFOp::create(builder, x, createNumber(1 << kShift));
    op->setOperand(0, arith::SelectOp::create(builder, isTiny, scaled, x));
    builder.setInsertionPointAfter(op);
    Value shifted = arith::SubFOp::create(
        builder, result, createNumber(kShift * std::numbers::ln2));
    result = arith::SelectOp::create(builder, isTiny, shifted, result);
  } else {
    builder.setInsertionPointAfter(op);
    Value isNaN =
        arith::CmpFOp::create(builder, arith::CmpFPredicate::UNO, x, x);
    result = arith::SelectOp::create(builder, isNaN, x, result);
  }
  for (OpOperand *use : uses)
    use->set(result);
}

static LogicalResult approximateFunctions(Operation *root) {
  SmallVector<Operation *> ops;
  root->walk([&](Operation *op) {
    if (isa<math::ErfOp, math::ErfcOp, math::ExpOp, math::LogOp, math::Log1pOp,
            math::TanhOp>(op) &&
        getElementTypeOrSelf(op->getResult(0)).isF32())
      ops.push_back(op);
  });
  if (ops.empty())
    return success();
  llvm::for_each(ops, guardSpecialValues);
  RewritePatternSet patterns(root->getContext());
  populateMathPolynomialApproximationPatterns(patterns,
                                              [](StringRef) { return true; });
  return applyOpPatternsGreedily(
      ops, std::move(patterns),
      GreedyRewriteConfig()
          .setStrictness(GreedyRewriteStrictness::ExistingAndNewOps)
          .enableFolding(false));
}

namespace {
struct ExpandMathPass : reblock::impl::ExpandMathPassBase<ExpandMathPass> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    populateMathToLibmConversionPatterns(patterns);
    ConversionTarget target(getContext());
    target.markUnknownOpDynamicallyLegal([](Operation *) { return true; });
    target.addIllegalOp<math::ExpM1Op>();
    if (failed(approximateFunctions(getOperation())) ||
        failed(applyPartialConversion(getOperation(), target,
                                      std::move(patterns))))
      signalPassFailure();
  }
};
} // namespace
