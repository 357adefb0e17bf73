//===- reblock-lsp-server.cpp - A language server for editors -------------===//

#include "mlir/IR/DialectRegistry.h"
#include "mlir/InitAllDialects.h"
#include "mlir/Tools/mlir-lsp-server/MlirLspServerMain.h"
#include "reblock/TransformOps/TransformOps.h"
#include "reblock/Transforms/Registration.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry registry;
  mlir::registerAllDialects(registry);
  mlir::reblock::registerReblock(registry);
  mlir::reblock::registerReblockTransformOps(registry);
  return failed(mlir::MlirLspServerMain(argc, argv, registry));
}
