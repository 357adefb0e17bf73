//===- Elementwise.cpp - Builds arithmetic and activations ----------------===//

#include "Elementwise.h"

#include "Broadcast.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/IR/Matchers.h"
#include "llvm/Support/ScopedPrinter.h"

using namespace mlir;
using namespace mlir::reblock;

static Value mapWithBroadcast(Importer &importer, ValueRange operands,
                              Type resultType, TensorBuilder::BodyFn body) {
  SmallVector<Expr> sizes;
  for (Value operand : operands)
    sizes = broadcastSizes(importer, sizes, importer.getSizes(operand));
  if (!importer.emitChecks())
    return {};

  // A constant with one value goes into the body.
  SmallVector<Value> inputs, scalars;
  SmallVector<AffineMap> maps;
  for (Value operand : operands) {
    SplatElementsAttr splat;
    if (operands.size() > 1 &&
        getElementTypeOrSelf(operand).isSignlessIntOrFloat() &&
        matchPattern(operand, m_Constant(&splat))) {
      scalars.push_back(arith::ConstantOp::create(
          importer.builder, importer.loc, splat.getSplatValue<TypedAttr>()));
      continue;
    }
    maps.push_back(prepareBroadcast(importer, operand, sizes));
    inputs.push_back(operand);
    scalars.emplace_back();
  }
  return importer.generate(
      sizes, resultType, inputs, maps, [&](ValueRange elements) {
        for (auto next = elements.begin(); Value &scalar : scalars)
          scalar = scalar ? scalar : *next++;
        return body(scalars);
      });
}

bool reblock::requireSameElements(Importer &importer, ValueRange operands) {
  if (importer.hasFailed())
    return false;
  Type first = getElementTypeOrSelf(operands.front());
  for (Value operand : operands) {
    Type type = getElementTypeOrSelf(operand);
    if (isa<quant::QuantizedType>(type))
      importer.reportUnsupportedType(type);
    else if (type != first)
      importer.reportInvalidOp(
          {"expected operands of one element type, but got " +
           llvm::to_string(first) + " and " + llvm::to_string(type)});
  }
  return !importer.hasFailed();
}

static bool isInDomain(Type type, Domain domain) {
  bool isFloat = isa<FloatType>(type);
  if (type.isInteger(1))
    return domain == Domain::Bits || domain == Domain::Comparison;
  if (domain == Domain::Floats || domain == Domain::FloatTest)
    return isFloat && isReal(type);
  return isReal(type) && (domain != Domain::Bits || !isFloat);
}

Value reblock::buildPointwise(Importer &importer, Domain domain,
                              ValueRange operands,
                              function_ref<Scalar(ArrayRef<Scalar>)> compute) {
  if (!requireSameElements(importer, operands))
    return {};
  OpBuilder &builder = importer.builder;
  Type type = getElementTypeOrSelf(operands.front());
  if (!isInDomain(type, domain))
    return importer.reportUnsupportedType(type);
  Type resultType = domain == Domain::Comparison || domain == Domain::FloatTest
                        ? builder.getI1Type()
                        : type;
  Type computedType = domain == Domain::Floats ? getAccumulatorType(type)
                                               : getArithmeticType(type);
  return mapWithBroadcast(
      importer, operands, resultType, [&](ValueRange elements) {
        SmallVector<Scalar> scalars =
            llvm::map_to_vector(elements, [&](Value element) {
              return importer.wrapScalar(
                  convertFloat(builder, importer.loc, element, computedType),
                  type);
            });
        return convertFloat(builder, importer.loc, compute(scalars).getValue(),
                            getArithmeticType(resultType));
      });
}

Scalar reblock::applyArithmetic(Arithmetic kind, Scalar lhs, Scalar rhs,
                                Extremum extremum) {
  bool propagates = extremum == Extremum::Propagating;
  switch (kind) {
  case Arithmetic::Add:
    return lhs + rhs;
  case Arithmetic::Sub:
    return lhs - rhs;
  case Arithmetic::Mul:
    return lhs * rhs;
  case Arithmetic::Min:
    return propagates ? scalar::min(lhs, rhs)
                      : scalar::minByComparison(lhs, rhs);
  case Arithmetic::Max:
    return propagates ? scalar::max(lhs, rhs)
                      : scalar::maxByComparison(lhs, rhs);
  case Arithmetic::Div:
    return lhs / rhs;
  case Arithmetic::Rem:
    return lhs % rhs;
  case Arithmetic::FloorDiv:
    return scalar::floorDiv(lhs, rhs);
  case Arithmetic::FloorMod:
    return scalar::floorMod(lhs, rhs);
  }
  llvm_unreachable("unknown arithmetic");
}

static Value buildComplexBinary(Importer &importer, Arithmetic kind, Value lhs,
                                Value rhs) {
  Type type = getElementTypeOrSelf(lhs);
  if (kind > Arithmetic::Mul)
    return importer.reportUnsupportedType(type);
  return mapWithBroadcast(importer, {lhs, rhs}, type, [&](ValueRange elements) {
    Scalar left = importer.wrapScalar(elements[0]),
           right = importer.wrapScalar(elements[1]);
    if (kind == Arithmetic::Add)
      return left.apply<complex::AddOp>(right).getValue();
    return (kind == Arithmetic::Sub ? left.apply<complex::SubOp>(right)
                                    : left.apply<complex::MulOp>(right))
        .getValue();
  });
}

