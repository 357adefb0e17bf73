//===- TensorBuilder.h - Upstream tensor ops, from Exprs --------*- C++ -*-===//

#ifndef REBLOCK_UTILS_TENSORBUILDER_H
#define REBLOCK_UTILS_TENSORBUILDER_H

#include "mlir/Dialect/Utils/ReshapeOpsUtils.h"
#include "reblock/Dialect/ExprEmitter.h"

namespace mlir::reblock {

/// Upstream cannot lower an `expand_shape` with two dynamic sizes in a group.
bool isExpandable(ArrayRef<int64_t> groupShape);

/// Builds `tensor` and `linalg` ops whose sizes are expressions of a scope. An
/// op that would change nothing is left out.
class TensorBuilder {
public:
  TensorBuilder(OpBuilder &builder, Location loc, SymbolScope &scope)
      : builder(builder), loc(loc), scope(scope), emitter(builder, loc, scope) {
  }

  SmallVector<Expr> getSizes(Value tensor) { return scope.getSizes(tensor); }
  /// Emits `expr`, and lets the scope know the value by it.
  OpFoldResult emit(const Expr &expr);
  SmallVector<OpFoldResult> emit(ArrayRef<Expr> exprs);

  Value cast(Value tensor, Type type);
  /// Gives `tensor` the type that says what is static about `sizes`.
  Value cast(Value tensor, ArrayRef<Expr> sizes);
  Value empty(ArrayRef<Expr> sizes, Type elementType);
  /// `scalar` has the element type or its arithmetic type.
  Value fill(ArrayRef<Expr> sizes, Type elementType, Value scalar);
  Value transpose(Value tensor, ArrayRef<int64_t> permutation);
  /// Splits each dimension into a group, of which at most one size is dynamic.
  Value expand(Value tensor, ArrayRef<SmallVector<Expr>> groups);
  /// Merges groups of dimensions, of the given lengths.
  Value collapse(Value tensor, ArrayRef<size_t> lengths);
  /// `sizes` must have the same product as the tensor's.
  Value reshape(Value tensor, ArrayRef<Expr> sizes);
  /// Strides default to 1.
  Value slice(Value tensor, ArrayRef<Expr> offsets, ArrayRef<Expr> sizes,
              ArrayRef<Expr> strides = {});
  /// `part` must fit in `whole` at `offsets`.
  Value insert(Value part, Value whole, ArrayRef<Expr> offsets);

  /// Maps scalars of arithmetic types to one of the result's.
  using BodyFn = function_ref<Value(ValueRange)>;
  /// A parallel `linalg.generic` that reads each input through its map.
  Value generate(ArrayRef<Expr> sizes, Type elementType, ValueRange inputs,
                 ArrayRef<AffineMap> maps, BodyFn body);
  /// A `linalg.generic` onto `init`, whose map is the last. It reduces along
  /// the loops that this map lacks. The last scalar of `body` is the
  /// accumulator.
  Value accumulate(ValueRange inputs, Value init, ArrayRef<AffineMap> maps,
                   BodyFn body);
  /// `generate`, for inputs of one shape.
  Value map(ValueRange inputs, Type elementType, BodyFn body);
  /// Widens or rounds each float. Other elements must have that type already.
  Value convertFloats(Value tensor, Type elementType);

  OpBuilder &builder;
  const Location loc;
  SymbolScope &scope;
  ExprEmitter emitter;
};

} // namespace mlir::reblock

#endif // REBLOCK_UTILS_TENSORBUILDER_H
