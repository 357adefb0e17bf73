//===- CheckOps.h - How the back ends treat checks --------------*- C++ -*-===//

#ifndef REBLOCK_CODEGEN_CHECKS_CHECKOPS_H
#define REBLOCK_CODEGEN_CHECKS_CHECKOPS_H

#include "reblock/Dialect/Checks.h"

namespace mlir::reblock {

/// Marks a function that returns null, or the message of a failed check.
constexpr StringLiteral kReturnsMessageAttr = "reblock_check.returns_message";

/// Marks an op that, like `memref.dealloc`, frees its first operand.
constexpr StringLiteral kFreesAttr = "reblock_check.frees";

/// Marks an argument of a GPU function that is in host memory.
constexpr StringLiteral kOnHostAttr = "reblock_check.on_host";

/// Marks a constant that the runtime copies to the device global of its name.
constexpr StringLiteral kOnDeviceAttr = "reblock_check.on_device";

/// Whether `op` ends its function unless operand 0 is true.
bool isCheck(Operation *op);
bool containsCheck(Operation *op);

} // namespace mlir::reblock

#endif // REBLOCK_CODEGEN_CHECKS_CHECKOPS_H
