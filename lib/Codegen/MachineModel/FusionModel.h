//===- FusionModel.h - When fusion may recompute ----------------*- C++ -*-===//

#ifndef REBLOCK_CODEGEN_MACHINEMODEL_FUSIONMODEL_H
#define REBLOCK_CODEGEN_MACHINEMODEL_FUSIONMODEL_H

namespace mlir::reblock {

/// Costs are in additions. A pass over a temporary costs about as much as the
/// arithmetic that is allowed here.
struct FusionModel {
  /// Of a division or a `math` op.
  static constexpr unsigned kFunctionCost = 8;
  /// Of an element that is shared, broadcast or in several patches. For
  /// normalized images.
  static constexpr unsigned kMaxRecomputedCost = 4;
  /// Of one that each tap of a window computes again. For a ReLU before a
  /// depthwise layer.
  static constexpr unsigned kMaxCostInWindow = 1;
};

} // namespace mlir::reblock

#endif // REBLOCK_CODEGEN_MACHINEMODEL_FUSIONMODEL_H
