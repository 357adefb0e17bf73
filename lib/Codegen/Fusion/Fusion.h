//===- Fusion.h - Groups tensor ops into kernels ----------------*- C++ -*-===//

#ifndef REBLOCK_CODEGEN_FUSION_FUSION_H
#define REBLOCK_CODEGEN_FUSION_FUSION_H

#include "BufferLayout.h"
#include "ScalarExpr.h"
#include "reblock/Dialect/SymbolScope.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::reblock {

/// One pass over memory, which computes `result`.
struct Kernel {
  /// The kernel runs instead of this op: the producer of `result`, or a
  /// `bufferization.materialize_in_destination` of it.
  Operation *root;
  Value result;
  Assignment assignment;
  InductionVarFactory factory;
  /// If `assignment` assumes that some tensors are not empty, or have certain
  /// strides: the check for that, and the kernel that runs where it fails.
  SmallVector<RangeCheck, 0> predicate = {};
  std::unique_ptr<Kernel> fallback = {};
  /// The root, and the ops that are fused into it.
  SetVector<Operation *> ops = {};

  /// Visits the nodes of this kernel's scalar expression, and of its
  /// fallback's.
  void walk(function_ref<void(ScalarExpr &)> visit);
};

/// Finds the kernels for the ops of `block`, in program order. An op that is in
/// no kernel is left to upstream's lowering, or is a view of a buffer. With
/// `hostArguments` the program is a host compiler's, and each kernel has an op
/// that `needsLowering`.
std::vector<Kernel> findKernels(Block &block, SymbolScope &scope,
                                ArgumentLayouts *hostArguments);

} // namespace mlir::reblock

#endif // REBLOCK_CODEGEN_FUSION_FUSION_H
