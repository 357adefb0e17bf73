//===- Reductions.h - Builds reductions, softmax and norms ------*- C++ -*-===//

#ifndef REBLOCK_IMPORT_BUILDERS_REDUCTIONS_H
#define REBLOCK_IMPORT_BUILDERS_REDUCTIONS_H

#include "ShapeValues.h"

namespace mlir::reblock {

// An axis may be negative, and then counts from the end. Narrow floats are
// computed on as `f32`.

enum class Reduction : uint8_t { Sum, Product, Min, Max, Mean };

/// How `kind` combines two elements.
Arithmetic getReductionStep(Reduction kind);
/// Whether combining with `constant` changes no element.
bool isReductionIdentity(Reduction kind, DenseElementsAttr constant);

/// A minimum or a maximum propagates NaNs, and may be of bools.
Value buildReduction(Importer &importer, Reduction kind, Value source,
                     ArrayRef<int64_t> axes, bool keepsDims);

enum class Softmax : uint8_t { Plain, Logarithmic };

/// The softmax of `scale * source`, over all of `axes` at once.
Value buildSoftmax(Importer &importer, Softmax kind, Value source,
                   ArrayRef<int64_t> axes, double scale = 1);

/// Normalizes over `axes`, and then broadcasts `scale` and `bias`, which may be
/// null.
Value buildLayerNorm(Importer &importer, Value source, ArrayRef<int64_t> axes,
                     Value scale, Value bias, double epsilon);

/// `parameters` are the scale, the bias, the mean and the variance, along
/// `axis`.
Value buildBatchNorm(Importer &importer, Value source, ValueRange parameters,
                     int64_t axis, double epsilon);

} // namespace mlir::reblock

#endif // REBLOCK_IMPORT_BUILDERS_REDUCTIONS_H
