//===- HostKernels.h - Makes NVVM IR run on the host ------------*- C++ -*-===//

#ifndef REBLOCK_EMULATOR_HOSTKERNELS_H
#define REBLOCK_EMULATOR_HOSTKERNELS_H

#include "Driver/MachineCode.h"
#include "llvm/ADT/StringMap.h"

namespace mlir::reblock {

/// What the thread that is running reads and updates.
struct Registers {
  uint32_t thread, block, blockSize, gridSize;
  uint64_t instructionCount;
};

enum class AccessKind : uint8_t {
  GlobalLoad,
  GlobalStore,
  SharedLoad,
  SharedStore
};

struct KernelHooks {
  Registers *registers;
  char *sharedMemory;
  /// Sees each access to a buffer, and returns the address to use instead.
  char *(*onAccess)(char *address, uint64_t bytes, uint64_t alignment,
                    AccessKind kind);
  void (*onBarrier)();
};

struct HostKernel {
  /// Runs one thread, given what `cuLaunchKernel` takes.
  void (*run)(void **parameters) = nullptr;
  SmallVector<uint64_t> parameterBytes;
  bool hasBarrier = false;
};

struct HostLibrary {
  LoadedCode code;
  llvm::StringMap<HostKernel> kernels;
  llvm::StringMap<MutableArrayRef<char>> globals;
};

/// Compiles NVVM bitcode for the host.
llvm::Expected<HostLibrary> compileForHost(StringRef bitcode,
                                           const KernelHooks &hooks);

} // namespace mlir::reblock

#endif // REBLOCK_EMULATOR_HOSTKERNELS_H
