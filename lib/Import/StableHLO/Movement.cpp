//===- Movement.cpp - Reads the ops that move data ------------------------===//

#include "../Builders/Blocks.h"
#include "../Builders/Concat.h"
#include "../Builders/Gathers.h"
#include "../Builders/Slices.h"
#include "Readers.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::reblock;

/// Operand `index` has the sizes in an op's dynamic form.
static SmallVector<Expr> getTargetSizes(OpReader &reader, unsigned index) {
  return reader.hasOperand(index)
             ? reader.getIntegers(index, "the result's shape")
             : stablehlo::getResultSizes(reader);
}

Value stablehlo::importBroadcast(OpReader &reader) {
  Value source = reader.getTensor(0);
  SmallVector<Expr> sizes = getTargetSizes(reader, 1);
  if (reader.hasFailed())
    return {};
  SmallVector<int64_t> dims = reader.getAxes(
      reader.getSizedList("broadcast_dimensions", getRankOf(source)),
      std::ssize(sizes));
  if (reader.hasFailed())
    return {};
  SmallVector<Expr> aligned(sizes.size(), 1);
  for (auto [dim, size] : llvm::zip_equal(dims, reader.getSizes(source)))
    aligned[dim] = size;
  auto order = llvm::to_vector(llvm::seq(getRankOf(source)));
  llvm::sort(order,
             [&](int64_t lhs, int64_t rhs) { return dims[lhs] < dims[rhs]; });
  return buildBroadcast(
      reader, buildReshape(reader, reader.transpose(source, order), aligned),
      sizes);
}

Value stablehlo::importConcat(OpReader &reader) {
  SmallVector<Value> operands = reader.getTensors();
  return buildJoin(reader, operands, reader.getInteger("dimension"),
                   /*isNewAxis=*/false);
}

Value stablehlo::importDimensionSize(OpReader &reader) {
  Value source = reader.getTensor(0);
  int64_t dim =
      source ? reader.getAxis(reader.getInteger("dimension"), getRankOf(source))
             : 0;
  return reader.hasFailed()
             ? Value()
             : reader.createIntegerTensor({{}, {reader.getSizes(source)[dim]}});
}

/// The offsets in the operands from `firstIndex`, moved so that a part of
/// `sizes` is inside `whole`.
static SmallVector<Expr> getClampedOffsets(OpReader &reader,
                                           unsigned firstIndex, Value whole,
                                           ArrayRef<Expr> sizes) {
  SmallVector<Expr> offsets;
  for (auto [dim, size, limit] :
       llvm::enumerate(sizes, reader.getSizes(whole))) {
    Value start = buildCast(reader, reader.getTensor(firstIndex + dim, 0),
                            reader.builder.getI64Type());
    reader.rule.requireLessEqual(
        size, limit,
        {"expected a part of size {} to fit in size {} of dimension {}",
         {size, limit, static_cast<int64_t>(dim)}});
    if (reader.hasFailed())
      return {};
    offsets.push_back(clamp(reader.readIntegerTensor(start)->elements.front(),
                            0, limit - size));
  }
  return offsets;
}

Value stablehlo::importDynamicSlice(OpReader &reader) {
  Value source = reader.getTensor(0);
  if (!source)
    return {};
  SmallVector<Expr> sizes = llvm::to_vector_of<Expr>(
      reader.getSizedList("slice_sizes", getRankOf(source)));
  return buildSlice(reader, source, getClampedOffsets(reader, 1, source, sizes),
                    sizes);
}

Value stablehlo::importUpdateSlice(OpReader &reader) {
  Value whole = reader.getTensor(0);
  Value part = reader.getTensor(1, reader.getRank(0));
  if (!requireSameElements(reader, {whole, part}))
    return {};
  SmallVector<Expr> offsets =
      getClampedOffsets(reader, 2, whole, reader.getSizes(part));
  return reader.emitChecks() ? reader.insert(part, whole, offsets) : Value();
}

