//===- BufferUses.h - What a program does with a buffer ---------*- C++ -*-===//

#ifndef REBLOCK_UTILS_BUFFERUSES_H
#define REBLOCK_UTILS_BUFFERUSES_H

#include "mlir/IR/Operation.h"

namespace mlir::reblock {

/// An op that writes `buffer` or a view of it, or null.
Operation *findWrite(Value buffer);

/// Whether nothing writes `buffer`, and no alias escapes that analysis.
bool isOnlyRead(Value buffer);

} // namespace mlir::reblock

#endif // REBLOCK_UTILS_BUFFERUSES_H
