//===- Broadcast.h - Builds broadcasts, tiles and ranges --------*- C++ -*-===//

#ifndef REBLOCK_IMPORT_BUILDERS_BROADCAST_H
#define REBLOCK_IMPORT_BUILDERS_BROADCAST_H

#include "Importer.h"

namespace mlir::reblock {

/// The sizes to which NumPy would broadcast `lhs` and `rhs`.
SmallVector<Expr> broadcastSizes(Importer &importer, ArrayRef<Expr> lhs,
                                 ArrayRef<Expr> rhs);

/// Brings `tensor` to the trailing `sizes` but for its static 1s, and returns
/// the map that repeats those.
AffineMap prepareBroadcast(Importer &importer, Value &tensor,
                           ArrayRef<Expr> sizes);

/// Each size of `source` must be 1, or the trailing one of `sizes`.
Value buildBroadcast(Importer &importer, Value source, ArrayRef<Expr> sizes);

enum class Repetition : uint8_t {
  /// 1 2 1 2
  Tile,
  /// 1 1 2 2
  Element
};
Value buildRepeat(Importer &importer, Value source, ArrayRef<Expr> counts,
                  Repetition repetition);

/// Element i along `axis` is `start + i * step`. These are scalars of the
/// result's arithmetic type, or null for 0 and 1.
Value buildIota(Importer &importer, ArrayRef<Expr> sizes, int64_t axis,
                Value start = {}, Value step = {});
/// Python's `range`, of three tensors with one element.
Value buildRange(Importer &importer, Value start, Value limit, Value step);

} // namespace mlir::reblock

#endif // REBLOCK_IMPORT_BUILDERS_BROADCAST_H
