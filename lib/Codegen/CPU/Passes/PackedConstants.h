//===- PackedConstants.h - Weights in the order of tiles --------*- C++ -*-===//

#ifndef REBLOCK_CODEGEN_CPU_PASSES_PACKEDCONSTANTS_H
#define REBLOCK_CODEGEN_CPU_PASSES_PACKEDCONSTANTS_H

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/SymbolTable.h"

namespace mlir::reblock {

/// A tile reads a few columns of each row of a filter. Rows that are a power of
/// two apart would share a few cache sets, so the columns of each tile are
/// stored together.
class PackedConstants {
public:
  explicit PackedConstants(SymbolTable &symbols) : symbols(symbols) {}

  /// For a constant `buffer` of [rows..., columns], one of [ceil(columns /
  /// width), rows..., width]. Otherwise null.
  Value getPacked(OpBuilder &builder, Value buffer, int64_t width);
  /// Erases the constants that are now read only in their packed form.
  void eraseUnusedOriginals();

private:
  SymbolTable &symbols;
  DenseMap<std::pair<memref::GlobalOp, MemRefType>, memref::GlobalOp>
      packedGlobals;
};

} // namespace mlir::reblock

#endif // REBLOCK_CODEGEN_CPU_PASSES_PACKEDCONSTANTS_H
