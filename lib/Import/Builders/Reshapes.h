//===- Reshapes.h - Builds transposes and reshapes --------------*- C++ -*-===//

#ifndef REBLOCK_BUILDERS_RESHAPES_H
#define REBLOCK_BUILDERS_RESHAPES_H

#include "Importer.h"

namespace mlir::reblock {

// An axis may be negative, and then counts from the end.

Value buildTranspose(Importer &importer, Value source,
                     SmallVector<int64_t> permutation);
/// Whether the framework defines a -1 beside a size of 0.
enum class EmptyInference : uint8_t { Defined, Undefined };
/// One of `sizes` may be -1, which stands for the rest.
Value buildReshape(Importer &importer, Value source, SmallVector<Expr> sizes,
                   EmptyInference emptyInference = EmptyInference::Defined);

/// `axes` are those of the result.
Value buildUnsqueeze(Importer &importer, Value source, ArrayRef<int64_t> axes);
/// Without `axes`, drops each dimension of size 1.
Value buildSqueeze(Importer &importer, Value source, SmallVector<int64_t> axes);

} // namespace mlir::reblock

#endif // REBLOCK_BUILDERS_RESHAPES_H
