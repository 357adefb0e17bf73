//===- Slices.h - Builds slices ---------------------------------*- C++ -*-===//

#ifndef REBLOCK_BUILDERS_SLICES_H
#define REBLOCK_BUILDERS_SLICES_H

#include "Importer.h"

namespace mlir::reblock {

/// One entry of a Python subscript.
struct Subscript {
  enum class Kind : uint8_t { Range, Index, Ellipsis, NewAxis };

  Kind kind;
  /// A negative position counts from the end. An index is `begin`.
  std::optional<Expr> begin = {}, end = {};
  Expr stride = 1;
};

/// A count of -1 takes the rest of its dimension.
Value buildSlice(Importer &importer, Value source, ArrayRef<Expr> begin,
                 ArrayRef<Expr> counts);
/// `source[subscripts]`, as in NumPy.
Value buildSubscript(Importer &importer, Value source,
                     ArrayRef<Subscript> subscripts);
/// Element `index` along `axis`, which must have size `count`.
Value buildUnstack(Importer &importer, Value source, int64_t axis,
                   int64_t index, int64_t count);
/// Part `index` of those with `lengths` along `axis`. One length may be -1,
/// which stands for the rest.
Value buildSplit(Importer &importer, Value source, int64_t axis,
                 ArrayRef<Expr> lengths, size_t index);
Value buildReverse(Importer &importer, Value source, ArrayRef<int64_t> axes);

/// `position` must be in [0, `size`). The message shows it as `index`.
void requireIndexInside(Importer &importer, const Expr &index,
                        const Expr &position, const Expr &size, int64_t dim);

} // namespace mlir::reblock

#endif // REBLOCK_BUILDERS_SLICES_H
