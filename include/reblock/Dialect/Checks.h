//===- Checks.h - Run-time checks of shape rules ----------------*- C++ -*-===//

#ifndef REBLOCK_DIALECT_CHECKS_H
#define REBLOCK_DIALECT_CHECKS_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "reblock/Dialect/ExprEmitter.h"
#include "reblock/Dialect/MovementOpInterface.h"

#include "reblock/Dialect/CheckDialect.h.inc"

#define GET_OP_CLASSES
#include "reblock/Dialect/CheckOps.h.inc"

namespace mlir::reblock {

enum class CheckForm : uint8_t {
  /// A `reblock_check.require`, whose message has the run-time numbers.
  Require,
  /// A `cf.assert`, where only upstream ops may be left. Its message is static.
  Assert,
};

/// Emits the condition of each constraint that `rule` could not prove, and
/// passes it to `emit`.
void forEachCheck(ExprEmitter &emitter, const ShapeRule &rule,
                  function_ref<void(Value, const CheckMessage &)> emit);

/// Emits a check whose message is `prefix`, taken as plain text, and `message`.
void emitCheck(ExprEmitter &emitter, Value condition, StringRef prefix,
               const CheckMessage &message,
               CheckForm form = CheckForm::Require);

/// Emits the checks of `rule`. Each message starts with the location and the
/// name of `op`.
void emitChecks(ExprEmitter &emitter, Operation *op, const ShapeRule &rule,
                CheckForm form = CheckForm::Require);
void emitChecks(OpBuilder &builder, Operation *op, const ShapeRule &rule,
                CheckForm form = CheckForm::Require);

/// Emits a `cf.assert` for each constraint of `op` that is not proved. Tracing
/// sizes through producers, as far as `reach`, proves more of them.
void emitShapeAsserts(OpBuilder &builder, MovementOpInterface op,
                      SymbolScope::Reach reach = SymbolScope::Reach::Local);

/// `message` with `replacement` for each of its last `count` placeholders.
std::string replacePlaceholders(StringRef message, size_t count,
                                StringRef replacement);

} // namespace mlir::reblock

#endif // REBLOCK_DIALECT_CHECKS_H
