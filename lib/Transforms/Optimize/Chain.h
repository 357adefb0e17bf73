//===- Chain.h - Movement ops, composed -------------------------*- C++ -*-===//

#ifndef REBLOCK_TRANSFORMS_OPTIMIZE_CHAIN_H
#define REBLOCK_TRANSFORMS_OPTIMIZE_CHAIN_H

#include "Utils/TensorBuilder.h"
#include "reblock/Dialect/Reblock.h"

namespace mlir::reblock {

/// How the result of the last of `ops` reads `source`.
struct Chain {
  /// The chain of no ops at `result`.
  static Chain start(Value result, SymbolScope &scope,
                     InductionVarFactory &factory);
  /// The same for a tensor that has this chain's sizes, with its induction
  /// variables.
  Chain restart(Value result) const {
    return {result, sizes, sizes, ivs, getValues(ivs)};
  }

  /// Adds the op that makes `source`. Fails if it sums or has another fill.
  LogicalResult prepend(MovementOpInterface op, SymbolScope &scope,
                        InductionVarFactory &factory);

  Value source;
  SmallVector<Expr> sourceSizes, sizes;
  /// One for each dimension of the result.
  SmallVector<InductionVar> ivs;
  SmallVector<Expr> coordinates;
  SmallVector<RangeCheck> rangeChecks = {};
  /// Null for zero.
  Value fill = {};
  /// Last first.
  SmallVector<MovementOpInterface> ops = {};
};

/// Whether two chains over the same induction variables read the same positions
/// of their sources, in row-major order.
bool readAlike(Chain lhs, Chain rhs, InductionVarFactory &factory);

enum class CandidateVerdict : uint8_t { Try, Skip, Stop };

/// Builds the first candidate op that is proved to equal `chain`, or returns
/// null. Those that were tried and rejected are left in `discarded`.
MovementOpInterface
buildNamedOp(const Chain &chain, TensorBuilder &tensors,
             InductionVarFactory &factory, Region &discarded,
             function_ref<CandidateVerdict(MovementOpInterface)> screen);

/// Builds one op on the chain's source.
using CandidateBuilder = std::function<Operation *(TensorBuilder &)>;

/// Named ops that may equal `chain`, simplest first. Their parameters are read
/// off its sizes and index map, and nothing about them is certain.
SmallVector<CandidateBuilder> findCandidateOps(const Chain &chain,
                                               SymbolScope &scope);

} // namespace mlir::reblock

#endif // REBLOCK_TRANSFORMS_OPTIMIZE_CHAIN_H
