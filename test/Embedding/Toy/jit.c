/* Compiles a module in memory through the C API, and calls it. */

#include "reblock-c/Compiler.h"

#include <stdio.h>

static const char program[] =
    "func.func @main(%x: tensor<3xi32>) -> tensor<5xi32> {\n"
    "  %y = reblock.pad %x low [2] high [0] mode wrap\n"
    "      : tensor<3xi32> -> tensor<5xi32>\n"
    "  return %y : tensor<5xi32>\n"
    "}";

static void printMagic(MlirStringRef bytes, void *file) {
  fprintf(file, "object: %.3s\n", bytes.data + 1);
}

int main(void) {
  MlirDialectRegistry registry = mlirDialectRegistryCreate();
  mlirReblockRegisterPipelineDialects(registry);
  MlirContext context = mlirContextCreateWithRegistry(registry, true);
  mlirDialectRegistryDestroy(registry);
  MlirModule module =
      mlirModuleCreateParse(context, mlirStringRefCreateFromCString(program));

  if (mlirReblockCompileToExecutable(
          module, mlirStringRefCreateFromCString("thread=1")))
    return 1;
  mlirReblockCompileToObjectFile(
      module, mlirStringRefCreateFromCString("triple=aarch64-linux-android29"),
      printMagic, stdout);
  MlirStringRef options = mlirStringRefCreateFromCString("threads=1");
  MlirReblockExecutable *executable =
      mlirReblockCompileToExecutable(module, options);
  mlirModuleDestroy(module);
  mlirContextDestroy(context);
  if (!executable)
    return 1;

  int32_t x[] = {1, 2, 3}, y[5] = {};
  int64_t inputShape[] = {3}, outputShape[1];
  DLTensor input = {x, {kDLCPU, 0}, 1, {kDLInt, 32, 1}, inputShape, nullptr, 0};
  DLTensor output = {.data = y, .shape = outputShape};
  const char *message =
      mlirReblockExecutableComputeShapes(executable, &input, &output);
  if (!message)
    message = mlirReblockExecutableRun(executable, &input, &output, nullptr);
  mlirReblockExecutableDestroy(executable);
  printf("result: %d %d %d %d %d\n", y[0], y[1], y[2], y[3], y[4]);
  return message != nullptr;
}
