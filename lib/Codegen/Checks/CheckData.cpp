//===- CheckData.cpp - Checks indices and divisors in tensor data ---------===//

#include "BodyChecks.h"
#include "CheckOps.h"
#include "Utils/DeadOps.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "reblock/Codegen/Passes.h"
#include "reblock/Dialect/ElementTypes.h"

namespace mlir::reblock {
#define GEN_PASS_DEF_CHECKDATAPASS
#include "reblock/Codegen/Passes.h.inc"
} // namespace mlir::reblock

using namespace mlir;
using namespace mlir::reblock;

static unsigned getIntegerWidth(Value value) {
  Type type = getElementTypeOrSelf(value);
  return type.isIndex() ? IndexType::kInternalStorageBitWidth
                        : type.getIntOrFloatBitWidth();
}

static Value createInteger(ImplicitLocOpBuilder &builder, Type type,
                           const APInt &number) {
  TypedAttr value = builder.getIntegerAttr(getElementTypeOrSelf(type), number);
  if (auto vector = dyn_cast<VectorType>(type))
    value = DenseElementsAttr::get(vector, Attribute(value));
  return arith::ConstantOp::create(builder, value);
}

/// Divides by 1 instead where `condition` holds.
static void replaceDivisor(ImplicitLocOpBuilder &builder, Operation *division,
                           Value condition) {
  Value divisor = division->getOperand(1);
  Value one = createInteger(builder, divisor.getType(),
                            APInt(getIntegerWidth(divisor), 1));
  division->setOperand(
      1, arith::SelectOp::create(builder, condition, one, divisor));
}

/// The least integer divided by -1 faults on x86. Divided by 1, it gives the
/// wrapped quotient and the remainder.
static void wrapOverflow(Operation *division) {
  ImplicitLocOpBuilder builder(division->getLoc(), division);
  auto emitEquals = [&](Value value, const APInt &number) -> Value {
    return arith::CmpIOp::create(
        builder, arith::CmpIPredicate::eq, value,
        createInteger(builder, value.getType(), number));
  };
  unsigned width = getIntegerWidth(division->getResult(0));
  Value isLeast =
      emitEquals(division->getOperand(0), APInt::getSignedMinValue(width));
  Value isMinusOne =
      emitEquals(division->getOperand(1), APInt::getAllOnes(width));
  replaceDivisor(builder, division,
                 arith::AndIOp::create(builder, isLeast, isMinusOne));
}

static void makeQuotientZero(Operation *division) {
  ImplicitLocOpBuilder builder(division->getLoc(), division);
  Value dividend = division->getOperand(0);
  Value isZero = emitIsZero(builder, builder.getLoc(), division->getOperand(1));
  Value zero = createZero(builder, builder.getLoc(), dividend.getType());
  division->setOperand(
      0, arith::SelectOp::create(builder, isZero, zero, dividend));
  replaceDivisor(builder, division, isZero);
}

/// No index is inside an empty tensor, so the access then gives 0.
static void clampIndex(const Precondition &precondition) {
  Operation *access = precondition.getOp();
  Location loc = access->getLoc();
  ImplicitLocOpBuilder builder(loc, access);
  Value size = linalg::createOrFoldDimOp(builder, loc, precondition.container,
                                         precondition.dim);
  Value zero = arith::ConstantIndexOp::create(builder, 0);
  Value last = arith::SubIOp::create(
      builder, size, arith::ConstantIndexOp::create(builder, 1));
  precondition.operand->set(arith::MinSIOp::create(
      builder,
      arith::MaxSIOp::create(builder, precondition.operand->get(), zero),
      last));
  if (getConstantIntValue(size).value_or(0) > 0)
    return;

  auto branch = scf::IfOp::create(
      builder, access->getResultTypes(),
      arith::CmpIOp::create(builder, arith::CmpIPredicate::ne, size, zero),
      /*withElseRegion=*/true);
  access->replaceAllUsesWith(branch);
  access->moveBefore(branch.thenBlock(), branch.thenBlock()->begin());
  if (access->getNumResults() == 0)
    return;
  Type type = access->getResult(0).getType();
  builder.setInsertionPointToEnd(branch.thenBlock());
  scf::YieldOp::create(builder, access->getResults());
  builder.setInsertionPointToEnd(branch.elseBlock());
  scf::YieldOp::create(
      builder,
      castSignedness(builder, loc, createZero(builder, loc, type), type));
}

namespace {
struct CheckDataPass : reblock::impl::CheckDataPassBase<CheckDataPass> {
  using Base::Base;

  void runOnOperation() override {
    SymbolScope scope(SymbolScope::Reach::Producers,
                      SymbolScope::Rules::Unchecked);
    InductionVarFactory factory;
    for (Operation *op : getOpsWithin(getOperation())) {
      scope.visit(op);
      auto structured = dyn_cast<linalg::LinalgOp>(op);
      if (!structured)
        continue;
      OpBuilder builder(op);
      ExprEmitter emitter(builder, op->getLoc(), scope);
      BodyChecker checker(structured, emitter, scope, factory);
      for (const Precondition &precondition : checker.getDataPreconditions()) {
        if (!clamp)
          checker.emitCheck(precondition);
        else if (precondition.container)
          clampIndex(precondition);
        else
          makeQuotientZero(precondition.getOp());
      }
    }
    getOperation()->walk([&](Operation *op) {
      if (isSignedDivision(op) &&
          !provablyDiffers(op->getOperand(1), -1, scope))
        wrapOverflow(op);
    });
  }
};
} // namespace
