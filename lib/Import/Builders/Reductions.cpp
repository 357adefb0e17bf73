//===- Reductions.cpp - Builds reductions, softmax and norms --------------===//

#include "Reductions.h"

#include "Casts.h"
#include "Elementwise.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"

using namespace mlir;
using namespace mlir::reblock;

Arithmetic reblock::getReductionStep(Reduction kind) {
  constexpr Arithmetic kSteps[] = {Arithmetic::Add, Arithmetic::Mul,
                                   Arithmetic::Min, Arithmetic::Max,
                                   Arithmetic::Add};
  return kSteps[std::to_underlying(kind)];
}

static TypedAttr getIdentity(Reduction kind, Type type) {
  using enum arith::AtomicRMWKind;
  // For floats, signed integers and unsigned integers.
  constexpr arith::AtomicRMWKind kKinds[][3] = {{addf, addi, addi},
                                                {mulf, muli, muli},
                                                {minimumf, mins, minu},
                                                {maximumf, maxs, maxu},
                                                {addf, addi, addi}};
  size_t column = isa<FloatType>(type)
                      ? 0
                      : 1 + (type.isUnsignedInteger() || type.isInteger(1));
  OpBuilder builder(type.getContext());
  return arith::getIdentityValueAttr(kKinds[std::to_underlying(kind)][column],
                                     getArithmeticType(type), builder,
                                     builder.getUnknownLoc());
}

bool reblock::isReductionIdentity(Reduction kind, DenseElementsAttr constant) {
  return constant.isSplat() && constant.getSplatValue<Attribute>() ==
                                   getIdentity(kind, constant.getElementType());
}

/// Returns `source` with the type that it is computed in, or null.
static Value widenFloats(Importer &importer, Value source) {
  if (importer.hasFailed())
    return {};
  Type type = getElementTypeOrSelf(source);
  if (!isReal(type) || !isa<FloatType>(type))
    return importer.reportUnsupportedType(type);
  return importer.convertFloats(source, getAccumulatorType(type));
}

Value reblock::buildReduction(Importer &importer, Reduction kind, Value source,
                              ArrayRef<int64_t> axes, bool keepsDims) {
  if (importer.hasFailed())
    return {};
  Type type = getElementTypeOrSelf(source);
  bool isExtremum = kind == Reduction::Min || kind == Reduction::Max,
       isFloat = isa<FloatType>(type);
  if ((!isReal(type) && !(isExtremum && type.isInteger(1))) ||
      (kind == Reduction::Mean && !isFloat))
    return importer.reportUnsupportedType(type);
  SmallVector<Expr> sizes = importer.getSizes(source), keptSizes;
  SmallVector<int64_t> dims = llvm::map_to_vector(axes, [&](int64_t axis) {
    return importer.getAxis(axis, std::ssize(sizes));
  });
  if (importer.hasFailed() || dims.empty())
    return importer.hasFailed() ? Value() : source;
  Arithmetic step = getReductionStep(kind);
  if (Value folded = foldShapeReduction(importer, step, source, keepsDims))
    return folded;

  OpBuilder &builder = importer.builder;
  SmallVector<unsigned> keptDims;
  Expr count = 1;
  source = importer.cast(source, sizes);
  for (auto [dim, size] : llvm::enumerate(sizes)) {
    if (llvm::is_contained(dims, dim)) {
      count = count * std::exchange(size, 1);
    } else {
      keptDims.push_back(dim);
      keptSizes.push_back(size);
    }
  }
  Type wide = isFloat ? getAccumulatorType(type) : type;
  AffineMap identity = builder.getMultiDimIdentityMap(sizes.size());
  Value init =
      importer.fill(keptSizes, wide,
                    arith::ConstantOp::create(builder, importer.loc,
                                              getIdentity(kind, wide)));
  Value result = importer.accumulate(
      source, init, {identity, identity.getSubMap(keptDims)},
      [&](ValueRange x) {
        Value element =
            convertFloat(builder, importer.loc, x[0], getArithmeticType(wide));
        return applyArithmetic(step, importer.wrapScalar(x[1], wide),
                               importer.wrapScalar(element, wide))
            .getValue();
      });
  if (kind == Reduction::Mean) {
    Value divisor = builder.createOrFold<arith::SIToFPOp>(
        importer.loc, wide,
        builder.createOrFold<arith::IndexCastOp>(
            importer.loc, builder.getI64Type(), importer.emitter.emit(count)));
    result = importer.map(result, wide, [&](ValueRange x) {
      return arith::DivFOp::create(builder, importer.loc, x[0], divisor);
    });
  }
  return importer.reshape(importer.convertFloats(result, type),
                          keepsDims ? sizes : keptSizes);
}

