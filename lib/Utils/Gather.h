//===- Gather.h - An index map as a linalg op -------------------*- C++ -*-===//

#ifndef REBLOCK_UTILS_GATHER_H
#define REBLOCK_UTILS_GATHER_H

#include "Utils/TensorBuilder.h"

namespace mlir::reblock {

/// Applies `map` to `source` with one `linalg.generic`, which computes each
/// element from its coordinates. A null `fill` is zero.
Value buildGather(TensorBuilder &tensors, const IndexMap &map, Value source,
                  Value fill = {});

/// The same for one `tile` of the destination. `part` is the slice of the
/// source at `partOffsets`.
Value buildGatherTile(TensorBuilder &tensors, const IndexMap &map,
                      const TensorSlice &tile, Value part,
                      ArrayRef<Expr> partOffsets, Value fill);

} // namespace mlir::reblock

#endif // REBLOCK_UTILS_GATHER_H
