//===- SplitReduction.h - A long sum on the whole device --------*- C++ -*-===//

#ifndef REBLOCK_CODEGEN_GPU_SPLITREDUCTION_H
#define REBLOCK_CODEGEN_GPU_SPLITREDUCTION_H

#include "../Tile/Tile.h"

namespace mlir::reblock {

/// Each stage but the last writes partial sums to a temporary, which the next
/// one adds. The order of the additions depends only on the sizes.
struct SplitReduction {
  /// Where the sum is long, and has few results.
  Predicate predicate;
  std::vector<Assignment> stages;
  /// Of the temporary.
  Type laneType;
  Expr laneCount;
};

/// Fails unless `assignment` has one sum, which may be worth splitting.
std::optional<SplitReduction> splitReduction(const Assignment &assignment,
                                             InductionVarFactory &factory);

} // namespace mlir::reblock

#endif // REBLOCK_CODEGEN_GPU_SPLITREDUCTION_H