Value reblock::buildSoftmax(Importer &importer, Softmax kind, Value source,
                            ArrayRef<int64_t> axes, double scale) {
  auto apply = [&](ValueRange operands,
                   function_ref<Scalar(ArrayRef<Scalar>)> compute) {
    return buildPointwise(importer, Domain::Floats, operands, compute);
  };
  Value logits = widenFloats(importer, source);
  if (scale != 1)
    logits = apply(logits, [&](ArrayRef<Scalar> x) { return x[0] * scale; });
  Value greatest = buildReduction(importer, Reduction::Max, logits, axes,
                                  /*keepsDims=*/true);
  Value shifted = buildBinary(importer, Arithmetic::Sub, logits, greatest);
  Value powers = apply(
      shifted, [](ArrayRef<Scalar> x) { return x[0].apply<math::ExpOp>(); });
  Value sums = buildReduction(importer, Reduction::Sum, powers, axes,
                              /*keepsDims=*/true);
  Value result = kind == Softmax::Plain
                     ? buildBinary(importer, Arithmetic::Div, powers, sums)
                     : buildBinary(importer, Arithmetic::Sub, shifted,
                                   apply(sums, [](ArrayRef<Scalar> x) {
                                     return x[0].apply<math::LogOp>();
                                   }));
  return result ? importer.convertFloats(result, getElementTypeOrSelf(source))
                : Value();
}

Value reblock::buildLayerNorm(Importer &importer, Value source,
                              ArrayRef<int64_t> axes, Value scale, Value bias,
                              double epsilon) {
  Value wide = widenFloats(importer, source);
  Value centered = buildBinary(importer, Arithmetic::Sub, wide,
                               buildReduction(importer, Reduction::Mean, wide,
                                              axes, /*keepsDims=*/true));
  Value squares = buildBinary(importer, Arithmetic::Mul, centered, centered);
  Value factor = buildPointwise(
      importer, Domain::Floats,
      buildReduction(importer, Reduction::Mean, squares, axes,
                     /*keepsDims=*/true),
      [&](ArrayRef<Scalar> x) { return scalar::rsqrt(x[0] + epsilon); });
  Value result = buildBinary(importer, Arithmetic::Mul, centered, factor);
  if (scale)
    result = buildBinary(importer, Arithmetic::Mul, result,
                         widenFloats(importer, scale));
  if (bias)
    result = buildBinary(importer, Arithmetic::Add, result,
                         widenFloats(importer, bias));
  return result ? importer.convertFloats(result, getElementTypeOrSelf(source))
                : Value();
}

Value reblock::buildBatchNorm(Importer &importer, Value source,
                              ValueRange parameters, int64_t axis,
                              double epsilon) {
  Value wide = widenFloats(importer, source);
  if (!wide)
    return {};
  axis = importer.getAxis(axis, getRankOf(source));
  SmallVector<Value> vectors;
  for (auto [name, vector] : llvm::zip_equal(
           std::array{"scale", "bias", "mean", "variance"}, parameters))
    if (requireChannelVector(importer, vector, name, source, axis))
      vectors.push_back(
          buildCast(importer, vector, getElementTypeOrSelf(wide)));
  if (importer.hasFailed())
    return {};
  Value factor =
      buildPointwise(importer, Domain::Floats, {vectors[0], vectors[3]},
                     [&](ArrayRef<Scalar> x) {
                       return x[0] / (x[1] + epsilon).apply<math::SqrtOp>();
                     });
  SmallVector<Expr> sizes = importer.getSizes(wide);
  AffineMap identity = importer.builder.getMultiDimIdentityMap(sizes.size()),
            channel = identity.getSubMap(axis);
  Value result = importer.generate(
      sizes, getElementTypeOrSelf(wide), {wide, vectors[2], factor, vectors[1]},
      {identity, channel, channel, channel}, [&](ValueRange elements) {
        auto x = llvm::map_to_vector(elements, [&](Value element) {
          return importer.wrapScalar(element);
        });
        return ((x[0] - x[1]) * x[2] + x[3]).getValue();
      });
  return importer.convertFloats(result, getElementTypeOrSelf(source));
}
