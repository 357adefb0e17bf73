//===- Registration.cpp - The one call that embeds reblock ----------------===//

#include "reblock/Transforms/Registration.h"

#include "reblock/Dialect/Checks.h"
#include "reblock/Dialect/Reblock.h"
#include "reblock/Transforms/MovementModels.h"
#include "reblock/Transforms/WindowOpInterface.h"

using namespace mlir;

void reblock::registerReblock(DialectRegistry &registry) {
  registry.insert<check::CheckDialect, ReblockDialect>();
  registry.addExtension(+[](MLIRContext *context, ReblockDialect *) {
    attachMovementModels<
#define GET_OP_LIST
#include "reblock/Dialect/ReblockOps.cpp.inc"
        >(*context);
  });
  registerLinalgWindowModels(registry);
}
