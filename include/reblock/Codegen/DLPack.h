//===- DLPack.h - What callers of the C interface must know -----*- C++ -*-===//

#ifndef REBLOCK_CODEGEN_DLPACK_H
#define REBLOCK_CODEGEN_DLPACK_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace mlir::reblock {

/// DLPack's `DLDataTypeCode` for elements of `type`, if it has one. Debian's
/// header predates the codes for bool and the 8-bit floats.
std::optional<uint8_t> getDLPackTypeCode(Type type);

/// How the C interface passes a value of `type`: a scalar as a tensor of rank
/// 0, and `index` as `i64`.
Type getInterfaceType(Type type);

/// Gives the arguments and results of `function`, which has one block, those
/// types.
void convertToInterfaceTypes(func::FuncOp function);

/// Whether the host reads elements of the argument `tensor`. Such a tensor
/// holds parameters, and stays in host memory when the others are on a GPU.
bool isReadByHost(Value tensor);

} // namespace mlir::reblock

#endif // REBLOCK_CODEGEN_DLPACK_H
