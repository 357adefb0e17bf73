//===- Permutation.h - A permutation in the fewest ops ----------*- C++ -*-===//

#ifndef REBLOCK_REWRITE_PERMUTATION_H
#define REBLOCK_REWRITE_PERMUTATION_H

#include "Target.h"

namespace mlir::reblock {

/// The ops that a target has for reshaping and transposing.
struct PermutationSteps {
  function_ref<SizedValue(const SizedValue &, ArrayRef<Expr>)> reshape;
  function_ref<SizedValue(const SizedValue &, ArrayRef<int64_t>)> transpose;
  int64_t maxRank;
};

/// Reshapes `source` to `factors`, transposes it by `permutation` and reshapes
/// it to `sizes`, with as few of those steps as there can be. Above the
/// greatest rank, it takes several transposes. Returns null if a step does.
SizedValue buildPermutation(const PermutationSteps &steps,
                            const SizedValue &source, ArrayRef<Expr> factors,
                            ArrayRef<int64_t> permutation,
                            ArrayRef<Expr> sizes);

} // namespace mlir::reblock

#endif // REBLOCK_REWRITE_PERMUTATION_H
