//===- Plugin.cpp - reblock inside a stock mlir-opt -----------------------===//

#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "reblock/Pipelines/Pipelines.h"
#include "reblock/TransformOps/TransformOps.h"
#include "reblock/Transforms/Registration.h"

using namespace mlir;

extern "C" DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  // Registering the passes here too makes --load-dialect-plugin enough.
  return {MLIR_PLUGIN_API_VERSION, "reblock", REBLOCK_VERSION,
          [](DialectRegistry *registry) {
            reblock::registerReblock(*registry);
            reblock::registerReblockTransformOps(*registry);
            reblock::registerReblockPasses();
          }};
}
