//===- Gathers.cpp - Builds reads at computed indices ---------------------===//

#include "Gathers.h"

#include "ShapeValues.h"
#include "Slices.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/Support/ScopedPrinter.h"

using namespace mlir;
using namespace mlir::reblock;

Value reblock::buildIndexedRead(Importer &importer, Value source,
                                ArrayRef<Expr> sizes, LocateFn locate) {
  if (!importer.emitChecks())
    return {};
  Type type = getElementTypeOrSelf(source);
  if (isa<quant::QuantizedType>(type))
    return importer.reportUnsupportedType(type);
  if (std::ssize(sizes) > kMaxRank)
    return importer.reportInvalidOp(
        {"expected a rank of at most {}", {kMaxRank}});
  OpBuilder &builder = importer.builder;
  return importer.generate(sizes, type, {}, {}, [&](ValueRange) {
    SmallVector<Value> coordinates;
    for (size_t dim : llvm::seq(sizes.size()))
      coordinates.push_back(
          linalg::IndexOp::create(builder, importer.loc, dim));
    return tensor::ExtractOp::create(builder, importer.loc, source,
                                     locate(coordinates));
  });
}

bool reblock::requireIndices(Importer &importer, Value indices) {
  if (!importer.hasFailed() && !getElementTypeOrSelf(indices).isInteger())
    importer.reportInvalidOp({"expected integer indices, but got " +
                              llvm::to_string(indices.getType())});
  return !importer.hasFailed();
}

Value reblock::readIndex(Importer &importer, Value indices,
                         ValueRange coordinates) {
  OpBuilder &builder = importer.builder;
  Type type = getElementTypeOrSelf(indices);
  Value element =
      tensor::ExtractOp::create(builder, importer.loc, indices, coordinates);
  Scalar index = importer.wrapScalar(
      castSignedness(builder, importer.loc, element, getArithmeticType(type)));
  return (type.isUnsignedInteger()
              ? index.convert<arith::IndexCastUIOp>(builder.getIndexType())
              : index.convert<arith::IndexCastOp>(builder.getIndexType()))
      .getValue();
}

static Value wrapIndex(Importer &importer, Value value, const Expr &size,
                       NegativeIndex negative) {
  if (negative == NegativeIndex::Invalid)
    return value;
  Scalar index = importer.wrapScalar(value),
         wrapped = index + importer.wrapScalar(importer.emitter.emit(size));
  return (index < 0).select(wrapped, index).getValue();
}

std::optional<LinearIndices>
reblock::matchLinearIndices(Importer &importer, Value indices,
                            NegativeIndex negative) {
  DenseElementsAttr constant = importer.matchConstant(indices);
  if (!constant || constant.empty() ||
      !isParameterType(constant.getElementType()))
    return std::nullopt;
  auto values = constant.getValues<APInt>();
  ArrayRef<int64_t> shape = constant.getType().getShape();
  SmallVector<int64_t> positions = computeStrides(shape);
  LinearIndices linear{values[0].getSExtValue(), {}};
  if (!llvm::all_of(values,
                    [&](const APInt &value) {
                      return value.isSignedIntN(32) &&
                             value.isNegative() == (linear.offset < 0);
                    }) ||
      (linear.offset < 0 && negative == NegativeIndex::Invalid))
    return std::nullopt;
  for (auto [size, position] : llvm::zip_equal(shape, positions))
    linear.strides.push_back(
        size == 1 ? 1 : values[position].getSExtValue() - linear.offset);
  for (int64_t position : llvm::seq(constant.getNumElements()))
    if (values[position].getSExtValue() !=
        linear.offset +
            mlir::linearize(delinearize(position, positions), linear.strides))
      return std::nullopt;
  return linear;
}

static void requireSameBatch(Importer &importer, Value source, Value indices,
                             int64_t batchRank, int64_t maxBatchRank) {
  if (batchRank < 0 || batchRank > maxBatchRank) {
    importer.reportInvalidOp(
        {"expected from 0 to {} batch dimensions, but got {}",
         {maxBatchRank, batchRank}});
    return;
  }
  for (int64_t dim : llvm::seq(batchRank)) {
    Expr own = importer.getSizes(source)[dim],
         other = importer.getSizes(indices)[dim];
    importer.rule.requireEqual(
        own, other,
        {"expected equal sizes in batch dimension {}, but got {} and {}",
         {dim, own, other}});
  }
}

