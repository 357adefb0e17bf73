//===- ScalarAdjoints.cpp - Gradients of scalar ops -----------------------===//

#include "Adjoints.h"

#include "Utils/Elementwise.h"
#include "Utils/Scalar.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"
#include "reblock/Dialect/ElementTypes.h"
#include "llvm/ADT/TypeSwitch.h"

#include <numbers>

using namespace mlir;
using namespace mlir::reblock;

/// If `select` is `bound > x ? bound : x` for a constant bound, or the same
/// with `<`, the comparison that also holds at the bound. A ReLU of that form
/// then has the gradient 0 at 0 too.
static std::optional<arith::CmpFPredicate> matchClamp(arith::SelectOp select) {
  auto compare = select.getCondition().getDefiningOp<arith::CmpFOp>();
  if (!compare || !matchPattern(select.getTrueValue(), m_Constant()) ||
      !llvm::equal(compare->getOperands(), select->getOperands().drop_front()))
    return std::nullopt;
  if (compare.getPredicate() == arith::CmpFPredicate::OGT)
    return arith::CmpFPredicate::OGE;
  if (compare.getPredicate() == arith::CmpFPredicate::OLT)
    return arith::CmpFPredicate::OLE;
  return std::nullopt;
}

namespace {
/// Reverse mode on the scalar ops of a body.
class ScalarRules {
public:
  /// `primal` has the values of the body's clone.
  ScalarRules(OpBuilder &builder, Location loc, const IRMapping &primal)
      : builder(builder), loc(loc), primal(primal) {}

  /// The gradient of `input`, or null after an error.
  Value differentiate(Block &body, Value input, Value cotangent) {
    DenseSet<Value> active{input};
    for (Operation &op : body)
      if (llvm::any_of(op.getOperands(),
                       [&](Value operand) { return active.contains(operand); }))
        active.insert_range(
            llvm::make_filter_range(op.getResults(), carriesGradient));

    DenseMap<Value, Value> gradients{
        {body.getTerminator()->getOperand(0), cotangent}};
    for (Operation &op : llvm::reverse(body.without_terminator())) {
      // No op with several results has a rule, so any of their gradients
      // serves.
      Value gradient;
      for (Value result : op.getResults())
        gradient = gradients.lookup_or(result, gradient);
      for (OpOperand &operand : op.getOpOperands()) {
        if (!gradient || !active.contains(operand.get()))
          continue;
        Value part = getPartial(&op, operand.getOperandNumber(), gradient);
        if (!part)
          return {};
        Value &sum = gradients[operand.get()];
        sum = sum ? createAdd(builder, loc, sum, part) : part;
      }
    }
    Value result = gradients.lookup(input);
    return result ? result : createZero(builder, loc, input.getType());
  }

