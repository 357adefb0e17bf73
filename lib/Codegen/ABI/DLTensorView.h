//===- DLTensorView.h - Reads and checks a caller's DLTensor ----*- C++ -*-===//

#ifndef REBLOCK_CODEGEN_ABI_DLTENSORVIEW_H
#define REBLOCK_CODEGEN_ABI_DLTENSORVIEW_H

#include "reblock/Dialect/ExprEmitter.h"

namespace mlir::reblock {

/// Emits code on element `index` of an array of `DLTensor`, which should be a
/// tensor of `type`. Each check relies on those declared before it.
class DLTensorView {
public:
  /// Each message starts with `noun` and `index`.
  DLTensorView(ExprEmitter &emitter, SymbolScope &scope, Value array,
               const Expr &index, RankedTensorType type, StringRef noun);

  /// An array of `count` tensors on the stack, with room for `ranks` sizes.
  static Value allocate(ExprEmitter &emitter, ArrayRef<int64_t> ranks);

  /// Checks the rank and element type, and that there is a shape. Signless
  /// integers may be signed or unsigned, unless `isSigned`.
  void checkType(bool isSigned = false);
  /// Reads the sizes. Those that the type knows stay constants.
  void readSizes();
  /// Checks that the sizes are `expected`, and that they can be addressed.
  void checkSizes(ArrayRef<Expr> expected);
  /// Checks that the data is compact, aligned, and on a GPU or the CPU.
  void checkData(bool isOnGpu);
  /// Sets the rank, element type, sizes and device. On a GPU, that is the
  /// device of `peer` if there is one.
  void describe(ValueRange sizes, bool isOnGpu, DLTensorView *peer);

  ArrayRef<Expr> getSizes() const { return sizes; }
  /// The ordinal of the GPU that holds the data, or -1 for other memory.
  Expr getDevice();
  /// Checks that the data is on that GPU, or on none.
  void checkDevice(const Expr &expected);
  /// The address and length of the data, in bytes.
  Expr getStart();
  Expr getBytes() const;
  Value getBuffer();

private:
  enum Field : uint8_t {
    Data,
    DeviceType,
    DeviceId,
    Rank,
    Code,
    Bits,
    Lanes,
    Shape,
    Strides,
    ByteOffset
  };

  Value getAddress(Field field);
  Value load(Field field);
  /// An integer or pointer as an expression.
  Expr toExpr(Value value, bool isSigned = true);
  Value getEntry(Value array, int64_t dim);
  Expr loadEntry(Value array, int64_t dim);
  void require(function_ref<void(ShapeRule &)> state);
  void requireShape();

  ExprEmitter &emitter;
  OpBuilder &builder;
  Location loc;
  SymbolScope &scope;
  Value array;
  Expr index;
  RankedTensorType type;
  StringRef noun;
  SmallVector<Expr> sizes;
};

} // namespace mlir::reblock

#endif // REBLOCK_CODEGEN_ABI_DLTENSORVIEW_H
