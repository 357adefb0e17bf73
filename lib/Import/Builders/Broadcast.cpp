//===- Broadcast.cpp - Builds broadcasts, tiles and ranges ----------------===//

#include "Broadcast.h"

#include "Reshapes.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"

using namespace mlir;
using namespace mlir::reblock;

/// The size of a result dimension whose operands have sizes `lhs` and `rhs`.
static Expr broadcastSize(ShapeRule &rule, const Expr &lhs, const Expr &rhs,
                          int64_t dim) {
  if (lhs == 1 || rhs == 1 || lhs == rhs)
    return lhs == 1 ? rhs : lhs;
  auto isNotOne = [](const Expr &size) { return outside(size - 1, 1); };
  rule.requireEqual(isNotOne(lhs) * isNotOne(rhs) * (lhs - rhs), 0,
                    {"expected sizes {} and {} of dimension {} to be equal, or "
                     "one of them to be 1",
                     {lhs, rhs, dim}});
  if (lhs.isConstant() || rhs.isConstant())
    return lhs.isConstant() ? lhs : rhs;
  return min(min(lhs, rhs), 1) * max(lhs, rhs);
}

SmallVector<Expr> reblock::broadcastSizes(Importer &importer,
                                          ArrayRef<Expr> lhs,
                                          ArrayRef<Expr> rhs) {
  int64_t rank = std::max(std::ssize(lhs), std::ssize(rhs));
  return llvm::map_to_vector(llvm::seq(rank), [&](int64_t dim) {
    auto getSize = [&](ArrayRef<Expr> sizes) {
      int64_t own = dim - rank + std::ssize(sizes);
      return own < 0 ? Expr(1) : sizes[own];
    };
    return broadcastSize(importer.rule, getSize(lhs), getSize(rhs), dim);
  });
}

/// A size that is 1 only at run time is repeated by an edge pad, which costs
/// nothing when it adds nothing.
AffineMap reblock::prepareBroadcast(Importer &importer, Value &tensor,
                                    ArrayRef<Expr> sizes) {
  SmallVector<Expr> own = importer.getSizes(tensor), kept, missing, full;
  size_t skipped = sizes.size() - own.size();
  SmallVector<AffineExpr> indices;
  for (auto [dim, size] : llvm::enumerate(own)) {
    bool repeats = size == 1 && sizes[skipped + dim] != 1;
    indices.push_back(repeats
                          ? importer.builder.getAffineConstantExpr(0)
                          : importer.builder.getAffineDimExpr(skipped + dim));
    full.push_back(repeats ? size : sizes[skipped + dim]);
    kept.push_back(min(size, full.back()));
    missing.push_back(full.back() - kept.back());
  }
  if (full != own) {
    SmallVector<Expr> zeros(own.size());
    Value slice = importer.slice(tensor, zeros, kept);
    SmallVector<OpFoldResult> high = importer.emit(missing);
    if (Value padded = importer.create<PadOp>(slice, importer.emit(zeros), high,
                                              PadMode::Edge))
      tensor = importer.cast(padded, full);
  }
  return AffineMap::get(sizes.size(), 0, indices, tensor.getContext());
}

Value reblock::buildBroadcast(Importer &importer, Value source,
                              ArrayRef<Expr> sizes) {
  if (importer.hasFailed())
    return {};
  Type type = getElementTypeOrSelf(source);
  SmallVector<Expr> own = importer.getSizes(source);
  if (ArrayRef(own) == sizes)
    return source;
  if (isa<quant::QuantizedType>(type))
    return importer.reportUnsupportedType(type);
  if (own.size() > sizes.size() || std::ssize(sizes) > kMaxRank)
    return importer.reportInvalidOp(
        {"expected a result of rank {} to {}, but got rank {}",
         {std::ssize(own), kMaxRank, std::ssize(sizes)}});
  for (auto [dim, size] : llvm::enumerate(sizes))
    importer.rule.requireNonNegative(size, "size", static_cast<int64_t>(dim));
  for (auto [dim, from, to] : llvm::enumerate(own, sizes.take_back(own.size())))
    importer.rule.requireEqual(
        outside(from - 1, 1) * (from - to), 0,
        {"expected size {} of dimension {} to be 1 or {}",
         {from, static_cast<int64_t>(dim), to}});
  importer.rule.requireAddressable(sizes, getElementBytes(type));
  if (!importer.emitChecks())
    return {};
  if (product(own) == product(sizes) && product(own).isConstant())
    return buildReshape(importer, source, llvm::to_vector(sizes));
  AffineMap map = prepareBroadcast(importer, source, sizes);
  return importer.generate(sizes, type, source, map,
                           [](ValueRange elements) { return elements[0]; });
}

