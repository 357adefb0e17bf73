//===- Compiler.cpp - Compiles a module in memory -------------------------===//

#include "reblock/Driver/Compiler.h"

#include "Compilation.h"
#include "Entry.h"
#include "MachineCode.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Support/Timing.h"
#include "mlir/Target/LLVMIR/Export.h"

#include "reblock/Codegen/DLPack.h"
#include "reblock/Runtime/Cuda.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"

using namespace mlir;
using namespace mlir::reblock;

/// Turns an error of LLVM's into a diagnostic.
template <typename T>
static FailureOr<T> report(llvm::Expected<T> value, ModuleOp module) {
  if (!value)
    return emitError(UnknownLoc::get(module.getContext()),
                     llvm::toString(value.takeError()));
  return std::move(*value);
}

static LogicalResult runPasses(PassManager &passes, ModuleOp module,
                               const CompileOptions &options) {
  if (options.configurePasses && failed(options.configurePasses(passes)))
    return failure();
  if (options.timing)
    passes.enableTiming(*options.timing);
  return passes.run(module);
}

FailureOr<LoweredProgram> reblock::lowerProgram(ModuleOp module,
                                                const CompileOptions &options,
                                                const CpuTarget &target,
                                                BuildBackendFn buildBackend) {
  MLIRContext *context = module.getContext();
  DialectRegistry registry;
  registerPipelineDialects(registry);
  context->appendDialectRegistry(registry);
  if (failed(verify(module)))
    return failure();
  LoweredProgram program{module.clone(), {}};
  FailureOr<func::FuncOp> entry = findEntry(*program.module, options.entry);
  if (failed(entry))
    return failure();
  isolateEntry(*program.module, *entry);

  PassManager frontend(context);

  buildFrontendPipeline(frontend);
  if (failed(runPasses(frontend, *program.module, options)) ||
      failed(resolveRanks(*entry)))
    return failure();
  if (entry->getBody().hasOneBlock())
    convertToInterfaceTypes(*entry);
  program.signature = {
      entry->getFunctionType(),
      llvm::map_to_vector(entry->getArguments(), isReadByHost)};

  CompileOptions resolved;
  resolved.copyOptionValuesFrom(options);
  resolved.entry = entry->getName().str();
  resolved.cpu = target.modelName;
  if (options.backend == Backend::GpuEmulator)
    resolved.format = "llvm";
  // The pool of temporaries needs `malloc_usable_size` and 64-bit atomics.
  if (!target.triple.isOSLinux() || !target.triple.isArch64Bit())
    resolved.keepTemporaries = false;
  PassManager backend(context);
  backend.enableVerifier(options.verifyEach);
  buildBackend(backend, resolved);
  if (failed(runPasses(backend, *program.module, options)))
    return failure();
  return program;
}

namespace {
/// A program as LLVM IR.
struct TranslatedProgram {
  std::unique_ptr<llvm::Module> module;
  CpuTarget target;
  Signature signature;
  /// Runs for as long as LLVM works on the program.
  TimingScope timing;
};
} // namespace

static FailureOr<TranslatedProgram>
translateProgram(ModuleOp module, const CompileOptions &options,
                 llvm::LLVMContext &llvmContext) {
  FailureOr<CpuTarget> target =
      report(CpuTarget::get(options.cpu, options.triple), module);
  if (failed(target))
    return failure();
  auto machine = report(createTargetMachine(*target), module);
  if (failed(machine))
    return failure();
  FailureOr<LoweredProgram> program = lowerProgram(
      module, options, *target,
      options.backend == Backend::Cpu ? buildCpuPipeline : buildCudaPipeline);
  if (failed(program))
    return failure();

  TimingScope timing =
      options.timing ? options.timing->nest("LLVM") : TimingScope();
  // The translation takes sizes and alignments from this.
  (*program->module)
      ->setAttr(LLVM::LLVMDialect::getDataLayoutAttrName(),
                StringAttr::get(
                    module.getContext(),
                    (*machine)->createDataLayout().getStringRepresentation()));
  std::unique_ptr<llvm::Module> translated =
      translateModuleToLLVMIR(*program->module, llvmContext, "reblock");
  if (!translated)
    return failure();
  return TranslatedProgram{std::move(translated), *target, program->signature,
                           std::move(timing)};
}

FailureOr<ObjectFile>
reblock::compileToObjectFile(ModuleOp module, const CompileOptions &options) {
  llvm::LLVMContext llvmContext;
  FailureOr<TranslatedProgram> program =
      translateProgram(module, options, llvmContext);
  if (failed(program))
    return failure();
  addProcessorCheck(*program->module, program->target,
                    {options.name, options.name + "_shapes"});
  auto bytes =
      report(compileToObject(*program->module, program->target), module);
  if (failed(bytes))
    return failure();
  return ObjectFile{std::move(*bytes), program->signature};
}

FailureOr<Executable>
reblock::compileToExecutable(ModuleOp module, const CompileOptions &options) {
  llvm::LLVMContext llvmContext;
  FailureOr<TranslatedProgram> program =
      translateProgram(module, options, llvmContext);
  if (failed(program))
    return failure();
  FailureOr<LoadedCode> code = report(
      LoadedCode::load(
          *program->module, program->target,
          {{"reblockCudaLaunch", reinterpret_cast<void *>(reblockCudaLaunch)},
           {"reblockCudaAllocate",
            reinterpret_cast<void *>(reblockCudaAllocate)},
           {"reblockCudaFree", reinterpret_cast<void *>(reblockCudaFree)},
           {"reblockCudaDefineConstant",
            reinterpret_cast<void *>(reblockCudaDefineConstant)},
           {"reblockCudaUnload", reinterpret_cast<void *>(reblockCudaUnload)}}),
      module);
  if (failed(code))
    return failure();
  auto bind = [&](auto &function, const Twine &name) {
    FailureOr<void *> address = report(code->lookup(name.str()), module);
    function = reinterpret_cast<std::decay_t<decltype(function)>>(
        address.value_or(nullptr));
    return succeeded(address);
  };
  Executable executable;
  if (!bind(executable.runFn, options.name) ||
      !bind(executable.shapesFn, options.name + "_shapes"))
    return failure();
  executable.code = std::make_shared<LoadedCode>(std::move(*code));
  executable.signature = program->signature;
  return executable;
}
