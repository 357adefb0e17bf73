//===- Signedness.h - Unsigned scalars, portably ----------------*- C++ -*-===//

#ifndef REBLOCK_CONVERSION_SIGNEDNESS_H
#define REBLOCK_CONVERSION_SIGNEDNESS_H

namespace mlir {
class Operation;

namespace reblock {

/// Rewrites what IREE rejects in `root`: each cast of a scalar's signedness,
/// and each fill, pad or gather of integers that have a sign.
void legalizeSignedness(Operation *root);

} // namespace reblock
} // namespace mlir

#endif // REBLOCK_CONVERSION_SIGNEDNESS_H
