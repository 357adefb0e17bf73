//===- Resize.h - Builds nearest and linear resizing ------------*- C++ -*-===//

#ifndef REBLOCK_IMPORT_BUILDERS_RESIZE_H
#define REBLOCK_IMPORT_BUILDERS_RESIZE_H

#include "Importer.h"

namespace mlir::reblock {

/// The `f32` position in the source of an element of the result, which is also
/// given as an `f32`. It is clamped afterwards.
using PositionFn = function_ref<Scalar(Scalar)>;

/// These give dimension `dim` the size `size`.
Value buildNearestResize(Importer &importer, Value source, int64_t dim,
                         const Expr &size, PositionFn getPosition);
Value buildLinearResize(Importer &importer, Value source, int64_t dim,
                        const Expr &size, PositionFn getPosition);

/// Repeats each element along `dim`, if `size` is provably a multiple of the
/// source's. Otherwise it returns null, with no failure.
Value foldResizeToRepeat(Importer &importer, Value source, int64_t dim,
                         const Expr &size);

/// `value` as an `f32`.
Scalar toFloat(Importer &importer, const Expr &value);

} // namespace mlir::reblock

#endif // REBLOCK_IMPORT_BUILDERS_RESIZE_H
