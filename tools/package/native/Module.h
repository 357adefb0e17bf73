//===- Module.h - A module, and errors as exceptions ------------*- C++ -*-===//

#ifndef REBLOCK_TOOLS_PACKAGE_MODULE_H
#define REBLOCK_TOOLS_PACKAGE_MODULE_H

#include "mlir/IR/BuiltinOps.h"

#include <stdexcept>

namespace mlir::reblock::python {

/// `reblock.Error`.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Runs `work` without the GIL and under the compiler's lock. If that fails, it
/// throws an `Error` with the diagnostics of `context`. `work` must not throw.
void runCompiler(MLIRContext &context, function_ref<LogicalResult()> work);

/// A module that keeps its context alive.
struct Module {
  /// Makes an empty module in a new context.
  Module();
  Module(std::shared_ptr<MLIRContext> context, OwningOpRef<ModuleOp> op)
      : context(std::move(context)), op(std::move(op)) {}
  /// These take text or bytecode.
  static Module parse(StringRef source);
  static Module load(StringRef path);

  std::shared_ptr<MLIRContext> context;
  OwningOpRef<ModuleOp> op;
};

} // namespace mlir::reblock::python

#endif // REBLOCK_TOOLS_PACKAGE_MODULE_H