Value reblock::buildTake(Importer &importer, Value source, Value indices,
                         int64_t axis, int64_t batchRank,
                         NegativeIndex negative) {
  if (!requireIndices(importer, indices))
    return {};
  SmallVector<Expr> sourceSizes = importer.getSizes(source),
                    indexSizes = importer.getSizes(indices);
  axis = importer.getAxis(axis, std::ssize(sourceSizes));
  batchRank += batchRank < 0 ? std::ssize(indexSizes) : 0;
  requireSameBatch(importer, source, indices, batchRank,
                   std::min(axis, std::ssize(indexSizes)));
  if (!importer.emitChecks())
    return {};
  std::optional<LinearIndices> linear =
      batchRank == 0 ? matchLinearIndices(importer, indices, negative)
                     : std::nullopt;
  if (DenseElementsAttr constant = importer.matchConstant(indices);
      constant && (negative == NegativeIndex::FromEnd ||
                   llvm::none_of(constant.getValues<APInt>(),
                                 std::mem_fn(&APInt::isNegative))))
    if (Value folded = foldShapeGather(importer, source, indices))
      return folded;

  SmallVector<Expr> sizes = sourceSizes;
  sizes.insert(sizes.erase(sizes.begin() + axis),
               indexSizes.begin() + batchRank, indexSizes.end());
  Expr first =
      linear ? linear->offset + (linear->offset < 0 ? sourceSizes[axis] : 0)
             : 0;
  if (linear && indexSizes.size() <= 1 &&
      !llvm::is_contained(linear->strides, 0)) {
    SmallVector<Expr> offsets(sourceSizes.size()),
        counts = sourceSizes, strides(sourceSizes.size(), 1);
    offsets[axis] = first;
    counts[axis] = product(indexSizes);
    strides[axis] = linear->strides.empty() ? 1 : linear->strides.front();
    for (const Expr &shift : {Expr(0), (counts[axis] - 1) * strides[axis]})
      requireIndexInside(importer, linear->offset + shift, first + shift,
                         sourceSizes[axis], axis);
    return importer.emitChecks()
               ? importer.reshape(
                     importer.slice(source, offsets, counts, strides), sizes)
               : Value();
  }
  return buildIndexedRead(importer, source, sizes, [&](ArrayRef<Value> at) {
    ArrayRef<Value> inner = at.slice(axis, indexSizes.size() - batchRank);
    SmallVector<Value> coordinates(at.take_front(axis));
    if (linear) {
      Scalar index = importer.wrapScalar(importer.emitter.emit(first));
      for (auto [coordinate, stride] : llvm::zip_equal(inner, linear->strides))
        index = index +
                importer.wrapScalar(coordinate) * static_cast<double>(stride);
      coordinates.push_back(index.getValue());
    } else {
      SmallVector<Value> position(at.take_front(batchRank));
      llvm::append_range(position, inner);
      coordinates.push_back(wrapIndex(importer,
                                      readIndex(importer, indices, position),
                                      sourceSizes[axis], negative));
    }
    llvm::append_range(coordinates, at.drop_front(axis + inner.size()));
    return coordinates;
  });
}

SmallVector<Value> reblock::locateAlongAxis(Importer &importer, Value source,
                                            Value indices, int64_t dim,
                                            ArrayRef<Value> at) {
  SmallVector<Value> coordinates(at);
  coordinates[dim] =
      wrapIndex(importer, readIndex(importer, indices, at),
                importer.getSizes(source)[dim], NegativeIndex::FromEnd);
  return coordinates;
}

Value reblock::buildTakeAlongAxis(Importer &importer, Value source,
                                  Value indices, int64_t axis) {
  if (!requireIndices(importer, indices))
    return {};
  axis = importer.getAxis(axis, getRankOf(source));
  return buildIndexedRead(
      importer, source, importer.getSizes(indices), [&](ArrayRef<Value> at) {
        return locateAlongAxis(importer, source, indices, axis, at);
      });
}

SmallVector<Expr> reblock::getGatherNDSizes(Importer &importer, Value source,
                                            Value indices, int64_t batchRank) {
  if (!requireIndices(importer, indices))
    return {};
  SmallVector<Expr> sourceSizes = importer.getSizes(source),
                    sizes = importer.getSizes(indices);
  requireSameBatch(importer, source, indices, batchRank,
                   std::min(std::ssize(sourceSizes), std::ssize(sizes) - 1));
  if (importer.hasFailed())
    return {};
  std::optional<int64_t> depth = sizes.pop_back_val().getConstant();
  if (!depth)
    importer.reportUnsupportedOp("the last size of its indices is dynamic");
  else if (batchRank + *depth > std::ssize(sourceSizes))
    importer.reportInvalidOp(
        {"expected at most {} coordinates in an index, but got {}",
         {std::ssize(sourceSizes) - batchRank, *depth}});
  else
    llvm::append_range(sizes,
                       llvm::drop_begin(sourceSizes, batchRank + *depth));
  return sizes;
}

SmallVector<Value> reblock::locateGatherND(Importer &importer, Value source,
                                           Value indices, int64_t batchRank,
                                           NegativeIndex negative,
                                           ArrayRef<Value> at) {
  size_t outerRank = getRankOf(indices) - 1;
  SmallVector<Value> coordinates(at.take_front(batchRank));
  for (int64_t part :
       llvm::seq(importer.getSizes(indices).back().getConstantTerm())) {
    SmallVector<Value> position(at.take_front(outerRank));
    position.push_back(importer.emitter.emit(part));
    coordinates.push_back(
        wrapIndex(importer, readIndex(importer, indices, position),
                  importer.getSizes(source)[batchRank + part], negative));
  }
  llvm::append_range(coordinates, at.drop_front(outerRank));
  return coordinates;
}

Value reblock::buildGatherND(Importer &importer, Value source, Value indices,
                             int64_t batchRank, NegativeIndex negative) {
  SmallVector<Expr> sizes =
      getGatherNDSizes(importer, source, indices, batchRank);
  return buildIndexedRead(importer, source, sizes, [&](ArrayRef<Value> at) {
    return locateGatherND(importer, source, indices, batchRank, negative, at);
  });
}