Value reblock::buildRepeat(Importer &importer, Value source,
                           ArrayRef<Expr> counts, Repetition repetition) {
  if (importer.hasFailed())
    return {};
  SmallVector<Expr> sizes = importer.getSizes(source), single, repeated;
  for (auto [dim, size, count] : llvm::enumerate(sizes, counts)) {
    importer.rule.requireNonNegative(count, "repetition count",
                                     static_cast<int64_t>(dim));
    single.push_back(size);
    repeated.push_back(size);
    if (count != 1) {
      single.insert(single.end() - (repetition == Repetition::Tile), 1);
      repeated.insert(repeated.end() - (repetition == Repetition::Tile), count);
    }
    size =
        importer.rule.multiply(size, count, "size", static_cast<int64_t>(dim));
  }
  if (!importer.emitChecks())
    return {};
  Value result =
      buildBroadcast(importer, importer.reshape(source, single), repeated);
  return result ? importer.reshape(result, sizes) : Value();
}

Value reblock::buildIota(Importer &importer, ArrayRef<Expr> sizes, int64_t axis,
                         Value start, Value step) {
  Type type = importer.getResultType().getElementType();
  if (!isReal(type))
    importer.reportUnsupportedType(type);
  axis = importer.getAxis(axis, std::ssize(sizes));
  if (!importer.emitChecks())
    return {};
  OpBuilder &builder = importer.builder;
  Location loc = importer.loc;
  return importer.generate(sizes, type, {}, {}, [&](ValueRange) {
    auto widen = [&](Value scalar) {
      return importer.wrapScalar(
          convertScalarToDtype(builder, loc, scalar, getAccumulatorType(type),
                               /*isUnsignedCast=*/false));
    };
    Scalar element =
        widen(importer.wrapScalar(linalg::IndexOp::create(builder, loc, axis))
                  .convert<arith::IndexCastOp>(builder.getI64Type())
                  .getValue());
    if (start) {
      element = element * widen(step);
      element = widen(start) + element;
    }
    return convertFloat(builder, loc, element.getValue(),
                        getArithmeticType(type));
  });
}

Value reblock::buildRange(Importer &importer, Value start, Value limit,
                          Value step) {
  if (importer.hasFailed())
    return {};
  OpBuilder &builder = importer.builder;
  Type type = getElementTypeOrSelf(start);
  if (!isReal(type) || !type.isSignlessIntOrFloat())
    return importer.reportUnsupportedType(type);
  auto extract = [&](Value tensor) -> Value {
    return tensor::ExtractOp::create(builder, importer.loc, tensor,
                                     ValueRange());
  };
  Value first = extract(start), stride = extract(step);
  Expr count;
  if (isParameterType(type)) {
    auto read = [&](Value tensor) {
      return importer.readIntegerTensor(tensor)->elements.front();
    };
    Expr from = read(start), to = read(limit), by = read(step);
    importer.rule.requireEqual(outside(by, 1), 1,
                               {"expected a step other than 0"});
    if (!importer.emitChecks())
      return {};
    count = countSteps(from, to, by);
  } else {
    auto widen = [&](Value scalar) {
      return importer.wrapScalar(
          convertScalarToDtype(builder, importer.loc, scalar,
                               builder.getF64Type(), /*isUnsignedCast=*/false));
    };
    Scalar distance = widen(extract(limit));
    distance = distance - widen(first);
    count = max(
        importer.toIndex((distance / widen(stride)).apply<math::CeilOp>()), 0);
  }
  return buildIota(importer, count, /*axis=*/0, first, stride);
}