Value reblock::buildBinary(Importer &importer, Arithmetic kind, Value lhs,
                           Value rhs, Extremum extremum) {
  if (!requireSameElements(importer, {lhs, rhs}))
    return {};
  if (Value folded = foldShapeArithmetic(importer, kind, lhs, rhs))
    return folded;
  if (isa<ComplexType>(getElementTypeOrSelf(lhs)))
    return buildComplexBinary(importer, kind, lhs, rhs);
  return buildPointwise(importer, Domain::Reals, {lhs, rhs},
                        [&](ArrayRef<Scalar> x) {
                          return applyArithmetic(kind, x[0], x[1], extremum);
                        });
}

Value reblock::buildComparison(Importer &importer,
                               Scalar::Comparison comparison, Value lhs,
                               Value rhs) {
  if (!requireSameElements(importer, {lhs, rhs}))
    return {};
  if (Value folded = foldShapeComparison(importer, comparison, lhs, rhs))
    return folded;
  return buildPointwise(
      importer, Domain::Comparison, {lhs, rhs},
      [&](ArrayRef<Scalar> x) { return x[0].compare(comparison, x[1]); });
}

Value reblock::buildSelect(Importer &importer, Value condition, Value whenTrue,
                           Value whenFalse) {
  if (!requireSameElements(importer, {whenTrue, whenFalse}))
    return {};
  if (Type type = getElementTypeOrSelf(condition); !type.isSignlessInteger(1))
    return importer.reportInvalidOp(
        {"expected a condition of type i1, but got " + llvm::to_string(type)});
  if (Value folded = foldShapeSelect(importer, condition, whenTrue, whenFalse))
    return folded;
  return mapWithBroadcast(importer, {condition, whenTrue, whenFalse},
                          getElementTypeOrSelf(whenTrue), [&](ValueRange x) {
                            return arith::SelectOp::create(importer.builder,
                                                           importer.loc, x[0],
                                                           x[1], x[2]);
                          });
}

Value reblock::buildNeg(Importer &importer, Value source) {
  if (Value folded = mapShapeValue(importer, source, std::negate<>()))
    return folded;
  return buildPointwise(importer, Domain::Reals, source,
                        [](ArrayRef<Scalar> x) { return -x[0]; });
}

Value reblock::buildAbs(Importer &importer, Value source) {
  if (Value folded = mapShapeValue(importer, source,
                                   [](const Expr &x) { return max(x, -x); }))
    return folded;
  return buildPointwise(importer, Domain::Reals, source,
                        [](ArrayRef<Scalar> x) { return scalar::abs(x[0]); });
}

Value reblock::buildClamp(Importer &importer, Value tensor, int64_t low,
                          std::optional<int64_t> high, Extremum extremum) {
  // The maximum of a size and 0 may be printed as a ReLU.
  if (Value folded = mapShapeValue(importer, tensor, [&](const Expr &x) {
        return high ? clamp(x, low, *high) : max(x, low);
      }))
    return folded;
  auto applyBound = [&](Arithmetic kind, Scalar element, int64_t bound) {
    // As the second operand, a NaN or -0 is kept.
    return extremum == Extremum::Comparing
               ? applyArithmetic(kind, static_cast<double>(bound), element,
                                 extremum)
               : applyArithmetic(kind, element, static_cast<double>(bound));
  };
  return buildPointwise(
      importer, Domain::Reals, tensor, [&](ArrayRef<Scalar> x) {
        Scalar raised = applyBound(Arithmetic::Max, x[0], low);
        return high ? applyBound(Arithmetic::Min, raised, *high) : raised;
      });
}

bool reblock::requireChannelVector(Importer &importer, Value vector,
                                   StringRef name, Value tensor, int64_t axis) {
  if (importer.hasFailed())
    return false;
  Expr channelCount = importer.getSizes(tensor)[axis],
       length = importer.getSizes(vector).front();
  importer.rule.requireEqual(
      length, channelCount,
      {"expected a " + name + " for each of the {} channels, but got {}",
       {channelCount, length}});
  return importer.emitChecks();
}

Value reblock::buildBiasAdd(Importer &importer, Value tensor, Value bias,
                            int64_t axis) {
  if (!requireSameElements(importer, {tensor, bias}))
    return {};
  if (Type type = getElementTypeOrSelf(tensor); !isSummable(type))
    return importer.reportUnsupportedType(type);
  if (!requireChannelVector(importer, bias, "bias", tensor, axis))
    return {};
  SmallVector<Expr> sizes = importer.getSizes(tensor);
  AffineMap identity = importer.builder.getMultiDimIdentityMap(sizes.size());
  return importer.generate(sizes, getElementTypeOrSelf(tensor), {tensor, bias},
                           {identity, identity.getSubMap(axis)},
                           [&](ValueRange elements) {
                             return createAdd(importer.builder, importer.loc,
                                              elements[0], elements[1]);
                           });
}
