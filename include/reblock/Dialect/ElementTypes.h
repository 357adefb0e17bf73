//===- ElementTypes.h - What tensors may hold -------------------*- C++ -*-===//

#ifndef REBLOCK_DIALECT_ELEMENTTYPES_H
#define REBLOCK_DIALECT_ELEMENTTYPES_H

#include "mlir/IR/Builders.h"

namespace mlir::reblock {

/// Bool, integers and floats of 8 to 64 bits, complex numbers of f32 or f64,
/// and uniform quantized types stored in 8 to 32 bits.
bool isSupportedElementType(Type type);

/// Whether elements of `type` can be added.
bool isSummable(Type type);

/// A bool takes one byte.
int64_t getElementBytes(Type type);

/// The integer type that stores a quantized type, or else `type`.
Type getStorageType(Type type);

/// Marks an argument of signless integers that stand for signed ones.
constexpr StringLiteral kSignedAttr = "reblock.signed";

/// The type in which `arith` and `complex` ops compute on elements of `type`:
/// its storage type, without a sign.
Type getArithmeticType(Type type);

/// The type in which elements of `type` are summed: f32 for narrower floats.
Type getAccumulatorType(Type type);

/// Converts a scalar between an element type and its arithmetic type.
Value castSignedness(OpBuilder &builder, Location loc, Value scalar, Type type);

/// A zero of the arithmetic type of `type`.
Value createZero(OpBuilder &builder, Location loc, Type type);

/// Adds two scalars or vectors of one arithmetic type.
Value createAdd(OpBuilder &builder, Location loc, Value lhs, Value rhs);

/// Widens or rounds a float scalar or vector to elements of `type`. Other
/// values must have that element type already.
Value convertFloat(OpBuilder &builder, Location loc, Value value, Type type);

} // namespace mlir::reblock

#endif // REBLOCK_DIALECT_ELEMENTTYPES_H
