//===- Contractions.h - Builds matrix products ------------------*- C++ -*-===//

#ifndef REBLOCK_IMPORT_BUILDERS_CONTRACTIONS_H
#define REBLOCK_IMPORT_BUILDERS_CONTRACTIONS_H

#include "Importer.h"

namespace mlir::reblock {

/// A tensor with a label for each dimension.
struct LabelledTensor {
  Value tensor;
  SmallVector<int64_t> labels;
};

/// The sum of products over the labels that `resultLabels` lacks. A label that
/// only one operand has must be in the result.
Value buildContraction(Importer &importer, LabelledTensor lhs,
                       LabelledTensor rhs, ArrayRef<int64_t> resultLabels);

/// NumPy's `matmul`. A flag exchanges the last two dimensions of its operand.
Value buildMatmul(Importer &importer, Value lhs, Value rhs,
                  bool transposesLhs = false, bool transposesRhs = false);

/// NumPy's `einsum`, for two operands without a repeated label.
Value buildEinsum(Importer &importer, StringRef equation, Value lhs, Value rhs);

} // namespace mlir::reblock

#endif // REBLOCK_IMPORT_BUILDERS_CONTRACTIONS_H
