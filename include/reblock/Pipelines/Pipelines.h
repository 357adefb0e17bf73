//===- Pipelines.h - The whole tuned pipelines ------------------*- C++ -*-===//

#ifndef REBLOCK_PIPELINES_PIPELINES_H
#define REBLOCK_PIPELINES_PIPELINES_H

#include "mlir/IR/DialectRegistry.h"
#include "mlir/Pass/PassOptions.h"
#include "reblock/Codegen/ExplainLevel.h"

namespace mlir::reblock {

struct PipelineOptions : PassPipelineOptions<PipelineOptions> {
  Option<bool> optimize{*this, "optimize",
                        llvm::cl::desc("Run --reblock-optimize"),
                        llvm::cl::init(true)};
  Option<ExplainLevel> explain{
      *this,
      "explain",
      llvm::cl::desc("Print each kernel's plan, or an earlier form"),
      getExplainLevelValues(),
      llvm::cl::ValueOptional,
      llvm::cl::init(ExplainLevel::None)};
  Option<std::string> entry{
      *this, "entry",
      llvm::cl::desc("Keep only this function, behind the C interface")};
  Option<std::string> name{*this, "name", llvm::cl::desc("Its name in C"),
                           llvm::cl::init("kernel")};
  Option<std::string> cpu{*this, "cpu",
                          llvm::cl::desc("The processor to tune for"),
                          llvm::cl::init("native")};
  ListOption<std::string> tune{
      *this, "tune",
      llvm::cl::desc(
          "Parameters of the machine model to override, as name=value")};
  Option<unsigned> threads{
      *this, "threads",
      llvm::cl::desc("The number of threads; 0 leaves it to OpenMP")};
  Option<bool> threadPool{
      *this, "thread-pool",
      llvm::cl::desc(
          "Take threads from the ReblockThreadPool that the caller passes")};
  Option<bool> keepTemporaries{
      *this, "keep-temporaries",
      llvm::cl::desc("Keep large temporaries between calls of the C interface"),
      llvm::cl::init(true)};
  Option<int> cacheSize{
      *this, "cache-size",
      llvm::cl::desc("The last-level cache in MiB, which larger results "
                     "bypass; -1 takes the processor's"),
      llvm::cl::init(-1)};
  Option<std::string> chip{
      *this, "chip", llvm::cl::desc("The GPU; sm_80 or gfx90a by default")};
  Option<bool> cubins{
      *this, "cubins",
      llvm::cl::desc("Add machine code beside the PTX, if ptxas is installed"),
      llvm::cl::init(true)};
  Option<std::string> format{
      *this, "format",
      llvm::cl::desc("The form of the device code: isa, or llvm for bitcode"),
      llvm::cl::init("isa")};
};

/// Imports framework ops, and leaves what the back ends take: reblock ops
/// without quantized types, upstream's ops, and `reblock_check.require`.
void buildFrontendPipeline(OpPassManager &passes);

/// Lowers what the front end leaves to the LLVM and OpenMP dialects.
void buildCpuPipeline(OpPassManager &passes, const PipelineOptions &options);

/// Lowers what the front end leaves to a `gpu.binary` for NVIDIA or AMD, and
/// host code on buffers that launches its kernels.
void buildNvvmPipeline(OpPassManager &passes, const PipelineOptions &options);
void buildRocdlPipeline(OpPassManager &passes, const PipelineOptions &options);

/// `buildNvvmPipeline` with an entry, and then the host code down to LLVM.
void buildCudaPipeline(OpPassManager &passes, const PipelineOptions &options);

/// Registers the dialects and interface models that the pipelines need.
void registerPipelineDialects(DialectRegistry &registry);

/// Registers every pass and pipeline of reblock for use by name.
void registerReblockPasses();

} // namespace mlir::reblock

#endif // REBLOCK_PIPELINES_PIPELINES_H
