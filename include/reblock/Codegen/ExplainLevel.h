//===- ExplainLevel.h - Which form of a kernel to print ---------*- C++ -*-===//

#ifndef REBLOCK_CODEGEN_EXPLAINLEVEL_H
#define REBLOCK_CODEGEN_EXPLAINLEVEL_H

#include "llvm/Support/CommandLine.h"

namespace mlir::reblock {

enum class ExplainLevel : uint8_t { None, Maps, Fused, Plan };

/// The values of an `explain` option. Without a value, it prints the plan.
inline llvm::cl::ValuesClass getExplainLevelValues() {
  return llvm::cl::values(
      clEnumValN(ExplainLevel::None, "none", "Nothing"),
      clEnumValN(ExplainLevel::Maps, "maps", "Each op's index map"),
      clEnumValN(ExplainLevel::Fused, "fused", "Each kernel after fusion"),
      clEnumValN(ExplainLevel::Plan, "plan", "Each kernel's plan"),
      clEnumValN(ExplainLevel::Plan, "", "The same"));
}

} // namespace mlir::reblock

#endif // REBLOCK_CODEGEN_EXPLAINLEVEL_H
