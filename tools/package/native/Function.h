//===- Function.h - Calls compiled code on arrays ---------------*- C++ -*-===//

#ifndef REBLOCK_TOOLS_PACKAGE_FUNCTION_H
#define REBLOCK_TOOLS_PACKAGE_FUNCTION_H

#include "reblock/Driver/Compiler.h"

#include <nanobind/nanobind.h>

namespace mlir::reblock::python {

/// An executable, which may outlive its context.
struct Kernel {
  Executable executable;
  size_t resultCount;
};

/// Compiles `module` for this process. Its threads come from the pool.
FailureOr<std::shared_ptr<const Kernel>>
compileKernel(ModuleOp module, CompileOptions &options, bool isOnGpu);

/// The inputs of one call.
struct Arguments {
  SmallVector<DLTensor, 4> tensors;
  bool isOnGpu = false;
  /// Storage for what `Function::bind` puts into `tensors`.
  SmallVector<int64_t, 8> shape, parameters;
  int64_t parameterCount = 0;
};

/// Whether `tensor` is compact and row-major.
bool isCompact(const DLTensor &tensor);

/// Limits the threads of later calls. 0 restores the default.
void setThreadCount(unsigned count);

/// The GIL guards the state of each function.
class Function {
public:
  virtual ~Function() = default;

  /// Each of `arrays` has DLPack or the buffer protocol, or is a pair of that
  /// and the name of the type that its bits have.
  ///
  /// Without `allocate`, it returns a list of NumPy arrays or such pairs. With
  /// it, the kernels run on the GPU's `stream`, and it gives the address of a
  /// result for a shape and a type name. Returns None, and does nothing, if an
  /// input has to be copied first.
  nanobind::object run(nanobind::sequence arrays, nanobind::handle allocate,
                       uintptr_t stream);

protected:
  /// Returns the kernel and adapts `arguments` to it, or null if an input has
  /// to be made compact.
  virtual std::shared_ptr<const Kernel> bind(Arguments &arguments) = 0;

  /// Overrides `setThreadCount`, unless it is 0.
  unsigned threadCount = 0;
};

} // namespace mlir::reblock::python

#endif // REBLOCK_TOOLS_PACKAGE_FUNCTION_H
