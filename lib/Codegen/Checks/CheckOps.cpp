//===- CheckOps.cpp - How the back ends treat checks ----------------------===//

#include "CheckOps.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"

using namespace mlir;
using namespace mlir::reblock;

bool reblock::isCheck(Operation *op) {
  return isa<cf::AssertOp, check::PropagateOp, check::RequireOp>(op);
}

bool reblock::containsCheck(Operation *op) {
  return op
      ->walk([](Operation *nested) {
        return WalkResult(failure(isCheck(nested)));
      })
      .wasInterrupted();
}
