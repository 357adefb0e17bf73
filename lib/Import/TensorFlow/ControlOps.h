//===- ControlOps.h - TensorFlow's calls and assertions ---------*- C++ -*-===//

#ifndef REBLOCK_IMPORT_TENSORFLOW_CONTROLOPS_H
#define REBLOCK_IMPORT_TENSORFLOW_CONTROLOPS_H

#include "mlir/IR/SymbolTable.h"
#include "reblock/Dialect/Checks.h"

namespace mlir::reblock::tf {

// Each function replaces its whole op, or reports why that is invalid.

/// These call a `tf.function` within another. Keras has one around each grouped
/// convolution.
constexpr StringLiteral kCallOps[] = {"tf.PartitionedCall",
                                      "tf.StatefulPartitionedCall"};
LogicalResult importCall(Operation *op, SymbolTableCollection &symbols);

constexpr StringLiteral kAssertOp = "tf.Assert";
LogicalResult importAssert(Operation *op, CheckForm form);

} // namespace mlir::reblock::tf

#endif // REBLOCK_IMPORT_TENSORFLOW_CONTROLOPS_H
