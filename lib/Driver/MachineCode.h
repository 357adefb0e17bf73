//===- MachineCode.h - From LLVM IR to code that runs -----------*- C++ -*-===//

#ifndef REBLOCK_DRIVER_MACHINECODE_H
#define REBLOCK_DRIVER_MACHINECODE_H

#include "reblock/Codegen/CpuTarget.h"
#include "llvm/Support/MemoryBuffer.h"

namespace llvm {
class Module;
class TargetMachine;
namespace orc {
class LLJIT;
} // namespace orc
} // namespace llvm

namespace mlir::reblock {

/// The loader's name for LLVM's OpenMP runtime.
constexpr const char *kOpenMPLibrary = "libomp.so.5";

llvm::Expected<std::unique_ptr<llvm::TargetMachine>>
createTargetMachine(const CpuTarget &target);

/// Optimizes `module` and compiles it to a position-independent object file.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
compileToObject(llvm::Module &module, const CpuTarget &target,
                bool emulatesTls = false);

/// Makes the functions `names`, which return messages, return one on an x86
/// processor that lacks the instructions of `target`.
void addProcessorCheck(llvm::Module &module, const CpuTarget &target,
                       ArrayRef<std::string> names);

/// Links `object` into the bytes of a shared library.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
linkSharedLibrary(const llvm::MemoryBuffer &object, const CpuTarget &target,
                  StringRef soname, bool withCudaRuntime);

/// Makes a static archive of `object`.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
createArchive(const llvm::MemoryBuffer &object, const CpuTarget &target,
              StringRef memberName, bool withCudaRuntime);

/// Code that is loaded into this process. Its destructors run when the last
/// copy goes.
class LoadedCode {
public:
  using Symbols = ArrayRef<std::pair<StringRef, void *>>;

  /// `symbols` take precedence over those of the process.
  static llvm::Expected<LoadedCode>
  load(llvm::Module &module, const CpuTarget &target, Symbols symbols = {});

  llvm::Expected<void *> lookup(StringRef name) const;

private:
  std::shared_ptr<llvm::orc::LLJIT> jit;
};

} // namespace mlir::reblock

#endif // REBLOCK_DRIVER_MACHINECODE_H