  Value getPartial(Operation *op, unsigned index, Value gradient) {
    auto operand = [&](unsigned i) {
      return primal.lookupOrDefault(op->getOperand(i));
    };
    auto zero = [&] { return createZero(builder, loc, gradient.getType()); };
    auto choose = [&](Value isFirst, unsigned first) {
      Value none = zero();
      return index == first ? create<arith::SelectOp>(isFirst, gradient, none)
                            : create<arith::SelectOp>(isFirst, none, gradient);
    };
    auto chooseFloat = [&](arith::CmpFPredicate predicate) {
      return choose(create<arith::CmpFOp>(predicate, operand(0), operand(1)),
                    0);
    };
    auto chooseNumber = [&](arith::CmpFPredicate predicate) {
      Value isBeyond = create<arith::CmpFOp>(predicate, operand(0), operand(1));
      Value isNaN = create<arith::CmpFOp>(arith::CmpFPredicate::UNO, operand(1),
                                          operand(1));
      return choose(create<arith::OrIOp>(isBeyond, isNaN), 0);
    };
    auto chooseInteger = [&](arith::CmpIPredicate predicate) {
      return choose(create<arith::CmpIOp>(predicate, operand(0), operand(1)),
                    0);
    };
    using Integers = arith::CmpIPredicate;
    using namespace arith;
    return TypeSwitch<Operation *, Value>(op)
        .Case<AddFOp, AddIOp, complex::AddOp, UnrealizedConversionCastOp>(
            [&](Operation *) { return gradient; })
        .Case([&](NegFOp) { return create<NegFOp>(gradient); })
        .Case([&](SubFOp) {
          return index == 0 ? gradient : create<NegFOp>(gradient);
        })
        .Case([&](SubIOp) {
          return index == 0 ? gradient : create<SubIOp>(zero(), gradient);
        })
        .Case<MulFOp, MulIOp>([&](auto op) {
          return create<decltype(op)>(gradient, operand(1 - index));
        })
        .Case([&](DivFOp op) {
          Value ratio = create<DivFOp>(gradient, operand(1));
          return index == 0
                     ? ratio
                     : create<NegFOp>(create<MulFOp>(
                           ratio, primal.lookupOrDefault(op.getResult())));
        })
        .Case([&](MaximumFOp) { return chooseFloat(CmpFPredicate::OGT); })
        .Case([&](MinimumFOp) { return chooseFloat(CmpFPredicate::OLT); })
        .Case([&](MaxNumFOp) { return chooseNumber(CmpFPredicate::OGT); })
        .Case([&](MinNumFOp) { return chooseNumber(CmpFPredicate::OLT); })
        .Case([&](MaxSIOp) { return chooseInteger(Integers::sgt); })
        .Case([&](MaxUIOp) { return chooseInteger(Integers::ugt); })
        .Case([&](MinSIOp) { return chooseInteger(Integers::slt); })
        .Case([&](MinUIOp) { return chooseInteger(Integers::ult); })
        .Case([&](SelectOp select) {
          std::optional<CmpFPredicate> predicate = matchClamp(select);
          return choose(predicate
                            ? create<CmpFOp>(*predicate, operand(1), operand(2))
                            : operand(0),
                        1);
        })
        .Case<ExtFOp, TruncFOp>([&](auto op) {
          return convertFloat(builder, loc, gradient, op.getIn().getType());
        })
        .Default([&](Operation *op) -> Value {
          std::optional<Scalar> derivative = getDerivative(op, index);
          return derivative
                     ? (*derivative * Scalar(builder, loc, gradient)).getValue()
                     : reportMissingGradient(op);
        });
  }

private:
  /// Of a `math` op on floats, by operand `index`.
  std::optional<Scalar> getDerivative(Operation *op, unsigned index) {
    if (!isa_and_present<math::MathDialect>(op->getDialect()) ||
        op->getNumResults() != 1 ||
        !isa<FloatType>(op->getOperand(index).getType()))
      return std::nullopt;
    auto wrap = [&](Value value) {
      return Scalar(builder, loc, primal.lookupOrDefault(value));
    };
    Scalar x = wrap(op->getOperand(0)), other = wrap(op->getOperands().back()),
           y = wrap(op->getResult(0));
    auto getBell = [&] {
      return (-(x * x)).apply<math::ExpOp>() * (2 * std::numbers::inv_sqrtpi);
    };
    using namespace math;
    using namespace std::numbers;
    return TypeSwitch<Operation *, std::optional<Scalar>>(op)
        .Case<CeilOp, FloorOp, RoundOp, RoundEvenOp, TruncOp>(
            [&](Operation *) { return x.materialize(0); })
        .Case([&](AbsFOp) { return (x > 0).select(1, (x < 0).select(-1, x)); })
        .Case([&](AcosOp) { return -(1 - x * x).apply<RsqrtOp>(); })
        .Case([&](AcoshOp) { return (x * x - 1).apply<RsqrtOp>(); })
        .Case([&](AsinOp) { return (1 - x * x).apply<RsqrtOp>(); })
        .Case([&](AsinhOp) { return (x * x + 1).apply<RsqrtOp>(); })
        .Case([&](AtanOp) { return 1 / (x * x + 1); })
        .Case([&](Atan2Op) {
          return (index == 0 ? other : -x) / (x * x + other * other);
        })
        .Case([&](AtanhOp) { return 1 / (1 - x * x); })
        .Case([&](CbrtOp) { return 1 / (y * y * 3); })
        .Case([&](CosOp) { return -x.apply<SinOp>(); })
        .Case([&](CoshOp) { return x.apply<SinhOp>(); })
        .Case([&](ErfOp) { return getBell(); })
        .Case([&](ErfcOp) { return -getBell(); })
        .Case([&](ExpOp) { return y; })
        .Case([&](Exp2Op) { return y * ln2; })
        .Case([&](ExpM1Op) { return y + 1; })
        .Case([&](FmaOp) {
          return index == 2 ? x.materialize(1)
                            : wrap(op->getOperand(1 - index));
        })
        .Case([&](LogOp) { return 1 / x; })
        .Case([&](Log10Op) { return log10e / x; })
        .Case([&](Log1pOp) { return 1 / (x + 1); })
        .Case([&](Log2Op) { return log2e / x; })
        .Case([&](PowFOp) {
          if (index == 0)
            return (other == 0).select(0, other * x.apply<PowFOp>(other - 1));
          return (x == 0).select(0, y * x.apply<LogOp>());
        })
        .Case([&](RsqrtOp) { return y * y * y * -0.5; })
        .Case([&](SinOp) { return x.apply<CosOp>(); })
        .Case([&](SinhOp) { return x.apply<CoshOp>(); })
        .Case([&](SqrtOp) { return 0.5 / y; })
        .Case([&](TanOp) { return y * y + 1; })
        .Case([&](TanhOp) { return 1 - y * y; })
        .Default(std::nullopt);
  }

  template <typename OpTy, typename... Args>
  Value create(Args... args) {
    return OpTy::create(builder, loc, args...);
  }

  OpBuilder &builder;
  Location loc;
  const IRMapping &primal;
};
} // namespace

bool reblock::carriesGradient(Value value) {
  Type type = getElementTypeOrSelf(value);
  return !type.isIndex() && !type.isInteger(1);
}

Value reblock::getScalarAdjoint(TensorBuilder &tensors, OpOperand &operand,
                                Value cotangent) {
  IRMapping identity;
  return ScalarRules(tensors.builder, tensors.loc, identity)
      .getPartial(operand.getOwner(), operand.getOperandNumber(), cotangent);
}

Value reblock::differentiateBody(TensorBuilder &tensors, linalg::LinalgOp op,
                                 OpOperand &operand, ValueRange scalars,
                                 Value cotangent) {
  IRMapping primal;
  cloneBody(tensors.builder, op, scalars, primal);
  return differentiateClonedBody(tensors, *op.getBlock(), primal,
                                 op.getMatchingBlockArgument(&operand),
                                 cotangent);
}

Value reblock::differentiateClonedBody(TensorBuilder &tensors, Block &body,
                                       const IRMapping &primal, Value input,
                                       Value cotangent) {
  return ScalarRules(tensors.builder, tensors.loc, primal)
      .differentiate(body, input, cotangent);
}
