//===- RunMain.cpp - Compiles a program and runs it on arrays -------------===//

#include "RunMain.h"

#include "../Session.h"
#include "Benchmark.h"
#include "Device.h"
#include "Driver/Entry.h"
#include "Driver/OutputFiles.h"
#include "Driver/ThreadPool.h"
#include "reblock/Arrays/Npy.h"
#include "reblock/Codegen/DLPack.h"
#include "reblock/Dialect/ElementTypes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/Path.h"

using namespace mlir;
using namespace mlir::reblock;

using llvm::Expected;
using llvm::formatv;
namespace cl = llvm::cl;

static Expected<Array> readInput(StringRef path, TensorType type) {
  auto file =
      llvm::MemoryBuffer::getFileOrSTDIN(path, /*IsText=*/false,
                                         /*RequiresNullTerminator=*/false);
  if (!file)
    return llvm::createFileError(path, file.getError());
  Expected<Array> array = readNpy(std::move(*file), type);
  if (!array)
    return llvm::createFileError(path, array.takeError());
  return array;
}

/// A quantized type's storage has a sign, unlike a signless integer.
static Type getFileElementType(Type type) {
  Type storage = getStorageType(type);
  if (storage == type || !storage.isSignlessInteger())
    return storage;
  return IntegerType::get(type.getContext(), storage.getIntOrFloatBitWidth(),
                          IntegerType::Signed);
}

static bool isArrayType(Type declared) {
  auto type = dyn_cast<TensorType>(getInterfaceType(declared));
  return type && isSupportedElementType(type.getElementType());
}

/// Reads an array for each argument, or makes one up if there are no files.
static Expected<std::vector<Array>> getInputs(ArrayRef<Type> types,
                                              ArrayRef<std::string> paths) {
  if (!paths.empty() && paths.size() != types.size())
    return llvm::createStringError(
        formatv("expected {0} input files, for ({1}), but got {2}: {3}{4}",
                types.size(), llvm::make_range(types.begin(), types.end()),
                paths.size(), llvm::join(paths, ", "),
                paths.size() < types.size()
                    ? "; tensors that a tf.function captured are arguments too"
                    : ""));
  std::vector<Array> inputs;
  for (auto [index, declared] : llvm::enumerate(types)) {
    auto type = cast<TensorType>(getInterfaceType(declared));
    type =
        type.cloneWith(std::nullopt, getFileElementType(type.getElementType()));
    if (paths.empty() && !type.hasStaticShape())
      return llvm::createStringError(formatv(
          "argument {0} is {1}, whose sizes must come from an --input file",
          index, type));
    Expected<Array> array =
        paths.empty() ? Array::createCounting(cast<RankedTensorType>(type))
                      : readInput(paths[index], type);
    if (!array)
      return array.takeError();
    inputs.push_back(std::move(*array));
  }
  return inputs;
}

static std::string findEmulator(const char *tool) {
  std::string self = llvm::sys::fs::getMainExecutable(
      tool, reinterpret_cast<void *>(findEmulator));
  return (llvm::sys::path::parent_path(self) +
          "/../lib/reblock-emulator/libcuda.so.1")
      .str();
}

int reblock::runRunTool(int argc, char **argv) {
  llvm::InitLLVM init(argc, argv);
  CompileFlags flags;
  cl::list<std::string> inputPaths(
      "input", cl::value_desc("A.npy"), cl::cat(flags.category),
      cl::desc("One for each argument; without any, they count 1, 2, 3..."));
  cl::list<std::string> outputPaths(
      "output", cl::value_desc("Y.npy"), cl::cat(flags.category),
      cl::desc("One for each result; without any, the results are printed"));
  cl::opt<bool> isBenchmark(
      "benchmark", cl::cat(flags.category),
      cl::desc(
          "Print the time and share of copy speed, or the emulator's counts"));
  cl::opt<Backend> backend(
      "backend", cl::init(Backend::Cpu), cl::cat(flags.category),
      cl::desc("Where to run"),
      cl::values(
          clEnumValN(Backend::Cpu, "cpu", "This processor (the default)"),
          clEnumValN(Backend::Cuda, "cuda", "The first NVIDIA GPU"),
          clEnumValN(Backend::GpuEmulator, "gpu-emulator",
                     "The GPU code on this processor, for tests")));
  flags.parse(argc, argv, "Compiles a program and runs it on .npy files\n");
  llvm::ExitOnError &exitOnError = flags.exitOnError;

  bool isOnGpu = backend != Backend::Cpu;
  if (backend == Backend::Cuda && isBenchmark)
    exitOnError(llvm::createStringError(
        "--benchmark times the CPU; 'tools/dev gpu-kit' times a GPU"));
  if (isOnGpu)
    exitOnError(openDevice(
        backend == Backend::GpuEmulator ? findEmulator(argv[0]) : ""));

  Session session(flags);
  session.options.backend = backend.getValue();
  session.options.cubins = false;
  session.options.threadPool = true;
  OwningOpRef<ModuleOp> module = session.load(flags);
  if (!module)
    return EXIT_FAILURE;
  FailureOr<func::FuncOp> entry = findEntry(*module, flags.entry);
  if (failed(entry))
    return EXIT_FAILURE;
  if (size_t count = entry->getNumResults();
      !outputPaths.empty() && outputPaths.size() != count)
    exitOnError(llvm::createStringError(
        formatv("expected {0} output files, but got {1}: {2}", count,
                outputPaths.size(), llvm::join(outputPaths, ", "))));
  // The compiler reports an argument that no array can stand for.
  std::vector<Array> inputs;
  if (llvm::all_of(entry->getArgumentTypes(), isArrayType))
    inputs = exitOnError(getInputs(entry->getArgumentTypes(), inputPaths));
  refineArguments(*entry, llvm::map_to_vector(inputs, [](const Array &input) {
    return input.getType().getShape();
  }));
  FailureOr<Executable> executable =
      compileToExecutable(*module, session.options);
  if (failed(executable))
    return EXIT_FAILURE;

  std::vector<Array> outputs =
      exitOnError(allocateOutputs(*executable, inputs));
  std::vector<DLTensor> from = describe(inputs), to = describe(outputs);
  ReblockThreadPool pool = getThreadPool(flags.threads);
  auto run = [&] {
    exitOnError(toError(executable->run(from.data(), to.data(), &pool)));
  };
  auto runOnGpu = [&] { return runOnDevice(*executable, inputs, outputs); };
  if (isOnGpu && isBenchmark) {
    exitOnError(printEmulatorCounts(llvm::outs(), findEmulator(argv[0]),
                                    runOnGpu, inputs, outputs));
  } else if (isOnGpu) {
    exitOnError(runOnGpu());
  } else {
    if (isBenchmark)
      benchmark(llvm::outs(), run, inputs, outputs, flags.threads);
    run();
  }

  SmallVector<OutputFile> files;
  for (auto [path, output] : llvm::zip(outputPaths, outputs))
    files.push_back(
        {path, [array = &output](raw_ostream &os) { writeNpy(os, *array); }});
  std::vector<std::string> readPaths = inputPaths;
  readPaths.push_back(flags.file);
  exitOnError(writeOutputFiles(files, readPaths));
  if (outputPaths.empty() && !isBenchmark)
    for (const Array &output : outputs)
      output.print(llvm::outs());
  return EXIT_SUCCESS;
}
