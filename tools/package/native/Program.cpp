//===- Program.cpp - A function of a user's module ------------------------===//

#include "Program.h"

#include "DataTypes.h"
#include "Driver/Entry.h"
#include "Driver/ThreadPool.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Pass/PassManager.h"
#include "reblock/Codegen/DLPack.h"
#include "reblock/Import/Passes.h"
#include "reblock/Transforms/Passes.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::reblock;
using namespace mlir::reblock::python;

Program::Program(Module source, StringRef entryName, StringRef options)
    : module(std::move(source)), options(options) {
  runCompiler(*module.context, [&]() -> LogicalResult {
    Location nowhere = UnknownLoc::get(module.context.get());
    CompileOptions parsed;
    std::string problem;
    llvm::raw_string_ostream os(problem);
    if (failed(parsed.parseFromString(options, os)))
      return emitError(nowhere, "cannot parse the options '")
             << options << "': " << problem;
    threadCount = parsed.threads;
    if (threadCount > kMaxThreadCount)
      return emitError(nowhere, "expected at most ")
             << kMaxThreadCount << " threads, but got " << threadCount;
    entry = findEntry(*module.op, entryName).value_or(nullptr);
    return success(entry != nullptr);
  });
}

void Program::compileIfRanked() {
  if (llvm::none_of(entry.getArgumentTypes(),
                    llvm::IsaPred<UnrankedTensorType>))
    getKernel({}, /*isOnGpu=*/false);
}

std::shared_ptr<Program> Program::differentiate(ArrayRef<int64_t> indices) {
  if (std::shared_ptr<Program> known = gradients[indices])
    return known;
  Module gradient{module.context, nullptr};
  std::string name = (entry.getName() + "_vjp").str();
  runCompiler(*module.context, [&] {
    gradient.op = module.op->clone();
    isolateEntry(*gradient.op,
                 gradient.op->lookupSymbol<func::FuncOp>(entry.getName()));
    PassManager passes(module.context.get());
    passes.addPass(createImportPass({.strict = true, .only = {}}));
    passes.addPass(createVjpPass({llvm::to_vector_of<unsigned>(indices)}));
    return passes.run(*gradient.op);
  });
  auto program = std::make_shared<Program>(std::move(gradient), name, options);
  return gradients[indices] = program;
}

StringRef Program::getArgumentType(unsigned index) {
  Type type = getElementTypeOrSelf(entry.getArgumentTypes()[index]);
  return type.isIndex() ? "int64" : DataType::get(type).name;
}

std::shared_ptr<const Kernel> Program::bind(Arguments &arguments) {
  if (arguments.tensors.size() != getArgumentCount())
    throw nanobind::type_error(llvm::formatv("expected {0} arrays, but got {1}",
                                             getArgumentCount(),
                                             arguments.tensors.size())
                                   .str()
                                   .c_str());
  if (!llvm::all_of(arguments.tensors, isCompact))
    return nullptr;
  return getKernel(arguments.tensors, arguments.isOnGpu);
}

std::shared_ptr<const Kernel> Program::getKernel(ArrayRef<DLTensor> inputs,
                                                 bool isOnGpu) {
  SmallVector<int64_t> key{isOnGpu};
  SmallVector<ArrayRef<int64_t>> shapes;
  for (auto [input, type] : llvm::zip(inputs, entry.getArgumentTypes())) {
    shapes.emplace_back(input.shape, input.ndim);
    if (auto unranked = dyn_cast<UnrankedTensorType>(type)) {
      key.push_back(input.ndim);
      key.append(getRefinedShape(unranked.getElementType(), shapes.back()));
    }
  }
  std::shared_ptr<const Kernel> kernel = kernels[key];
  if (kernel)
    return kernel;
  runCompiler(*module.context, [&] {
    OwningOpRef<ModuleOp> refined = module.op->clone();
    refineArguments(refined->lookupSymbol<func::FuncOp>(entry.getName()),
                    shapes);
    CompileOptions parsed;
    (void)parsed.parseFromString(options);
    parsed.entry = entry.getName().str();
    kernel = compileKernel(*refined, parsed, isOnGpu).value_or(nullptr);
    return success(kernel != nullptr);
  });
  return kernels[key] = kernel;
}
