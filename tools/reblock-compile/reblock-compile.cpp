//===- reblock-compile.cpp - Makes a library and its header ---------------===//

#include "../Session.h"
#include "Driver/Compilation.h"
#include "Driver/MachineCode.h"
#include "Driver/OutputFiles.h"
#include "Header.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Path.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/TargetParser.h"

using namespace mlir;
using namespace mlir::reblock;

namespace cl = llvm::cl;
namespace path = llvm::sys::path;

enum class Target : uint8_t { Cpu, Cuda, Ptx, Amdgcn, Emulator };

/// LLVM would end the process for a chip that it does not know.
static llvm::Error checkChip(StringRef chip, Target kind) {
  if (chip.empty() ||
      (kind == Target::Amdgcn
           ? llvm::AMDGPU::parseArchAMDGCN(chip) != llvm::AMDGPU::GK_NONE
           : llvm::is_contained(
                 {"sm_75", "sm_80", "sm_86", "sm_87", "sm_89", "sm_90"}, chip)))
    return llvm::Error::success();
  return llvm::createStringError(
      "unknown chip '" + chip + "'; expected " +
      (kind == Target::Amdgcn
           ? "a name such as gfx90a"
           : "sm_75 to sm_90, whose PTX also runs on later GPUs"));
}

static StringRef getDeviceCode(ModuleOp module) {
  for (auto binary : module.getOps<gpu::BinaryOp>())
    return cast<gpu::ObjectAttr>(binary.getObjects()[0])
        .getObject()
        .getValue()
        .rtrim('\0');
  return {};
}

int main(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  CompileFlags flags;
  cl::opt<std::string> output(
      "o", cl::Required, cl::value_desc("libNAME.so"),
      cl::desc("A shared library, or an archive (.a) or object file (.o); "
               "NAME.h goes beside it"),
      cl::cat(flags.category));
  cl::opt<std::string> givenName(
      "name", cl::value_desc("NAME"), cl::cat(flags.category),
      cl::desc("The function's name in C; by default taken from -o"));
  cl::opt<Target> kind(
      "target", cl::init(Target::Cpu), cl::cat(flags.category),
      cl::desc("What to make"),
      cl::values(
          clEnumValN(Target::Cpu, "cpu", "A library for the CPU (the default)"),
          clEnumValN(Target::Cuda, "cuda", "A library for NVIDIA GPUs"),
          clEnumValN(Target::Ptx, "ptx", "Only the kernels, as PTX"),
          clEnumValN(Target::Amdgcn, "amdgcn",
                     "Only the kernels, as AMD assembly"),
          clEnumValN(Target::Emulator, "gpu-emulator",
                     "A library for the test emulator")));
  cl::opt<std::string> chip("chip", cl::value_desc("name"),
                            cl::cat(flags.category),
                            cl::desc("The GPU; sm_80 or gfx90a by default"));
  cl::opt<std::string> triple(
      "triple", cl::value_desc("triple"), cl::cat(flags.category),
      cl::desc("The system to compile for, such as aarch64-linux-android29"));
  cl::opt<cl::boolOrDefault> threadPool(
      "thread-pool", cl::cat(flags.category),
      cl::desc("Take threads from the caller rather than OpenMP; the default "
               "for .a and .o"));
  flags.parse(argc, argv, "Compiles a program to a library with a C header\n");
  llvm::ExitOnError &exitOnError = flags.exitOnError;

  StringRef stem = path::filename(output).split('.').first;
  stem.consume_front("lib");
  std::string name = givenName.empty() ? stem.str() : givenName;
  bool isAssembly = kind == Target::Ptx || kind == Target::Amdgcn;
  if (isAssembly)
    name = "kernel";
  exitOnError(checkFunctionName(name));
  exitOnError(checkChip(chip, kind));
  StringRef extension = path::extension(output);
  bool isObject = extension == ".o" || extension == ".obj";
  bool isArchive = extension == ".a" || extension == ".lib";
  bool isForCuda = kind != Target::Cpu;
  if (isObject && isForCuda && !isAssembly)
    exitOnError(llvm::createStringError(
        "an object file cannot hold the CUDA runtime; write an archive (.a)"));

  Session session(flags);
  CompileOptions &options = session.options;
  options.name = name;
  options.chip = chip.getValue();
  options.triple = triple.getValue();
  options.backend = kind == Target::Emulator ? Backend::GpuEmulator
                    : isForCuda              ? Backend::Cuda
                                             : Backend::Cpu;
  options.threadPool = threadPool == cl::BOU_UNSET ? isObject || isArchive
                                                   : threadPool == cl::BOU_TRUE;
  // A GPU library's host code gains nothing from this machine's instructions.
  if (isForCuda && triple.empty() && flags.cpu.getNumOccurrences() == 0)
    options.triple = llvm::sys::getProcessTriple();
  CpuTarget target = exitOnError(CpuTarget::get(options.cpu, options.triple));
  OwningOpRef<ModuleOp> module = session.load(flags);
  if (!module)
    return EXIT_FAILURE;

  if (isAssembly) {
    FailureOr<LoweredProgram> program = lowerProgram(
        *module, options, target,
        kind == Target::Ptx ? buildNvvmPipeline : buildRocdlPipeline);
    if (failed(program))
      return EXIT_FAILURE;
    auto write = [&](raw_ostream &os) {
      os << getDeviceCode(*program->module);
    };
    exitOnError(writeOutputFiles(OutputFile{output, write}, flags.file));
    return EXIT_SUCCESS;
  }

  FailureOr<ObjectFile> object = compileToObjectFile(*module, options);
  if (failed(object))
    return EXIT_FAILURE;
  std::unique_ptr<llvm::MemoryBuffer> bytes = std::move(object->bytes);
  if (isArchive)
    bytes = exitOnError(createArchive(*bytes, target, name + ".o", isForCuda));
  else if (!isObject)
    bytes = exitOnError(
        linkSharedLibrary(*bytes, target, path::filename(output), isForCuda));
  SmallVector<OutputFile> files{
      {output, [&](raw_ostream &os) { os << bytes->getBuffer(); }}};
  if (!isOutputStream(output)) {
    llvm::SmallString<128> header = path::parent_path(output);
    path::append(header, name + ".h");
    exitOnError(checkHeaderIsGenerated(header));
    files.push_back({header.str().str(), [&](raw_ostream &os) {
                       writeHeader(os, options, object->signature.type);
                     }});
  }
  exitOnError(writeOutputFiles(files, flags.file));
  return EXIT_SUCCESS;
}
