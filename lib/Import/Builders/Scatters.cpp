//===- Scatters.cpp - Builds writes at computed indices -------------------===//

#include "Scatters.h"

#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::reblock;

/// PyTorch exports an assignment to a slice as a scatter of consecutive rows.
/// Returns the first of those.
static std::optional<int64_t> matchConsecutiveRows(Importer &importer,
                                                   Value dest, Value indices) {
  SmallVector<Expr> sizes = importer.getSizes(indices);
  std::optional<LinearIndices> linear =
      matchLinearIndices(importer, indices, NegativeIndex::Invalid);
  if (!linear || sizes.size() != 2 || sizes[1] != 1 ||
      linear->strides[0] != 1 ||
      !provablyLessEqual(sizes[0] + linear->offset, importer.getSizes(dest)[0]))
    return std::nullopt;
  return linear->offset;
}

/// Returns false, once the import has failed, unless `updates` has `sizes` and
/// the elements of `dest`.
static bool requireUpdates(Importer &importer, Value dest, Value updates,
                           ArrayRef<Expr> sizes) {
  if (importer.hasFailed())
    return false;
  Type type = getElementTypeOrSelf(dest);
  if (isa<quant::QuantizedType>(type))
    importer.reportUnsupportedType(type);
  else if (getElementTypeOrSelf(updates) != type)
    importer.reportUnsupportedOp("its operands have different element types");
  else if (getRankOf(updates) != std::ssize(sizes))
    importer.reportInvalidOp({"expected updates of rank {}, but got {}",
                              {std::ssize(sizes), getRankOf(updates)}});
  else
    for (auto [dim, expected, size] :
         llvm::enumerate(sizes, importer.getSizes(updates)))
      importer.rule.requireEqual(
          size, expected,
          {"expected updates of size {} in dimension {}, but got {}",
           {expected, static_cast<int64_t>(dim), size}});
  return importer.emitChecks();
}

/// Writes each of `updates` to the coordinates that `locate` computes from its
/// own.
static Value buildIndexedWrite(Importer &importer, Value dest, Value updates,
                               LocateFn locate) {
  ExprEmitter &emitter = importer.emitter;
  SmallVector<Value> extents = emitter.emit(importer.getSizes(updates)),
                     zeros(extents.size(), emitter.emit(0)),
                     ones(extents.size(), emitter.emit(1));
  auto insertElement = [&](OpBuilder &builder, Location loc, ValueRange ivs,
                           ValueRange whole) {
    Value element = tensor::ExtractOp::create(builder, loc, updates, ivs);
    return scf::ValueVector{
        tensor::InsertOp::create(builder, loc, element, whole.front(),
                                 locate(llvm::to_vector_of<Value>(ivs)))};
  };
  Value result = scf::buildLoopNest(importer.builder, importer.loc, zeros,
                                    extents, ones, dest, insertElement)
                     .results.front();
  importer.scope.define(result, importer.getSizes(dest));
  return result;
}

Value reblock::buildScatterND(Importer &importer, Value dest, Value indices,
                              Value updates, NegativeIndex negative) {
  if (!requireUpdates(
          importer, dest, updates,
          getGatherNDSizes(importer, dest, indices, /*batchRank=*/0)))
    return {};
  if (std::optional<int64_t> firstRow =
          matchConsecutiveRows(importer, dest, indices)) {
    SmallVector<Expr> offsets(getRankOf(dest));
    offsets.front() = *firstRow;
    return importer.insert(updates, dest, offsets);
  }
  return buildIndexedWrite(importer, dest, updates, [&](ArrayRef<Value> at) {
    return locateGatherND(importer, dest, indices, /*batchRank=*/0, negative,
                          at);
  });
}

Value reblock::buildPutAlongAxis(Importer &importer, Value dest, Value indices,
                                 Value updates, int64_t axis) {
  if (!requireIndices(importer, indices))
    return {};
  axis = importer.getAxis(axis, getRankOf(dest));
  if (!requireUpdates(importer, dest, updates, importer.getSizes(indices)))
    return {};
  return buildIndexedWrite(importer, dest, updates, [&](ArrayRef<Value> at) {
    return locateAlongAxis(importer, dest, indices, axis, at);
  });
}
