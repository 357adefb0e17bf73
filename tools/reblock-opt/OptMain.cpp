//===- OptMain.cpp - Runs passes on a program -----------------------------===//

#include "OptMain.h"

#include "Driver/OutputFiles.h"
#include "Driver/Source.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Pass/PassRegistry.h"
#include "mlir/Tools/mlir-opt/MlirOptMain.h"
#include "reblock/Pipelines/Pipelines.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InitLLVM.h"

using namespace mlir;
using namespace mlir::reblock;

/// Upstream's help has some hundred passes, and LLVM's options as well.
static void printHelp() {
  raw_ostream &os = llvm::outs();
  os << "USAGE: reblock-opt [FILE] [PASS]... [-o OUTPUT]\n\n"
        "Takes every option and pass of mlir-opt, which --help-list shows, "
        "and:\n\n";
  auto printEntry = [&](const PassRegistryEntry *entry) {
    os << llvm::formatv("  --{0,-27} {1}\n", entry->getPassArgument(),
                        entry->getPassDescription());
  };
  for (StringRef name :
       {"reblock-import", "reblock-optimize", "reblock-expand-dilation",
        "reblock-rewrite", "reblock-vjp", "reblock-lower-quantized",
        "reblock-lower-kernels", "convert-reblock-to-linalg"})
    printEntry(PassInfo::lookup(name));
  for (StringRef name : {"reblock-to-llvm", "reblock-to-nvvm",
                         "reblock-to-cuda", "reblock-to-rocdl"})
    printEntry(PassPipelineInfo::lookup(name));
}

int reblock::runOptTool(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  registerAllPasses();
  registerReblockPasses();
  if (llvm::any_of(ArrayRef(argv, argc), [](StringRef argument) {
        return llvm::is_contained({"--help", "-help", "-h"}, argument);
      })) {
    printHelp();
    return EXIT_SUCCESS;
  }
  DialectRegistry registry;
  registerPipelineDialects(registry);
  auto [input, output] = registerAndParseCLIOptions(
      argc, argv, "Runs reblock's and upstream's passes on a program\n",
      registry);
  MlirOptMainConfig config = MlirOptMainConfig::createFromCLOptions();
  if (config.shouldShowDialects() || config.shouldListPasses())
    return asMainReturnCode(MlirOptMain(argc, argv, input, output, registry));
  // The frameworks' dialects are not registered, so the default differs from
  // upstream's.
  if (llvm::cl::getRegisteredOptions()
          .lookup("allow-unregistered-dialect")
          ->getNumOccurrences() == 0)
    config.allowUnregisteredDialects(true);

  llvm::ExitOnError exitOnError("error: ");
  std::unique_ptr<llvm::MemoryBuffer> source = exitOnError(readSource(input));
  std::string result;
  llvm::raw_string_ostream os(result);
  if (failed(MlirOptMain(os, llvm::MemoryBuffer::getMemBuffer(*source),
                         registry, config))) {
    if (auto advice = findPrintingMistake(source->getBuffer()))
      llvm::errs() << "error: " << input << ": " << *advice << '\n';
    return EXIT_FAILURE;
  }
  exitOnError(writeOutputFiles(
      OutputFile{output, [&](raw_ostream &file) { file << result; }}, input));
  return EXIT_SUCCESS;
}
