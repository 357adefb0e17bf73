//===- CpuTarget.h - A processor and its features ---------------*- C++ -*-===//

#ifndef REBLOCK_CODEGEN_CPUTARGET_H
#define REBLOCK_CODEGEN_CPUTARGET_H

#include "mlir/Support/LLVM.h"
#include "llvm/Support/Error.h"
#include "llvm/TargetParser/Triple.h"

namespace mlir::reblock {

struct CpuTarget {
  /// `name` is `native`, `aarch64`, or LLVM's name for an x86-64 or AArch64
  /// processor.
  static llvm::Expected<CpuTarget> get(StringRef name);
  /// The same for the system `triple`, unless that is empty. `native` then
  /// stands for the oldest processor of that system.
  static llvm::Expected<CpuTarget> get(StringRef name, StringRef triple);

  /// Whether this process has the target's architecture, OS and ABI.
  bool isThisSystem() const;
  bool has(StringRef feature) const;
  unsigned getVectorBytes() const;

  llvm::Triple triple;
  std::string cpu;
  /// In LLVM's form, such as `+avx2`. On x86 these are all that code may use,
  /// and `cpu` only tunes it.
  std::vector<std::string> features;
  /// The name of the processor whose machine model plans the kernels.
  std::string modelName;
};

} // namespace mlir::reblock

#endif // REBLOCK_CODEGEN_CPUTARGET_H
