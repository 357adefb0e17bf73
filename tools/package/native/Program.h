//===- Program.h - A function of a user's module ----------------*- C++ -*-===//

#ifndef REBLOCK_TOOLS_PACKAGE_PROGRAM_H
#define REBLOCK_TOOLS_PACKAGE_PROGRAM_H

#include "Function.h"
#include "KernelCache.h"
#include "Module.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::reblock::python {

/// It is compiled once for each kind of device, and for each rank of its
/// unranked arguments.
class Program final : public Function {
public:
  /// `options` has the syntax of a pipeline's.
  Program(Module module, StringRef entryName, StringRef options);

  /// Compiles for the CPU now, unless that needs the ranks of inputs.
  void compileIfRanked();
  /// The function that `--reblock-vjp` makes, for the arguments at `indices`.
  std::shared_ptr<Program> differentiate(ArrayRef<int64_t> indices);
  /// The name of the element type of an argument.
  StringRef getArgumentType(unsigned index);
  unsigned getArgumentCount() { return entry.getNumArguments(); }

private:
  std::shared_ptr<const Kernel> bind(Arguments &arguments) override;
  std::shared_ptr<const Kernel> getKernel(ArrayRef<DLTensor> inputs,
                                          bool isOnGpu);

  Module module;
  func::FuncOp entry;
  std::string options;
  KernelCache<std::shared_ptr<const Kernel>> kernels;
  KernelCache<std::shared_ptr<Program>> gradients;
};

} // namespace mlir::reblock::python

#endif // REBLOCK_TOOLS_PACKAGE_PROGRAM_H
