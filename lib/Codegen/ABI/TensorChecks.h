//===- TensorChecks.h - Checks the caller's tensors -------------*- C++ -*-===//

#ifndef REBLOCK_CODEGEN_ABI_TENSORCHECKS_H
#define REBLOCK_CODEGEN_ABI_TENSORCHECKS_H

#include "MessageFunction.h"

namespace mlir::reblock {

/// Emits calls of small functions, one for each type, that check a `DLTensor`.
/// In one function, the checks of many tensors would take quadratic time to
/// compile.
class TensorChecker {
public:
  /// `entry` has the types of the tensors.
  TensorChecker(func::FuncOp entry, bool isForGpu)
      : entry(entry), isForGpu(isForGpu) {}

  /// The type and sizes of an input.
  void checkInputType(MessageFunction &caller, Value inputs, unsigned index);
  /// The device, alignment and strides of an input.
  void checkInputData(MessageFunction &caller, Value inputs, unsigned index,
                      bool isOnGpu);
  /// All of those for an output, whose sizes must be those in `expected`.
  void checkOutput(MessageFunction &caller, Value outputs, Value expected,
                   unsigned index);
  /// Requires that no output overlaps an input or another output.
  void checkDisjoint(MessageFunction &caller,
                     MutableArrayRef<DLTensorView> views);

private:
  /// Takes the arrays of the call, and the index.
  using BodyFn =
      function_ref<void(MessageFunction &, ValueRange, const Expr &)>;
  /// Calls the function for `kind` and `type`, which `emitBody` fills at first.
  void emitCall(MessageFunction &caller, StringRef kind, Type type,
                ValueRange arrays, unsigned index, BodyFn emitBody);

  func::FuncOp entry;
  bool isForGpu;
  DenseMap<std::pair<StringRef, Type>, func::FuncOp> functions;
};

} // namespace mlir::reblock

#endif // REBLOCK_CODEGEN_ABI_TENSORCHECKS_H
