//===- toy-opt.cpp - Runs reblock's passes on toy ops ---------------------===//

#include "ToyDialect.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "reblock/Pipelines/Pipelines.h"

using namespace mlir;

int main(int argc, char **argv) {
  DialectRegistry registry;
  registry.insert<toy::ToyDialect>();
  reblock::registerPipelineDialects(registry);
  registerAllPasses();
  reblock::registerReblockPasses();
  return asMainReturnCode(MlirOptMain(argc, argv, "toy-opt", registry));
}
