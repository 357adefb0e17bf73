//===- ToyDialect.h - The dialect of a small compiler -----------*- C++ -*-===//

#ifndef TOY_TOYDIALECT_H
#define TOY_TOYDIALECT_H

#include "reblock/Dialect/Reblock.h"
#include "reblock/Transforms/WindowOpInterface.h"

#include "ToyDialect.h.inc"

#define GET_OP_CLASSES
#include "ToyOps.h.inc"

namespace mlir::toy {

void populateToyToReblockPatterns(RewritePatternSet &patterns);

} // namespace mlir::toy

#endif // TOY_TOYDIALECT_H
