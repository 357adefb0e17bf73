//===- CompileFlags.h - Shared by reblock-run and -compile ------*- C++ -*-===//

#ifndef REBLOCK_TOOLS_COMPILEFLAGS_H
#define REBLOCK_TOOLS_COMPILEFLAGS_H

#include "Driver/ThreadPool.h"
#include "RemarkFlags.h"
#include "mlir/IR/AsmState.h"
#include "mlir/InitAllPasses.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Support/Timing.h"
#include "reblock/Driver/Compiler.h"
#include "llvm/Support/CommandLine.h"

namespace mlir::reblock {

/// Returns `name`, once the option of that name in libLLVM has given it up.
inline StringRef takeOptionName(StringRef name) {
  if (llvm::cl::Option *taken = llvm::cl::getRegisteredOptions().lookup(name))
    taken->removeArgument();
  return name;
}

struct CompileFlags {
  /// Parses the command line, and shows only `category` under `--help`.
  void parse(int argc, char **argv, StringRef overview) {
    // These are the names that `--mlir-print-ir-after` takes.
    registerAllPasses();
    registerReblockPasses();
    registerAsmPrinterCLOptions();
    registerDefaultTimingManagerCLOptions();
    registerMLIRContextCLOptions();
    registerPassManagerCLOptions();
    llvm::cl::HideUnrelatedOptions(category);
    llvm::cl::SetVersionPrinter(
        [](raw_ostream &os) { os << "reblock " REBLOCK_VERSION "\n"; });
    std::string problem;
    llvm::raw_string_ostream os(problem);
    if (!llvm::cl::ParseCommandLineOptions(argc, argv, overview, &os,
                                           /*VFS=*/nullptr, "REBLOCK_OPTIONS"))
      exitOnError(llvm::createStringError(problem.empty()
                                              ? "bad command line; see --help"
                                              : StringRef(problem).rtrim()));

    if (threads > kMaxThreadCount)
      exitOnError(
          llvm::createStringError("expected at most %u threads, but got %u",
                                  kMaxThreadCount, threads.getValue()));
  }

  void configure(CompileOptions &options) const {
    options.entry = entry.getValue();
    options.verifyEach = verifyEach.getValue();
    options.optimize = !noOptimize;
    options.explain = explain.getValue();
    options.cpu = cpu.getValue();
    options.tune = ArrayRef<std::string>(tune);
    options.threads = threads.getValue();
    if (cacheSize.getNumOccurrences() != 0)
      options.cacheSize =
          static_cast<int>(std::min<unsigned>(cacheSize, INT_MAX));
  }

  llvm::ExitOnError exitOnError{"error: "};
  llvm::cl::OptionCategory category{"Options"};
  llvm::cl::opt<std::string> file{llvm::cl::Positional, llvm::cl::init("-"),
                                  llvm::cl::desc("<program.mlir>"),
                                  llvm::cl::cat(category)};
  llvm::cl::opt<std::string> entry{
      "entry", llvm::cl::value_desc("function"), llvm::cl::cat(category),
      llvm::cl::desc(
          "The function to compile; by default the only public one")};
  llvm::cl::opt<bool> noOptimize{"no-optimize", llvm::cl::cat(category),
                                 llvm::cl::desc("Skip --reblock-optimize")};
  llvm::cl::opt<std::string> cpu{
      "cpu", llvm::cl::init("native"), llvm::cl::value_desc("name"),
      llvm::cl::cat(category),
      llvm::cl::desc("native (the default), x86-64-v3, aarch64 and so on")};
  llvm::cl::opt<unsigned> threads{
      takeOptionName("threads"), llvm::cl::cat(category),
      llvm::cl::desc("The number of threads; by default OMP_NUM_THREADS, or "
                     "one for each processor")};
  llvm::cl::opt<unsigned> cacheSize{
      "cache-size", llvm::cl::value_desc("MiB"), llvm::cl::cat(category),
      llvm::cl::desc("The last-level cache, which larger results bypass; by "
                     "default the processor's")};
  llvm::cl::list<std::string> tune{
      "tune", llvm::cl::CommaSeparated, llvm::cl::value_desc("name=value"),
      llvm::cl::cat(category),
      llvm::cl::desc("Override parameters of the machine model")};
  llvm::cl::opt<ExplainLevel> explain{
      "explain", llvm::cl::cat(category), getExplainLevelValues(),
      llvm::cl::ValueOptional,
      llvm::cl::desc("Print each kernel's plan, or an earlier form")};
  llvm::cl::opt<bool> verifyEach{
      "verify-each", llvm::cl::cat(category),
      llvm::cl::desc("Run the verifier after each pass")};
  RemarkFlags remarks;
};

} // namespace mlir::reblock

#endif // REBLOCK_TOOLS_COMPILEFLAGS_H
