//===- Reblock.h - The reblock dialect and its ops --------------*- C++ -*-===//
//
// The builders that take mixed lists infer the result type. If the arguments
// break a shape rule they build an op that fails verification.
//
//===----------------------------------------------------------------------===//

#ifndef REBLOCK_DIALECT_REBLOCK_H
#define REBLOCK_DIALECT_REBLOCK_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/RuntimeVerifiableOpInterface.h"
#include "mlir/Interfaces/ValueBoundsOpInterface.h"
#include "reblock/Dialect/DerivedMethods.h"
#include "reblock/Dialect/ElementTypes.h"
#include "reblock/Dialect/Window.h"

#include "reblock/Dialect/ReblockDialect.h.inc"
#include "reblock/Dialect/ReblockEnums.h.inc"

#define GET_ATTRDEF_CLASSES
#include "reblock/Dialect/ReblockAttributes.h.inc"

#define GET_OP_CLASSES
#include "reblock/Dialect/ReblockOps.h.inc"

namespace mlir::reblock {

/// Whether `op` is one of the eight ops.
inline bool isReblockOp(Operation *op) {
  return isa_and_present<ReblockDialect>(op->getDialect());
}

inline int64_t getFirstSpatialDim(Layout layout) {
  return layout == Layout::ChannelsFirst ? 2 : 1;
}

/// The window of `extract_patches` or `accumulate_patches`.
template <typename OpTy>
WindowGeometry getWindow(OpTy op) {
  return {llvm::to_vector(op.getWindow()), llvm::to_vector(op.getStrides()),
          llvm::to_vector(op.getDilations())};
}

} // namespace mlir::reblock

#endif // REBLOCK_DIALECT_REBLOCK_H
