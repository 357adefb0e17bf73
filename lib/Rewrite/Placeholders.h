//===- Placeholders.h - Stand-ins for compute ops ---------------*- C++ -*-===//

#ifndef REBLOCK_REWRITE_PLACEHOLDERS_H
#define REBLOCK_REWRITE_PLACEHOLDERS_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "reblock/Transforms/WindowOpInterface.h"

#include "reblock/Rewrite/PlaceholderDialect.h.inc"

#define GET_OP_CLASSES
#include "reblock/Rewrite/Placeholders.h.inc"

#endif // REBLOCK_REWRITE_PLACEHOLDERS_H
