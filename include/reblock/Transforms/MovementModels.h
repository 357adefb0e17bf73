//===- MovementModels.h - Upstream's interfaces for our ops -----*- C++ -*-===//

#ifndef REBLOCK_TRANSFORMS_MOVEMENTMODELS_H
#define REBLOCK_TRANSFORMS_MOVEMENTMODELS_H

#include "mlir/IR/OperationSupport.h"

namespace mlir::reblock {

/// Attaches `TilingInterface` and `BufferizableOpInterface`, both derived from
/// the index map, to an op that has `MovementOpInterface`. `registerReblock`
/// does this for the eight ops.
void attachMovementModels(RegisteredOperationName name);

template <typename... OpTys>
void attachMovementModels(MLIRContext &context) {
  (attachMovementModels(
       *RegisteredOperationName::lookup(TypeID::get<OpTys>(), &context)),
   ...);
}

} // namespace mlir::reblock

#endif // REBLOCK_TRANSFORMS_MOVEMENTMODELS_H
