//===- Slices.cpp - Builds slices -----------------------------------------===//

#include "Slices.h"

#include "Gathers.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::reblock;

namespace {
/// A slice, and the shape that its result then gets.
struct SliceSpec {
  void add(const Expr &offset, const Expr &count, const Expr &stride) {
    offsets.push_back(offset);
    counts.push_back(count);
    strides.push_back(stride);
  }

  SmallVector<Expr> offsets, counts, strides, resultSizes;
};
} // namespace

static bool areConstant(ArrayRef<Expr> values) {
  return ShapedType::isStaticShape(getStaticShape(values));
}

static Value createSlice(Importer &importer, Value source,
                         const SliceSpec &slice) {
  if (!importer.emitChecks())
    return {};
  if (!areConstant(slice.strides)) {
    Value read = buildIndexedRead(
        importer, source, slice.counts, [&](ArrayRef<Value> at) {
          SmallVector<Value> coordinates;
          for (auto [index, offset, stride] :
               llvm::zip_equal(at, slice.offsets, slice.strides)) {
            Scalar distance =
                importer.wrapScalar(index) *
                importer.wrapScalar(importer.emitter.emit(stride));
            coordinates.push_back(
                (distance + importer.wrapScalar(importer.emitter.emit(offset)))
                    .getValue());
          }
          return coordinates;
        });
    return read ? importer.reshape(read, slice.resultSizes) : Value();
  }
  std::optional<IntegerTensor> integers = importer.matchIntegerTensor(source);
  if (!integers || !areConstant(slice.offsets) || !areConstant(slice.counts))
    return importer.reshape(
        importer.slice(source, slice.offsets, slice.counts, slice.strides),
        slice.resultSizes);

  IntegerTensor result{getStaticShape(slice.resultSizes), {}};
  SmallVector<int64_t> counts = getStaticShape(slice.counts);
  for (int64_t i : llvm::seq(product(slice.counts).getConstantTerm())) {
    SmallVector<Expr> at;
    for (auto [dim, step] :
         llvm::enumerate(delinearize(i, computeStrides(counts))))
      at.push_back(slice.offsets[dim] + slice.strides[dim] * step);
    result.elements.push_back(
        integers->elements[linearize(at, importer.getSizes(source))
                               .getConstantTerm()]);
  }
  return importer.createIntegerTensor(result, getElementTypeOrSelf(source));
}

void reblock::requireIndexInside(Importer &importer, const Expr &index,
                                 const Expr &position, const Expr &size,
                                 int64_t dim) {
  CheckMessage message{"expected index {} to be inside size {} of dimension {}",
                       {index, size, dim}};
  importer.rule.requireLessEqual(0, position, message);
  importer.rule.requireLessEqual(position, size - 1, message);
}

Value reblock::buildSlice(Importer &importer, Value source,
                          ArrayRef<Expr> begin, ArrayRef<Expr> counts) {
  if (importer.hasFailed())
    return {};
  SmallVector<Expr> sizes = importer.getSizes(source);
  SliceSpec slice;
  for (int64_t dim : llvm::seq<int64_t>(std::ssize(sizes))) {
    CheckMessage message{"expected a slice of {} from {} to fit in size {} of "
                         "dimension {}",
                         {counts[dim], begin[dim], sizes[dim], dim}};
    Expr rest = sizes[dim] - begin[dim];
    importer.rule.requireLessEqual(0, begin[dim], message);
    importer.rule.requireLessEqual(begin[dim], sizes[dim], message);
    importer.rule.requireLessEqual(-1, counts[dim], message);
    importer.rule.requireLessEqual(counts[dim], rest, message);
    slice.add(begin[dim], counts[dim] + isNegative(counts[dim]) * (rest + 1),
              1);
  }
  slice.resultSizes = slice.counts;
  return createSlice(importer, source, slice);
}

/// Adds the Python slice `begin:end:stride` of a dimension of `size`.
static void addRange(SliceSpec &slice, const Expr &size,
                     const std::optional<Expr> &begin,
                     const std::optional<Expr> &end, const Expr &stride) {
  // Exporters write the extremes of int64 for "no bound". No size comes near
  // those.
  constexpr int64_t kUnbounded = int64_t{1} << 62;
  Expr isBackward = isNegative(stride), first = -isBackward,
       last = size - isBackward;
  auto resolve = [&](const Expr &index) {
    if (std::optional<int64_t> constant = index.getConstant();
        constant && (*constant > kUnbounded || *constant < -kUnbounded))
      return *constant < 0 ? first : last;
    return clamp(index + isNegative(index) * size, first, last);
  };
  Expr from = begin ? resolve(*begin) : isBackward * (size - 1);
  Expr to = end ? resolve(*end) : size - isBackward * (size + 1);
  slice.add(max(from, 0), countSteps(from, to, stride), stride);
  slice.resultSizes.push_back(slice.counts.back());
}

