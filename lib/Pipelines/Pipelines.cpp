//===- Pipelines.cpp - The whole tuned pipelines --------------------------===//

#include "reblock/Pipelines/Pipelines.h"

#include "Import/TensorFlow/ControlOps.h"
#include "mlir/Conversion/Passes.h"
#include "mlir/Dialect/Arith/Transforms/Passes.h"
#include "mlir/Dialect/Bufferization/Pipelines/Passes.h"
#include "mlir/Dialect/Bufferization/Transforms/Passes.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/GPU/Transforms/Passes.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Target/LLVM/NVVM/Utils.h"
#include "mlir/Target/LLVMIR/Dialect/All.h"
#include "mlir/Transforms/Passes.h"
#include "reblock/Codegen/Passes.h"
#include "reblock/Conversion/Passes.h"
#include "reblock/Import/Passes.h"
#include "reblock/Legalize/Passes.h"
#include "reblock/Rewrite/Passes.h"
#include "reblock/TransformOps/TransformOps.h"
#include "reblock/Transforms/Passes.h"
#include "reblock/Transforms/Registration.h"
#include "llvm/Support/FileSystem.h"

using namespace mlir;
using namespace mlir::reblock;

void reblock::buildFrontendPipeline(OpPassManager &passes) {
  // Constants and sizes must reach a callee's ops before those are imported.
  ImportPassOptions calls;
  for (StringRef name : tf::kCallOps)
    calls.only.push_back(name.str());
  passes.addPass(createImportPass(calls));
  passes.addPass(createInlineCallsPass());
  passes.addPass(
      createImportPass({.strict = true, .only = {}, .checkNumbers = true}));
  passes.addPass(createLowerQuantizedPass({.markSigned = true}));
  passes.addPass(createCheckLegalityPass());
  passes.addPass(createDecomposePass());
}

/// Leaves a program whose tensor ops may take their shape rules for granted.
static void addChecksAndOptimization(OpPassManager &passes,
                                     const PipelineOptions &options,
                                     bool isForGpu) {
  passes.addPass(createGenerateChecksPass());
  if (!options.entry.empty())
    passes.addPass(
        createCInterfacePass({options.entry, options.name, isForGpu}));
  OptimizePassOptions unchecked;
  unchecked.checks = false;
  unchecked.sinksTransposes = true;
  if (options.optimize)
    passes.addPass(createOptimizePass(unchecked));
  passes.addPass(createCheckDataPass({.clamp = isForGpu}));
}

static void addKernels(OpPassManager &passes, const PipelineOptions &options,
                       KernelTarget target) {
  passes.addPass(createLowerKernelsPass(
      {.target = target,
       .checks = false,
       .allOps = true,
       .cpu = options.cpu,
       .tune = {options.tune.begin(), options.tune.end()},
       .threads = options.threads,
       .cacheSize = options.cacheSize,
       .explain = options.explain}));
}

static void addBufferization(OpPassManager &passes) {
  passes.addPass(createPrepareBufferizationPass());
  bufferization::OneShotBufferizePassOptions options;
  options.bufferizeFunctionBoundaries = true;
  options.functionBoundaryTypeConversion =
      bufferization::LayoutMapOption::IdentityLayoutMap;
  passes.addPass(bufferization::createOneShotBufferizePass(options));
  bufferization::buildBufferDeallocationPipeline(passes, {});
  passes.addPass(createConvertBufferizationToMemRefPass());
  passes.addNestedPass<func::FuncOp>(
      bufferization::createOptimizeAllocationLivenessPass());
}

/// Leaves ops that have a direct conversion to LLVM.
static void addScalarLowering(OpPassManager &passes) {
  passes.addPass(memref::createFoldMemRefAliasOpsPass());
  passes.addPass(createConvertVectorToSCFPass());
  passes.addPass(memref::createExpandStridedMetadataPass());
  passes.addPass(createLowerAffinePass());
  passes.addPass(createConvertComplexToStandardPass());
}

/// Leaves the `math` ops that LLVM has no intrinsic for.
static void addMathIntrinsics(OpPassManager &passes) {
  passes.addPass(createConvertMathToLLVMPass({/*approximateLog1p=*/false}));
}

static void addHostArithmetic(OpPassManager &passes) {
  passes.addPass(createWidenFloatsPass());
  arith::ArithExpandOpsPassOptions expansion;
  expansion.includeBf16 = true;
  passes.addPass(arith::createArithExpandOpsPass(expansion));
  // LLVM's `powi` takes neither vectors nor wide integers as exponents.
  passes.addPass(createConvertMathToFuncs());
  passes.addPass(createExpandMathPass());
  addMathIntrinsics(passes);
  passes.addPass(createConvertMathToLibmPass());
}

static void addHostLowering(OpPassManager &passes, unsigned threads,
                            bool usesThreadPool = false) {
  addHostArithmetic(passes);
  passes.addNestedPass<func::FuncOp>(createCheckAllocationsPass());
  addScalarLowering(passes);
  passes.addPass(createConvertVectorToLLVMPass());
  if (usesThreadPool) {
    passes.addPass(createCallThreadPoolPass());
  } else if (threads != 1) {
    passes.addPass(createConvertSCFToOpenMPPass({.numThreads = threads}));
    passes.addPass(createDropBarriersPass());
  }
  // The allocation scopes that OpenMP adds must be gone before their regions
  // have several blocks.
  passes.addPass(createFinalizeMemRefToLLVMConversionPass());
  passes.addPass(createSCFToControlFlowPass());
  passes.addPass(createLowerChecksPass());
  passes.addPass(createConvertToLLVMPass());
  passes.addPass(createLegalizeMemoryPass());
  passes.addPass(createReconcileUnrealizedCastsPass());
}