Value stablehlo::importGather(OpReader &reader) {
  Value source = reader.getTensor(0), indices = reader.getTensor(1);
  if (!requireIndices(reader, indices))
    return {};
  int64_t rank = getRankOf(source), indexRank = getRankOf(indices);
  auto getDims = [&](StringRef field, int64_t limit) {
    return reader.getAxes(getField(reader, "dimension_numbers", field), limit);
  };
  SmallVector<int64_t> indexedDims = getDims("start_index_map", rank),
                       batchDims = getDims("operand_batching_dims", rank),
                       indexBatchDims =
                           getDims("start_indices_batching_dims", indexRank),
                       collapsedDims = getDims("collapsed_slice_dims", rank),
                       vectorDims = getDims("index_vector_dim", indexRank + 1),
                       sliceSizes = reader.getSizedList("slice_sizes", rank),
                       keptDims;
  llvm::copy_if(llvm::seq(rank), std::back_inserter(keptDims),
                [&](int64_t dim) {
                  return !llvm::is_contained(
                      llvm::concat<int64_t>(collapsedDims, batchDims), dim);
                });
  int64_t vectorDim = vectorDims.empty() ? 0 : vectorDims.front();
  SmallVector<Expr> sizes = reader.getSizes(indices),
                    sourceSizes = reader.getSizes(source);
  if (vectorDim < indexRank)
    sizes.erase(sizes.begin() + vectorDim);
  SmallVector<int64_t> offsetDims =
      getDims("offset_dims", std::ssize(sizes) + std::ssize(keptDims));
  if (offsetDims.size() != keptDims.size() || !llvm::is_sorted(offsetDims) ||
      batchDims.size() != indexBatchDims.size() ||
      llvm::is_contained(indexBatchDims, vectorDim))
    reader.reportInvalidOp(
        {"expected 'dimension_numbers' that fit the ranks {} and {}",
         {rank, indexRank}});
  if (reader.hasFailed())
    return {};
  for (auto [offsetDim, dim] : llvm::zip_equal(offsetDims, keptDims))
    sizes.insert(sizes.begin() + offsetDim, sliceSizes[dim]);

  return buildIndexedRead(reader, source, sizes, [&](ArrayRef<Value> at) {
    SmallVector<Value> position, coordinates(rank, reader.emitter.emit(0));
    for (auto [dim, coordinate] : llvm::enumerate(at))
      if (!llvm::is_contained(offsetDims, dim))
        position.push_back(coordinate);
    if (vectorDim < indexRank)
      position.insert(position.begin() + vectorDim, Value());
    for (auto [offsetDim, dim] : llvm::zip_equal(offsetDims, keptDims))
      coordinates[dim] = at[offsetDim];
    for (auto [dim, indexDim] : llvm::zip_equal(batchDims, indexBatchDims))
      coordinates[dim] = position[indexDim];
    for (auto [part, dim] : llvm::enumerate(indexedDims)) {
      if (vectorDim < indexRank)
        position[vectorDim] = reader.emitter.emit(static_cast<int64_t>(part));
      Scalar last = reader.wrapScalar(
          reader.emitter.emit(sourceSizes[dim] - sliceSizes[dim]));
      Scalar start = scalar::clamp(
          reader.wrapScalar(readIndex(reader, indices, position)), 0, last);
      coordinates[dim] =
          (start + reader.wrapScalar(coordinates[dim])).getValue();
    }
    return coordinates;
  });
}

Value stablehlo::importIota(OpReader &reader) {
  SmallVector<Expr> sizes = getTargetSizes(reader, 0);
  return buildIota(reader, sizes, reader.getInteger("iota_dimension"));
}

Value stablehlo::padWithGaps(OpReader &reader, Value source,
                             ArrayRef<int64_t> low, ArrayRef<int64_t> high,
                             ArrayRef<int64_t> gaps, Value fill) {
  if (reader.hasFailed())
    return {};
  // Each element gets the gap after it, which the high padding takes back from
  // the last.
  SmallVector<Expr> split, added, spaced, after;
  for (auto [size, gap, amount] :
       llvm::zip_equal(reader.getSizes(source), gaps, high)) {
    split.push_back(size);
    added.push_back(0);
    if (gap != 0) {
      split.push_back(1);
      added.push_back(gap);
    }
    spaced.push_back(size * (Expr(gap) + 1));
    after.push_back(amount - min(size, 1) * gap);
  }
  if (split.size() != gaps.size()) {
    source = reader.reshape(source, split);
    SmallVector<OpFoldResult> zeros =
        reader.emit(SmallVector<Expr>(split.size()));
    source =
        buildReshape(reader,
                     reader.create<PadOp>(source, zeros, reader.emit(added),
                                          PadMode::Constant, fill),
                     spaced);
  }
  return buildSignedPad(reader, source, llvm::to_vector_of<Expr>(low), after,
                        PadMode::Constant, fill);
}

Value stablehlo::importPad(OpReader &reader) {
  Value source = reader.getTensor(0, reader.getSharedRank());
  if (!source)
    return {};
  int64_t rank = getRankOf(source);
  SmallVector<int64_t> low = reader.getSizedList("edge_padding_low", rank),
                       high = reader.getSizedList("edge_padding_high", rank),
                       gaps = reader.getSizedList("interior_padding", rank);
  return padWithGaps(reader, source, low, high, gaps,
                     reader.getScalar(1, getElementTypeOrSelf(source)));
}

Value stablehlo::importReshape(OpReader &reader) {
  Value source = reader.getTensor(0);
  return buildReshape(reader, source, getTargetSizes(reader, 1));
}

Value stablehlo::importReverse(OpReader &reader) {
  Value source = reader.getTensor(0, reader.getSharedRank());
  return buildReverse(reader, source, reader.getIntegerList("dimensions"));
}

Value stablehlo::importSlice(OpReader &reader) {
  Value source = reader.getTensor(0, reader.getSharedRank());
  if (!source)
    return {};
  int64_t rank = getRankOf(source);
  SmallVector<Subscript, 0> subscripts;
  SmallVector<int64_t> starts = reader.getSizedList("start_indices", rank),
                       limits = reader.getSizedList("limit_indices", rank);
  for (auto [dim, start, limit, stride, size] :
       llvm::enumerate(starts, limits, reader.getSizedList("strides", rank),
                       reader.getSizes(source))) {
    CheckMessage message{
        "expected a range from {} to {} inside size {} of dimension {}",
        {start, limit, size, static_cast<int64_t>(dim)}};
    reader.rule.require(0 <= start && start <= limit, message);
    reader.rule.requireLessEqual(limit, size, message);
    reader.rule.requirePositive(stride, "stride", static_cast<int64_t>(dim));
    subscripts.emplace_back(Subscript::Kind::Range, start, limit, stride);
  }
  return buildSubscript(reader, source, subscripts);
}

Value stablehlo::importTranspose(OpReader &reader) {
  SmallVector<int64_t> permutation = reader.getIntegerList("permutation");
  return buildTranspose(reader, reader.getTensor(0, std::ssize(permutation)),
                        permutation);
}