static bool requireStride(Importer &importer, const Expr &stride, int64_t dim) {
  CheckMessage message{
      "expected a 32-bit stride other than 0 in dimension {}, but got {}",
      {dim, stride}};
  importer.rule.requireLessEqual(INT32_MIN, stride, message);
  importer.rule.requireLessEqual(stride, INT32_MAX, message);
  importer.rule.requireEqual(isEqual(stride, 0), 0, message);
  return importer.emitChecks();
}

Value reblock::buildSubscript(Importer &importer, Value source,
                              ArrayRef<Subscript> subscripts) {
  using Kind = Subscript::Kind;
  if (importer.hasFailed())
    return {};
  SmallVector<Expr> sizes = importer.getSizes(source);
  auto rank = static_cast<int64_t>(sizes.size());
  int64_t numEllipses = 0, numIndexed = 0;
  for (const Subscript &subscript : subscripts) {
    numEllipses += subscript.kind == Kind::Ellipsis;
    numIndexed +=
        subscript.kind == Kind::Range || subscript.kind == Kind::Index;
  }
  if (numEllipses > 1 || numIndexed > rank)
    return importer.reportInvalidOp(
        {"expected at most one ellipsis and {} indices, but "
         "got {} and {}",
         {rank, numEllipses, numIndexed}});

  SliceSpec slice;
  auto addWhole = [&](int64_t count) {
    for (; count != 0; --count)
      addRange(slice, sizes[slice.offsets.size()], {}, {}, 1);
  };
  for (const auto &[kind, begin, end, stride] : subscripts) {
    auto dim = static_cast<int64_t>(slice.offsets.size());
    if (kind == Kind::Ellipsis) {
      addWhole(rank - numIndexed);
    } else if (kind == Kind::NewAxis) {
      slice.resultSizes.push_back(1);
    } else if (!requireStride(importer, stride, dim)) {
      return {};
    } else if (kind == Kind::Index) {
      Expr index = *begin + isNegative(*begin) * sizes[dim];
      requireIndexInside(importer, *begin, index, sizes[dim], dim);
      slice.add(index, 1, 1);
    } else {
      addRange(slice, sizes[dim], begin, end, stride);
    }
  }
  addWhole(rank - static_cast<int64_t>(slice.offsets.size()));
  return createSlice(importer, source, slice);
}

Value reblock::buildUnstack(Importer &importer, Value source, int64_t axis,
                            int64_t index, int64_t count) {
  if (importer.hasFailed())
    return {};
  SmallVector<Expr> sizes = importer.getSizes(source);
  auto rank = static_cast<int64_t>(sizes.size());
  axis = importer.getAxis(axis, rank);
  SliceSpec slice;
  for (int64_t dim : llvm::seq(rank)) {
    if (dim != axis) {
      addRange(slice, sizes[dim], {}, {}, 1);
      continue;
    }
    importer.rule.requireEqual(
        sizes[dim], count,
        {"expected size {} of dimension {} to be the number of results, {}",
         {sizes[dim], dim, count}});
    slice.add(index, 1, 1);
  }
  return createSlice(importer, source, slice);
}

Value reblock::buildSplit(Importer &importer, Value source, int64_t axis,
                          ArrayRef<Expr> lengths, size_t index) {
  if (importer.hasFailed())
    return {};
  SliceSpec slice;
  for (const Expr &size : importer.getSizes(source))
    addRange(slice, size, {}, {}, 1);
  axis = importer.getAxis(axis, getRankOf(source));
  if (importer.hasFailed())
    return {};
  Expr size = slice.counts[axis], rest = size, total;
  for (const Expr &length : lengths) {
    importer.rule.requireLessEqual(
        -1, length, {"expected a length of at least -1, but got {}", {length}});
    rest = rest - max(length, 0);
  }
  for (auto [part, given] : llvm::enumerate(lengths)) {
    Expr length = given + isNegative(given) * (max(rest, 0) + 1);
    if (part == index)
      std::tie(slice.offsets[axis], slice.counts[axis]) = {total, length};
    total = total + length;
  }
  importer.rule.requireEqual(
      total, size,
      {"expected the lengths to add up to size {} of dimension {}, but got {}",
       {size, axis, total}});
  slice.resultSizes = slice.counts;
  return createSlice(importer, source, slice);
}

Value reblock::buildReverse(Importer &importer, Value source,
                            ArrayRef<int64_t> axes) {
  if (importer.hasFailed())
    return {};
  SmallVector<int64_t> dims = importer.getAxes(axes, getRankOf(source));
  SliceSpec slice;
  for (auto [dim, size] : llvm::enumerate(importer.getSizes(source)))
    addRange(slice, size, {}, {}, llvm::is_contained(dims, dim) ? -1 : 1);
  return createSlice(importer, source, slice);
}
