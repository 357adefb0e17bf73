//===- BufferLayout.h - Where the elements of a buffer are ------*- C++ -*-===//

#ifndef REBLOCK_FUSION_BUFFERLAYOUT_H
#define REBLOCK_FUSION_BUFFERLAYOUT_H

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "reblock/Algebra/Assumptions.h"
#include "reblock/Dialect/SymbolScope.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::reblock {

/// Whether a kernel may write to the destination of `copy`: it is strided, and
/// aliases no source.
bool canWriteDirectly(bufferization::MaterializeInDestinationOp copy);

/// The memref that `tensor` is a view of, if that is not compact.
TypedValue<MemRefType> getStridedBuffer(Value tensor);

/// The memory space of each tensor that has been looked up, or allocated.
using MemorySpaces = DenseMap<Value, Attribute>;

/// The memory space in which bufferization will put `tensor`: that of the
/// buffer that it views or updates, or else the default one.
Attribute findMemorySpace(Value tensor, MemorySpaces &known);

MemRefType getCompactType(Value tensor, Attribute memorySpace = {});

/// The position of the element at `coordinates` from the start of the
/// allocation behind `buffer`. With `assumptions`, a dynamic last stride is
/// taken to be 1.
Expr getStridedAddress(TypedValue<MemRefType> buffer,
                       ArrayRef<Expr> coordinates, SymbolScope &scope,
                       Assumptions *assumptions);

/// The layouts of a host's tensor arguments. Its bufferization chooses them,
/// and would copy an argument for a kernel that asks for another.
class ArgumentLayouts {
public:
  /// Whether `tensor` is the argument of a function.
  static bool hasLayout(Value tensor);
  /// The type that fits any layout.
  static MemRefType getBufferType(Value tensor);

  /// A view of `tensor` that is read only for its offset and strides.
  TypedValue<MemRefType> getView(Value tensor);
  void assumeCompact(Value tensor, SymbolScope &scope,
                     Assumptions &assumptions);
  void eraseUnusedViews();

private:
  llvm::MapVector<Value, TypedValue<MemRefType>> views;
};

} // namespace mlir::reblock

#endif // REBLOCK_FUSION_BUFFERLAYOUT_H