void reblock::buildCpuPipeline(OpPassManager &passes,
                               const PipelineOptions &options) {
  addChecksAndOptimization(passes, options, /*isForGpu=*/false);
  SmallVector<std::string> tune(options.tune.begin(), options.tune.end());
  addKernels(passes, options, KernelTarget::Cpu);
  passes.addPass(createMergeKernelsPass());
  addBufferization(passes);
  bool isParallel = options.threads != 1;
  passes.addPass(createTileWindowsPass({options.cpu, tune, isParallel}));
  passes.addPass(createMergeKernelsPass());
  passes.addPass(createLinalgLoopsPass({options.cpu, tune, isParallel}));
  addHostLowering(passes, options.threads, options.threadPool);
  // Without the C interface, the caller frees the results.
  if (!options.entry.empty() && options.keepTemporaries)
    passes.addPass(createPoolTemporariesPass({options.cpu, tune}));
}

/// Leaves launches of the kernels of one `gpu.module`.
static void addGpuModule(OpPassManager &passes,
                         const PipelineOptions &options) {
  addChecksAndOptimization(passes, options, /*isForGpu=*/true);
  addKernels(passes, options, KernelTarget::Gpu);
  addBufferization(passes);
  passes.addPass(createConvertMathToFuncs());
  passes.addPass(createGpuModulePass());
}

static void addDeviceLowering(OpPassManager &passes,
                              const PipelineOptions &options,
                              std::unique_ptr<Pass> attachTarget,
                              std::unique_ptr<Pass> convert,
                              StringRef toolkitPath = {}) {
  passes.addPass(std::move(attachTarget));
  OpPassManager &device = passes.nest<gpu::GPUModuleOp>();
  addScalarLowering(device);
  device.addPass(createSCFToControlFlowPass());
  device.addPass(std::move(convert));
  addMathIntrinsics(device);
  device.addPass(createLegalizeMemoryPass());
  device.addPass(createReconcileUnrealizedCastsPass());
  GpuModuleToBinaryPassOptions binary;
  binary.compilationTarget = options.format;
  binary.toolkitPath = toolkitPath;
  passes.addPass(createGpuModuleToBinaryPass(binary));
  passes.addPass(createStripTimingsPass());
}

static StringRef getCudaToolkitPath() {
  constexpr StringRef kDefaultPath = "/usr/local/cuda";
  StringRef path = NVVM::getCUDAToolkitPath();
  return path.empty() && llvm::sys::fs::is_directory(kDefaultPath + "/nvvm")
             ? kDefaultPath
             : path;
}

static void addNvvmLowering(OpPassManager &passes,
                            const PipelineOptions &options) {
  GpuNVVMAttachTargetOptions target;
  target.chip = options.chip.empty() ? "sm_80" : options.chip.getValue();
  target.features = "+ptx80";
  addDeviceLowering(passes, options, createGpuNVVMAttachTarget(target),
                    createConvertGpuOpsToNVVMOps(),
                    options.format == "isa" ? getCudaToolkitPath()
                                            : StringRef());
}

void reblock::buildNvvmPipeline(OpPassManager &passes,
                                const PipelineOptions &options) {
  addGpuModule(passes, options);
  addNvvmLowering(passes, options);
}

void reblock::buildRocdlPipeline(OpPassManager &passes,
                                 const PipelineOptions &options) {
  GpuROCDLAttachTargetOptions target;
  ConvertGpuOpsToROCDLOpsOptions conversion;
  conversion.chipset = target.chip =
      options.chip.empty() ? "gfx90a" : options.chip.getValue();
  addGpuModule(passes, options);
  addDeviceLowering(passes, options, createGpuROCDLAttachTarget(target),
                    createConvertGpuOpsToROCDLOps(conversion));
}

void reblock::buildCudaPipeline(OpPassManager &passes,
                                const PipelineOptions &options) {
  addGpuModule(passes, options);
  passes.addPass(createCudaModulePass());
  addNvvmLowering(passes, options);
  SmallVector<std::string> chips;
  if (options.cubins && options.format == "isa")
    chips = options.chip.empty() ? SmallVector<std::string>{"sm_80", "sm_90"}
                                 : SmallVector<std::string>{options.chip};
  passes.addPass(createCudaCallsPass({chips, getCudaToolkitPath().str()}));
  addHostLowering(passes, /*threads=*/1);
}

void reblock::registerPipelineDialects(DialectRegistry &registry) {
  registerAllDialects(registry);
  registerAllExtensions(registry);
  registerAllToLLVMIRTranslations(registry);
  registerBarrierEffects(registry);
  registerReblock(registry);
  registerReblockTransformOps(registry);
}

void reblock::registerReblockPasses() {
  registerReblockCodegenPasses();
  registerReblockConversionPasses();
  registerReblockImportPasses();
  registerReblockLegalizePasses();
  registerReblockRewritePasses();
  registerReblockTransformsPasses();
  auto add = [](StringRef name, StringRef summary, auto *buildBackend) {
    PassPipelineRegistration<PipelineOptions>(
        name, summary,
        [=](OpPassManager &passes, const PipelineOptions &options) {
          buildFrontendPipeline(passes);
          buildBackend(passes, options);
        });
  };
  add("reblock-to-llvm", "Import, optimize and lower to tuned CPU code",
      buildCpuPipeline);
  add("reblock-to-nvvm", "Import, optimize and lower to PTX and its launches",
      buildNvvmPipeline);
  add("reblock-to-cuda",
      "Import, optimize and lower to PTX behind the C interface",
      buildCudaPipeline);
  add("reblock-to-rocdl",
      "Import, optimize and lower to AMD assembly and its launches",
      buildRocdlPipeline);
}
