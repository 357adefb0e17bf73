//===- ElementTypes.cpp - What tensors may hold ---------------------------===//

#include "reblock/Dialect/ElementTypes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace mlir::reblock;

bool reblock::isSupportedElementType(Type type) {
  if (auto complex = dyn_cast<ComplexType>(type))
    return isa<Float32Type, Float64Type>(complex.getElementType());
  if (isa<quant::UniformQuantizedType, quant::UniformQuantizedPerAxisType>(
          type))
    type = cast<quant::QuantizedType>(type).getStorageType();
  else if (type.isSignlessInteger(1))
    return true;
  return type.isIntOrFloat() &&
         llvm::is_contained({8U, 16U, 32U, 64U}, type.getIntOrFloatBitWidth());
}

bool reblock::isSummable(Type type) {
  if (type.isInteger(1) || isa<quant::QuantizedType>(type))
    return false;
  return !isa<FloatType>(type) || type.getIntOrFloatBitWidth() > 8;
}

int64_t reblock::getElementBytes(Type type) {
  if (auto complex = dyn_cast<ComplexType>(type))
    return 2 * getElementBytes(complex.getElementType());
  return static_cast<int64_t>(llvm::PowerOf2Ceil(
      llvm::divideCeil(getStorageType(type).getIntOrFloatBitWidth(), 8U)));
}

Type reblock::getStorageType(Type type) {
  auto quantized = dyn_cast<quant::QuantizedType>(type);
  if (!quantized)
    return type;
  return IntegerType::get(
      type.getContext(), quantized.getStorageTypeIntegralWidth(),
      quantized.isSigned() ? IntegerType::Signless : IntegerType::Unsigned);
}

Type reblock::getArithmeticType(Type type) {
  auto integer = dyn_cast<IntegerType>(getStorageType(type));
  return integer ? IntegerType::get(type.getContext(), integer.getWidth())
                 : type;
}

Type reblock::getAccumulatorType(Type type) {
  if (isa<FloatType>(type) && type.getIntOrFloatBitWidth() < 32)
    return Float32Type::get(type.getContext());
  return getArithmeticType(type);
}

Value reblock::castSignedness(OpBuilder &builder, Location loc, Value scalar,
                              Type type) {
  if (scalar.getType() == type)
    return scalar;
  if (auto earlier = scalar.getDefiningOp<UnrealizedConversionCastOp>();
      earlier && earlier.getInputs().getTypes() == ArrayRef(type))
    return earlier.getInputs().front();
  // Upstream has no op for this. The cast goes when types are lowered.
  return UnrealizedConversionCastOp::create(builder, loc, type, scalar)
      .getResult(0);
}

Value reblock::createZero(OpBuilder &builder, Location loc, Type type) {
  if (auto complex = dyn_cast<ComplexType>(type)) {
    Attribute zero = builder.getZeroAttr(complex.getElementType());
    return complex::ConstantOp::create(builder, loc, type,
                                       builder.getArrayAttr({zero, zero}));
  }
  return arith::ConstantOp::create(
      builder, loc, builder.getZeroAttr(getArithmeticType(type)));
}

Value reblock::createAdd(OpBuilder &builder, Location loc, Value lhs,
                         Value rhs) {
  Type type = getElementTypeOrSelf(lhs);
  if (isa<ComplexType>(type))
    return complex::AddOp::create(builder, loc, lhs, rhs);
  if (isa<FloatType>(type))
    return arith::AddFOp::create(builder, loc, lhs, rhs);
  return arith::AddIOp::create(builder, loc, lhs, rhs);
}

Value reblock::convertFloat(OpBuilder &builder, Location loc, Value value,
                            Type type) {
  Type from = getElementTypeOrSelf(value);
  if (from == type)
    return value;
  auto vector = dyn_cast<VectorType>(value.getType());
  Type result = vector ? vector.clone(type) : type;
  if (from.getIntOrFloatBitWidth() < type.getIntOrFloatBitWidth())
    return arith::ExtFOp::create(builder, loc, result, value);
  // f16 and bf16 have one width, and meet in f32.
  if (from.getIntOrFloatBitWidth() == type.getIntOrFloatBitWidth())
    value = convertFloat(builder, loc, value, builder.getF32Type());
  return arith::TruncFOp::create(builder, loc, result, value);
}
