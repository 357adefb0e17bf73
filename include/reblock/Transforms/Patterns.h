//===- Patterns.h - The rewrites of --reblock-optimize ----------*- C++ -*-===//
//
// With `checks`, the undecided constraints of each op that a pattern leaves
// dead stay as `cf.assert`. The patterns create `arith`, `cf`, `complex`,
// `linalg`, `reblock` and `tensor` ops.
//
//===----------------------------------------------------------------------===//

#ifndef REBLOCK_TRANSFORMS_PATTERNS_H
#define REBLOCK_TRANSFORMS_PATTERNS_H

#include <cstdint>

namespace mlir {
class RewritePatternSet;

namespace reblock {

/// Replaces a chain of movement ops, or a concat of slices of one tensor, by
/// the named op that it equals, or by nothing.
void populateSimplifyChainPatterns(RewritePatternSet &patterns,
                                   bool checks = true);

/// Folds `batch_to_space(f(space_to_batch(x)))` into a dilated `f`. Apply these
/// before the chain patterns, which could merge the batch ops into others.
void populateFoldDilationPatterns(RewritePatternSet &patterns,
                                  bool checks = true);

/// Folds movement ops on constants, for results of up to `maxElementCount`.
void populateFoldConstantPatterns(RewritePatternSet &patterns,
                                  int64_t maxElementCount = 65536);

} // namespace reblock
} // namespace mlir

#endif // REBLOCK_TRANSFORMS_PATTERNS_H
