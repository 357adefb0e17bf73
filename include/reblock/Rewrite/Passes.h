//===- Passes.h - The rewrite pass ------------------------------*- C++ -*-===//

#ifndef REBLOCK_REWRITE_PASSES_H
#define REBLOCK_REWRITE_PASSES_H

#include "mlir/Pass/Pass.h"

namespace mlir::reblock {

/// By this attribute, the reader of a model file finds an op's entry again. It
/// is no part of what the op does.
constexpr StringLiteral kFileIndexAttr = "reblock.file_index";
/// Marks an op that has the index of the op that it is a changed copy of.
constexpr StringLiteral kIsCopyAttr = "reblock.is_copy";

#define GEN_PASS_DECL
#define GEN_PASS_REGISTRATION
#include "reblock/Rewrite/Passes.h.inc"

} // namespace mlir::reblock

#endif // REBLOCK_REWRITE_PASSES_H
