//===- Gathers.h - Builds reads at computed indices -------------*- C++ -*-===//

#ifndef REBLOCK_IMPORT_BUILDERS_GATHERS_H
#define REBLOCK_IMPORT_BUILDERS_GATHERS_H

#include "Importer.h"

namespace mlir::reblock {

/// Whether a negative index counts from the end. Otherwise it is an error.
enum class NegativeIndex : uint8_t { Invalid, FromEnd };

using LocateFn = function_ref<SmallVector<Value>(ArrayRef<Value>)>;

/// Builds a tensor of `sizes`, each of whose elements is that of `source` at
/// the coordinates that `locate` computes from its own.
Value buildIndexedRead(Importer &importer, Value source, ArrayRef<Expr> sizes,
                       LocateFn locate);

/// The element of the integer tensor `indices` at `coordinates`, as an `index`.
Value readIndex(Importer &importer, Value indices, ValueRange coordinates);
/// Returns false, once the import has failed, unless `indices` has integers.
bool requireIndices(Importer &importer, Value indices);

/// Constant indices that are a linear function of their position, as those of a
/// slice or of windows are.
struct LinearIndices {
  int64_t offset;
  SmallVector<int64_t> strides;
};
std::optional<LinearIndices>
matchLinearIndices(Importer &importer, Value indices, NegativeIndex negative);

/// NumPy's `take`. The first `batchRank` dimensions of both operands are
/// shared.
Value buildTake(Importer &importer, Value source, Value indices, int64_t axis,
                int64_t batchRank, NegativeIndex negative);
/// NumPy's `take_along_axis`, without broadcasting.
Value buildTakeAlongAxis(Importer &importer, Value source, Value indices,
                         int64_t axis);
/// The coordinates in `source` of its element at `at`.
SmallVector<Value> locateAlongAxis(Importer &importer, Value source,
                                   Value indices, int64_t dim,
                                   ArrayRef<Value> at);

/// The last dimension of `indices` holds the coordinates that follow the batch.
Value buildGatherND(Importer &importer, Value source, Value indices,
                    int64_t batchRank, NegativeIndex negative);
/// The sizes of its result, unless the import fails.
SmallVector<Expr> getGatherNDSizes(Importer &importer, Value source,
                                   Value indices, int64_t batchRank);
/// The coordinates in `source` of its element at `at`.
SmallVector<Value> locateGatherND(Importer &importer, Value source,
                                  Value indices, int64_t batchRank,
                                  NegativeIndex negative, ArrayRef<Value> at);

} // namespace mlir::reblock

#endif // REBLOCK_IMPORT_BUILDERS_GATHERS_H
