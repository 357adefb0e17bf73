//===- Resize.cpp - Builds nearest and linear resizing --------------------===//

#include "Resize.h"

#include "Broadcast.h"
#include "Gathers.h"
#include "Utils/Elementwise.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;
using namespace mlir::reblock;

static Scalar convertIndex(Importer &importer, Value index) {
  return importer.wrapScalar(index)
      .convert<arith::IndexCastOp>(importer.builder.getI64Type())
      .convert<arith::SIToFPOp>(importer.builder.getF32Type());
}

Scalar reblock::toFloat(Importer &importer, const Expr &value) {
  return convertIndex(importer, importer.emitter.emit(value));
}

namespace {
/// Resizes one dimension. Its indices and weights are computed once, in
/// vectors.
class Resizer {
public:
  Resizer(Importer &importer, Value source, int64_t dim, const Expr &size)
      : importer(importer), builder(importer.builder), source(source), dim(dim),
        sizes(importer.getSizes(source)),
        length(std::exchange(sizes[dim], size)) {
    importer.rule.requireNonNegative(size, "size", dim);
    importer.rule.requireLessEqual(
        min(size, 1), length,
        {"expected elements in dimension {}, to resize it to {}", {dim, size}});
    importer.rule.requireLessEqual(
        length, INT32_MAX,
        {"expected size {} of dimension {} to fit in 32 bits", {length, dim}});
    importer.rule.requireAddressable(
        sizes, getElementBytes(getElementTypeOrSelf(source)));
  }

  /// Each position, within the source.
  Value computePositions(PositionFn getPosition) {
    Scalar last = toFloat(importer, length - 1);
    return importer.generate(
        sizes[dim], builder.getF32Type(), {}, {}, [&](ValueRange) {
          Scalar position = getPosition(convertIndex(
              importer, linalg::IndexOp::create(builder, importer.loc, 0)));
          return position.apply<arith::MaxNumFOp>(0)
              .apply<arith::MinNumFOp>(last)
              .getValue();
        });
  }

  /// `combine` gets the element of `positions`, and a function that reads the
  /// source at a distance from that position's floor.
  Value
  generate(Value positions,
           function_ref<Value(Scalar, function_ref<Value(int64_t)>)> combine) {
    Location loc = importer.loc;
    Scalar last = importer.wrapScalar(importer.emitter.emit(length - 1));
    AffineMap map = builder.getMultiDimIdentityMap(sizes.size()).getSubMap(dim);
    return importer.generate(
        sizes, getElementTypeOrSelf(source), positions, map,
        [&](ValueRange elements) {
          Scalar position = importer.wrapScalar(elements[0]);
          Scalar floor =
              position.convert<arith::FPToSIOp>(builder.getI64Type())
                  .convert<arith::IndexCastOp>(builder.getIndexType());
          return combine(position, [&](int64_t distance) -> Value {
            SmallVector<Value> at;
            for (size_t each : llvm::seq(sizes.size()))
              at.push_back(linalg::IndexOp::create(builder, loc, each));
            at[dim] = (floor + static_cast<double>(distance))
                          .apply<arith::MinSIOp>(last)
                          .getValue();
            auto element = tensor::ExtractOp::create(builder, loc, source, at);
            element->setAttr(kInBoundsAttr, builder.getUnitAttr());
            return element;
          });
        });
  }

private:
  Importer &importer;
  OpBuilder &builder;
  Value source;
  int64_t dim;
  SmallVector<Expr> sizes;
  Expr length;
};
} // namespace

Value reblock::buildNearestResize(Importer &importer, Value source, int64_t dim,
                                  const Expr &size, PositionFn getPosition) {
  if (importer.hasFailed())
    return {};
  if (Type type = getElementTypeOrSelf(source); getStorageType(type) != type)
    return importer.reportUnsupportedType(type);
  Resizer resizer(importer, source, dim, size);
  if (!importer.emitChecks())
    return {};
  return resizer.generate(
      resizer.computePositions(getPosition),
      [](Scalar, function_ref<Value(int64_t)> read) { return read(0); });
}

Value reblock::buildLinearResize(Importer &importer, Value source, int64_t dim,
                                 const Expr &size, PositionFn getPosition) {
  if (importer.hasFailed())
    return {};
  Type type = getElementTypeOrSelf(source), wide = getAccumulatorType(type);
  if (!isReal(type) || !isa<FloatType>(type))
    return importer.reportUnsupportedType(type);
  Resizer resizer(importer, source, dim, size);
  if (!importer.emitChecks())
    return {};
  auto convert = [&](Value value, Type to) {
    return importer.wrapScalar(
        convertFloat(importer.builder, importer.loc, value, to));
  };
  return resizer.generate(
      resizer.computePositions(getPosition),
      [&](Scalar position, function_ref<Value(int64_t)> read) {
        Scalar weight = convert(
            (position - position.apply<math::FloorOp>()).getValue(), wide);
        Scalar lower = convert(read(0), wide), upper = convert(read(1), wide);
        return convert((lower + (upper - lower) * weight).getValue(), type)
            .getValue();
      });
}

Value reblock::foldResizeToRepeat(Importer &importer, Value source, int64_t dim,
                                  const Expr &size) {
  if (importer.hasFailed() || importer.getSizes(source)[dim] == 0)
    return {};
  SmallVector<Expr> counts(getRankOf(source), 1);
  auto [count, rest] = divide(size, importer.getSizes(source)[dim]);
  counts[dim] = count;
  return rest == 0 && count.getConstant() > 0
             ? buildRepeat(importer, source, counts, Repetition::Element)
             : Value();
}
