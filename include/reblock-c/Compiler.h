/*===- Compiler.h - The C API of the compiler ---------------------*- C -*-===*\
|*                                                                            *|
|* These functions compile a clone of `module`, and report errors through its *|
|* context's diagnostics. Nothing else may use that context meanwhile.        *|
|* `options` has the syntax of a pipeline's, such as "entry=main threads=1".  *|
|*                                                                            *|
\*===----------------------------------------------------------------------===*/

#ifndef REBLOCK_C_COMPILER_H
#define REBLOCK_C_COMPILER_H

#include "mlir-c/IR.h"
#include "reblock-c/ThreadPool.h"

#include <dlpack/dlpack.h>

#ifdef __cplusplus
extern "C" {
#endif

/* It may outlive the context, and any number of threads may call it at once. */
typedef struct MlirReblockExecutable MlirReblockExecutable;

/* Registers the dialects that the pipelines take, for parsing their input. */
MLIR_CAPI_EXPORTED void
mlirReblockRegisterPipelineDialects(MlirDialectRegistry registry);

/* Registers every pass and pipeline of reblock, for mlirParsePassPipeline. */
MLIR_CAPI_EXPORTED void mlirRegisterReblockPasses(void);

/* Passes the bytes of an object file to `callback`. */
MLIR_CAPI_EXPORTED MlirLogicalResult
mlirReblockCompileToObjectFile(MlirModule module, MlirStringRef options,
                               MlirStringCallback callback, void *userData);

/* Returns null after an error. */
MLIR_CAPI_EXPORTED MlirReblockExecutable *
mlirReblockCompileToExecutable(MlirModule module, MlirStringRef options);

MLIR_CAPI_EXPORTED void
mlirReblockExecutableDestroy(MlirReblockExecutable *executable);

/* The two functions of a compiled library. Each returns null, or a message that
   lasts until the thread's next call of any executable. */
MLIR_CAPI_EXPORTED const char *
mlirReblockExecutableRun(const MlirReblockExecutable *executable,
                         const DLTensor *inputs, const DLTensor *outputs,
                         void *stream);
MLIR_CAPI_EXPORTED const char *
mlirReblockExecutableComputeShapes(const MlirReblockExecutable *executable,
                                   const DLTensor *inputs, DLTensor *outputs);

#ifdef __cplusplus
}
#endif

#endif /* REBLOCK_C_COMPILER_H */
