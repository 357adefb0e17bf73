//===- Compiler.cpp - The C API of the compiler ---------------------------===//

#include "reblock-c/Compiler.h"

#include "mlir/CAPI/IR.h"
#include "mlir/CAPI/Support.h"
#include "reblock/Driver/Compiler.h"

using namespace mlir;
using namespace mlir::reblock;

struct MlirReblockExecutable : Executable {};

static LogicalResult parseOptions(MlirModule module, MlirStringRef text,
                                  CompileOptions &options) {
  std::string problem;
  llvm::raw_string_ostream os(problem);
  if (succeeded(options.parseFromString(unwrap(text), os)))
    return success();
  return emitError(unwrap(module).getLoc(), "cannot parse the options '")
         << unwrap(text) << "'" << (problem.empty() ? "" : ": ")
         << StringRef(problem).rtrim();
}

void mlirReblockRegisterPipelineDialects(MlirDialectRegistry registry) {
  registerPipelineDialects(*unwrap(registry));
}

void mlirRegisterReblockPasses() { registerReblockPasses(); }

MlirLogicalResult mlirReblockCompileToObjectFile(MlirModule module,
                                                 MlirStringRef options,
                                                 MlirStringCallback callback,
                                                 void *userData) {
  CompileOptions parsed;
  if (failed(parseOptions(module, options, parsed)))
    return mlirLogicalResultFailure();
  FailureOr<ObjectFile> object = compileToObjectFile(unwrap(module), parsed);
  if (failed(object))
    return mlirLogicalResultFailure();
  callback(wrap(object->bytes->getBuffer()), userData);
  return mlirLogicalResultSuccess();
}

MlirReblockExecutable *mlirReblockCompileToExecutable(MlirModule module,
                                                      MlirStringRef options) {
  CompileOptions parsed;
  if (failed(parseOptions(module, options, parsed)))
    return nullptr;
  FailureOr<Executable> executable =
      compileToExecutable(unwrap(module), parsed);
  return failed(executable) ? nullptr
                            : new MlirReblockExecutable{std::move(*executable)};
}

void mlirReblockExecutableDestroy(MlirReblockExecutable *executable) {
  delete executable;
}

const char *mlirReblockExecutableRun(const MlirReblockExecutable *executable,
                                     const DLTensor *inputs,
                                     const DLTensor *outputs, void *stream) {
  return executable->run(inputs, outputs, stream);
}

const char *
mlirReblockExecutableComputeShapes(const MlirReblockExecutable *executable,
                                   const DLTensor *inputs, DLTensor *outputs) {
  return executable->computeShapes(inputs, outputs);
}
