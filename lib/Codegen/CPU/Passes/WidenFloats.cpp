//===- WidenFloats.cpp - Computes on 16-bit floats in f32 -----------------===//

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Transforms/DialectConversion.h"
#include "reblock/Codegen/Passes.h"

namespace mlir::reblock {
#define GEN_PASS_DEF_WIDENFLOATSPASS
#include "reblock/Codegen/Passes.h.inc"
} // namespace mlir::reblock

using namespace mlir;

static Type withElements(Type type, Type element) {
  auto shaped = dyn_cast<ShapedType>(type);
  return shaped ? shaped.clone(element) : element;
}

static Value toBits(ImplicitLocOpBuilder &builder, Value real) {
  Type bits = builder.getIntegerType(
      getElementTypeOrSelf(real).getIntOrFloatBitWidth());
  return arith::BitcastOp::create(builder, withElements(real.getType(), bits),
                                  real);
}

static bool isFloatBelow(unsigned width, Type type) {
  auto real = dyn_cast<FloatType>(getElementTypeOrSelf(type));
  return real && real.getWidth() < width;
}

/// A select only moves bits, which a detour through f32 could change.
static void selectBits(arith::SelectOp op) {
  ImplicitLocOpBuilder builder(op.getLoc(), op);
  Value lhs = toBits(builder, op.getTrueValue());
  Value rhs = toBits(builder, op.getFalseValue());
  Value bits = arith::SelectOp::create(builder, op.getCondition(), lhs, rhs);
  op.replaceAllUsesWith(
      arith::BitcastOp::create(builder, op.getType(), bits).getResult());
  op.erase();
}

/// Rounds to an f32 that is odd unless it is exact. Rounding that once more
/// gives what rounding `wide` would.
static Value roundToOdd(ImplicitLocOpBuilder &builder, Value wide) {
  Type type = withElements(wide.getType(), builder.getF32Type());
  Value nearest = arith::TruncFOp::create(builder, type, wide);
  Value bits = toBits(builder, nearest);
  Value actual = math::AbsFOp::create(
      builder, arith::ExtFOp::create(builder, wide.getType(), nearest));
  Value expected = math::AbsFOp::create(builder, wide);
  auto oneIf = [&](arith::CmpFPredicate predicate) -> Value {
    return arith::ExtUIOp::create(
        builder, bits.getType(),
        arith::CmpFOp::create(builder, predicate, actual, expected));
  };
  bits = arith::SubIOp::create(builder, bits, oneIf(arith::CmpFPredicate::OGT));
  bits = arith::OrIOp::create(builder, bits, oneIf(arith::CmpFPredicate::ONE));
  return arith::BitcastOp::create(builder, type, bits);
}

/// Handles the ops that upstream's emulation leaves alone.
static void prepare(Operation *op) {
  if (!isa_and_present<arith::ArithDialect, math::MathDialect>(
          op->getDialect()) ||
      isa<arith::BitcastOp, arith::ConstantOp>(op))
    return;
  if (auto select = dyn_cast<arith::SelectOp>(op)) {
    if (isFloatBelow(32, select.getType()))
      selectBits(select);
    return;
  }
  if (auto round = dyn_cast<arith::TruncFOp>(op);
      round && getElementTypeOrSelf(round.getType()).isBF16() &&
      getElementTypeOrSelf(round.getIn()).isF64()) {
    ImplicitLocOpBuilder builder(op->getLoc(), op);
    round.getInMutable().assign(roundToOdd(builder, round.getIn()));
  }
}

namespace {
struct WidenFloatsPass : reblock::impl::WidenFloatsPassBase<WidenFloatsPass> {
  void runOnOperation() override {
    getOperation()->walk(prepare);
    Builder builder(&getContext());
    TypeConverter converter;
    arith::populateEmulateUnsupportedFloatsConversions(
        converter, {builder.getF16Type(), builder.getBF16Type()},
        builder.getF32Type());
    RewritePatternSet patterns(&getContext());
    arith::populateEmulateUnsupportedFloatsPatterns(patterns, converter);
    ConversionTarget target(getContext());
    arith::populateEmulateUnsupportedFloatsLegality(target, converter);
    target.addDynamicallyLegalDialect<math::MathDialect>(
        [&](Operation *op) { return converter.isLegal(op); });
    if (failed(applyPartialConversion(getOperation(), target,
                                      std::move(patterns))))
      signalPassFailure();
    // Upstream's lowering leaves these flags on LLVM's ops as `arith`
    // attributes, which `mlir-translate` cannot parse.
    getOperation()->walk([](Operation *op) {
      if (isa<arith::ExtFOp, arith::TruncFOp>(op))
        op->removeAttr("fastmath");
    });
  }
};
} // namespace
