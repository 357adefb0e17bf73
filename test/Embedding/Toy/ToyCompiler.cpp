//===- ToyCompiler.cpp - A small compiler that embeds reblock -------------===//

#include "ToyDialect.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"
#include "reblock/Conversion/Passes.h"
#include "reblock/Transforms/Passes.h"
#include "reblock/Transforms/Registration.h"

using namespace mlir;
using namespace mlir::toy;

int main(int argc, char **argv) {
  DialectRegistry registry;
  registry.insert<ToyDialect, func::FuncDialect>();
  reblock::registerReblock(registry);
  MLIRContext context(registry);
  OwningOpRef<ModuleOp> module =
      parseSourceFile<ModuleOp>(argc == 2 ? argv[1] : "-", &context);
  if (!module)
    return 1;

  RewritePatternSet patterns(&context);
  populateToyToReblockPatterns(patterns);
  walkAndApplyPatterns(*module, std::move(patterns));

  // Nested passes run on several functions at once.
  PassManager passes(&context);
  passes.addNestedPass<func::FuncOp>(reblock::createOptimizePass());
  passes.addNestedPass<func::FuncOp>(
      reblock::createConvertReblockToLinalgPass({/*checks=*/false}));
  if (failed(passes.run(*module)))
    return 1;
  module->print(llvm::outs());
  return 0;
}
