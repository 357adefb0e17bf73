//===- ReblockToLinalg.h - The portable lowering ----------------*- C++ -*-===//

#ifndef REBLOCK_CONVERSION_REBLOCKTOLINALG_H
#define REBLOCK_CONVERSION_REBLOCKTOLINALG_H

namespace mlir {
class Operation;
class RewritePatternSet;

namespace reblock {

/// Lowers the ops whose elements are not quantized, with run-time checks as
/// `cf.assert` if `checks` is set. The patterns create `arith`, `cf`,
/// `complex`, `linalg`, `scf` and `tensor` ops.
void populateReblockToLinalgPatterns(RewritePatternSet &patterns,
                                     bool checks = true);

/// Does the work of `--reblock-lower-quantized` on the ops within `root`.
/// With `onlyMovementOps`, upstream's ops and signatures keep their types.
void lowerQuantized(Operation *root, bool onlyMovementOps = false);

} // namespace reblock
} // namespace mlir

#endif // REBLOCK_CONVERSION_REBLOCKTOLINALG_H
