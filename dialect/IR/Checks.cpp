//===- Checks.cpp - Run-time checks of shape rules ------------------------===//

#include "reblock/Dialect/Checks.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "reblock/Dialect/MovementOpInterface.h"

using namespace mlir;
using namespace mlir::reblock;

#include "reblock/Dialect/CheckDialect.cpp.inc"

#define GET_OP_CLASSES
#include "reblock/Dialect/CheckOps.cpp.inc"

void check::CheckDialect::initialize() {
  addOperations<PropagateOp, RequireOp>();
}

LogicalResult check::RequireOp::verify() {
  if (size_t count = getMessage().count("{}"); count < getNumbers().size())
    return emitOpError("expected a placeholder for each of ")
           << getNumbers().size() << " numbers, but got " << count;
  return success();
}

void reblock::forEachCheck(
    ExprEmitter &emitter, const ShapeRule &rule,
    function_ref<void(Value, const CheckMessage &)> emit) {
  for (const Constraint &constraint : rule.getUndecided())
    emit(emitter.emit(constraint), constraint.message);
  // Tracing can show that an op which verifies is sure to fail.
  if (const std::optional<CheckMessage> &violation = rule.getViolation())
    emit(arith::ConstantIntOp::create(emitter.getBuilder(), emitter.getLoc(), 0,
                                      /*width=*/1),
         *violation);
}

void reblock::emitCheck(ExprEmitter &emitter, Value condition, StringRef prefix,
                        const CheckMessage &message, CheckForm form) {
  OpBuilder &builder = emitter.getBuilder();
  if (form == CheckForm::Assert) {
    cf::AssertOp::create(builder, emitter.getLoc(), condition,
                         (prefix + message.str()).str());
    return;
  }
  SmallVector<Value> numbers;
  for (const Expr &number : message.numbers)
    if (!number.isConstant())
      numbers.push_back(emitter.emit(number));
  check::RequireOp::create(builder, emitter.getLoc(), condition,
                           (prefix + message.str("{}")).str(), numbers);
}

void reblock::emitChecks(ExprEmitter &emitter, Operation *op,
                         const ShapeRule &rule, CheckForm form) {
  forEachCheck(
      emitter, rule, [&](Value condition, const CheckMessage &message) {
        emitCheck(emitter, condition, getMessagePrefix(op), message, form);
      });
}

void reblock::emitChecks(OpBuilder &builder, Operation *op,
                         const ShapeRule &rule, CheckForm form) {
  ExprEmitter emitter(builder, op->getLoc(), rule.getScope());
  emitChecks(emitter, op, rule, form);
}

void reblock::emitShapeAsserts(OpBuilder &builder, MovementOpInterface op,
                               SymbolScope::Reach reach) {
  SymbolScope scope(reach, SymbolScope::Rules::Unchecked);
  ShapeRule rule(scope);
  applyAllRules(op, rule);
  emitChecks(builder, op, rule, CheckForm::Assert);
}

std::string reblock::replacePlaceholders(StringRef message, size_t count,
                                         StringRef replacement) {
  if (count == 0)
    return message.str();
  auto [before, after] = message.rsplit("{}");
  return (replacePlaceholders(before, count - 1, replacement) + replacement +
          after)
      .str();
}
