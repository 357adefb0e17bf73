//===- TileEmitter.h - Emits a tile as vector ops ---------------*- C++ -*-===//

#ifndef REBLOCK_CODEGEN_EMIT_TILEEMITTER_H
#define REBLOCK_CODEGEN_EMIT_TILEEMITTER_H

#include "../Tile/Tile.h"
#include "reblock/Dialect/ExprEmitter.h"

namespace mlir::reblock {

/// How a kernel reaches its operands. Memory holds integers of each lane's
/// width, and a byte for a bool.
class TileMemory {
public:
  virtual ~TileMemory() = default;

  virtual Value load(Value tensor, const Expr &address, VectorType type) = 0;

  virtual void store(const Expr &address, Value vector) = 0;
};

/// The integer type in which lanes of `type` are held.
IntegerType getBitsType(Type type);

/// Replaces each run-time scalar by its bits, taken where it is defined. LLVM
/// would give the type of a `bf16` fill to the lanes that it meets, and carry
/// them across branches as `f32`, which changes subnormals and NaNs.
void takeScalarsAsBits(ScalarExpr &scalarExpr, Location loc);

/// Lets a back end add its own ops to a tile.
struct TileCallbacks {
  function_ref<void()> beforeTile = nullptr;
  function_ref<void(const TileNode &)> beforeLoad = nullptr;
  /// Takes the index of the range that the next stores write.
  function_ref<void(size_t)> beforeRange = nullptr;
};

/// Emits `tile`, whose scalars are bits, at the emitter's insertion point.
void emitTile(const Tile &tile, ExprEmitter &emitter, TileMemory &memory,
              TileCallbacks callbacks = {});

} // namespace mlir::reblock

#endif // REBLOCK_CODEGEN_EMIT_TILEEMITTER_H
