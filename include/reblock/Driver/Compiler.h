//===- Compiler.h - Compiles a module in memory -----------------*- C++ -*-===//
//
// These functions import, optimize and lower a clone of the module, and report
// errors through its context's diagnostics. They register dialects there, so
// nothing else may use that context meanwhile.
//
//===----------------------------------------------------------------------===//

#ifndef REBLOCK_DRIVER_COMPILER_H
#define REBLOCK_DRIVER_COMPILER_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/BuiltinTypes.h"
#include "reblock/Pipelines/Pipelines.h"
#include "llvm/Support/MemoryBuffer.h"

#include <dlpack/dlpack.h>

namespace mlir {
class PassManager;
class TimingScope;

namespace reblock {

enum class Backend : uint8_t { Cpu, Cuda, GpuEmulator };

/// An empty `entry` stands for the only public function. `parseFromString`
/// reads the options as a pipeline's, such as `entry=main threads=1`.
struct CompileOptions : PipelineOptions {
  Option<Backend> backend{
      *this, "backend", llvm::cl::desc("Where the kernels run"),
      llvm::cl::init(Backend::Cpu),
      llvm::cl::values(clEnumValN(Backend::Cpu, "cpu", "The CPU"),
                       clEnumValN(Backend::Cuda, "cuda", "An NVIDIA GPU"),
                       clEnumValN(Backend::GpuEmulator, "gpu-emulator",
                                  "The test emulator"))};
  Option<std::string> triple{
      *this, "triple",
      llvm::cl::desc("The system to compile for; by default this one")};
  Option<bool> verifyEach{
      *this, "verify-each",
      llvm::cl::desc("Run the verifier after each pass of the back end")};

  /// Is called on each pass manager before it runs.
  std::function<LogicalResult(PassManager &)> configurePasses;
  /// Receives the time of each pass and of LLVM, unless it is null.
  TimingScope *timing = nullptr;
};

/// The tensors that the C interface takes. The type belongs to the module's
/// context.
struct Signature {
  FunctionType type;
  /// For each input, whether it stays in host memory when the others are on a
  /// GPU.
  SmallVector<bool> isOnHost;
};

/// Position-independent code that defines `NAME` and `NAME_shapes`.
struct ObjectFile {
  std::unique_ptr<llvm::MemoryBuffer> bytes;
  Signature signature;
};

/// Code that is loaded into this process. It may outlive the module's context,
/// and any number of threads may call it at once.
class Executable {
public:
  /// These are the two functions of the C interface. Each returns null, or a
  /// message that lasts until the thread's next call of any executable.
  const char *run(const DLTensor *inputs, const DLTensor *outputs,
                  void *stream = nullptr) const {
    return runFn(inputs, outputs, stream);
  }
  const char *computeShapes(const DLTensor *inputs, DLTensor *outputs) const {
    return shapesFn(inputs, outputs);
  }

  const Signature &getSignature() const { return signature; }

private:
  friend FailureOr<Executable>
  compileToExecutable(ModuleOp module, const CompileOptions &options);

  /// Keeps the functions loaded.
  std::shared_ptr<const void> code;
  const char *(*runFn)(const DLTensor *, const DLTensor *, void *) = nullptr;
  const char *(*shapesFn)(const DLTensor *, DLTensor *) = nullptr;
  Signature signature;
};

FailureOr<ObjectFile> compileToObjectFile(ModuleOp module,
                                          const CompileOptions &options = {});
FailureOr<Executable> compileToExecutable(ModuleOp module,
                                          const CompileOptions &options = {});

} // namespace reblock
} // namespace mlir

#endif // REBLOCK_DRIVER_COMPILER_H
