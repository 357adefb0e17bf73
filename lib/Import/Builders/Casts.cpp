//===- Casts.cpp - Builds conversions of element types --------------------===//

#include "Casts.h"

#include "ScalarFunctions.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"

using namespace mlir;
using namespace mlir::reblock;

/// Saturates, and takes a NaN to the greatest integer.
static Value convertToInteger(Importer &importer, Value value, Type to) {
  ImplicitLocOpBuilder builder(importer.loc, importer.builder);
  Type real = getAccumulatorType(value.getType()),
       result = getArithmeticType(to);
  unsigned width = to.getIntOrFloatBitWidth();
  bool isUnsigned = to.isUnsignedInteger();
  double end = std::ldexp(1.0, static_cast<int>(width) - !isUnsigned);
  auto createReal = [&](double number) {
    return arith::ConstantOp::create(builder,
                                     builder.getFloatAttr(real, number));
  };
  value = convertFloat(builder, importer.loc, value, real);
  bool isGreatestExact = width <= cast<FloatType>(real).getFPMantissaWidth();
  Value clamped =
      isGreatestExact
          ? scalar::minByComparison(importer.wrapScalar(value), end - 1)
                .getValue()
          : value;
  clamped = scalar::maxByComparison(importer.wrapScalar(clamped),
                                    isUnsigned ? 0 : -end)
                .getValue();
  // Processors convert to 32 bits, and with a sign, most quickly.
  if (width < 32)
    clamped = arith::FPToSIOp::create(builder, builder.getI32Type(), clamped);
  Value integer =
      convertScalarToDtype(builder, importer.loc, clamped, result, isUnsigned);
  if (isGreatestExact)
    return integer;
  Value overflows = arith::CmpFOp::create(builder, arith::CmpFPredicate::UGE,
                                          value, createReal(end));
  Value greatest = arith::ConstantOp::create(
      builder, builder.getIntegerAttr(
                   result, isUnsigned ? APInt::getMaxValue(width)
                                      : APInt::getSignedMaxValue(width)));
  return arith::SelectOp::create(builder, overflows, greatest, integer);
}

static Value convertElement(Importer &importer, Value value, Type from,
                            Type to) {
  OpBuilder &builder = importer.builder;
  Location loc = importer.loc;
  Type result = getArithmeticType(to);
  if (to.isInteger(1))
    return (importer.wrapScalar(value) != 0).getValue();
  if (isa<FloatType>(from) && to.isInteger())
    return convertToInteger(importer, value, to);
  if (isa<FloatType>(from) && isa<FloatType>(to) &&
      from.getIntOrFloatBitWidth() < 32)
    return convertFloat(builder, loc, value, to);
  // A narrow float is rounded from f32.
  Type step = getAccumulatorType(to);
  bool isUnsigned = from.isUnsignedInteger() || from.isInteger(1);
  value = convertScalarToDtype(builder, loc, value, step, isUnsigned);
  return convertScalarToDtype(builder, loc, value, result, isUnsigned);
}

Value reblock::buildCast(Importer &importer, Value source, Type elementType) {
  if (importer.hasFailed())
    return {};
  Type from = getElementTypeOrSelf(source);
  if (from == elementType)
    return source;
  for (Type type : {from, elementType})
    if (!isSupportedElementType(type) || (!isReal(type) && !type.isInteger(1)))
      return importer.reportUnsupportedType(type);
  if (std::optional<IntegerTensor> integers =
          importer.matchIntegerTensor(source);
      integers && isParameterType(elementType))
    return importer.createIntegerTensor(*integers, elementType);
  return importer.map(source, elementType, [&](ValueRange elements) {
    return convertElement(importer, elements[0], from, elementType);
  });
}
