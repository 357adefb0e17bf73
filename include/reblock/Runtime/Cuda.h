/*===- Cuda.h - What CUDA libraries call at run time --------------*- C -*-===*\
|*                                                                            *|
|* This is compiled into each library. It loads the NVIDIA driver on first    *|
|* use, so neither building nor loading a library needs anything from CUDA.   *|
|* A function returns null, or a message that lasts until the thread's next   *|
|* call. Each leaves the thread's current context as it found it.             *|
|*                                                                            *|
\*===----------------------------------------------------------------------===*/

#ifndef REBLOCK_RUNTIME_CUDA_H
#define REBLOCK_RUNTIME_CUDA_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct ReblockCudaPoolProperties;

/* The driver's functions, by their exported names. Handles and device addresses
   are pointers here, and each result is a CUresult. */
#define REBLOCK_CUDA_FUNCTIONS(X)                                              \
  X(cuInit, (unsigned flags))                                                  \
  X(cuGetErrorString, (int error, const char **text))                          \
  X(cuDeviceGet, (int *device, int ordinal))                                   \
  X(cuDeviceGetAttribute, (int *value, int attribute, int device))             \
  X(cuDevicePrimaryCtxRetain, (void **context, int device))                    \
  X(cuDevicePrimaryCtxRelease_v2, (int device))                                \
  X(cuCtxGetCurrent, (void **context))                                         \
  X(cuCtxGetDevice, (int *device))                                             \
  X(cuCtxGetId, (void *context, unsigned long long *id))                       \
  X(cuCtxPushCurrent_v2, (void *context))                                      \
  X(cuCtxPopCurrent_v2, (void **context))                                      \
  X(cuStreamCreate, (void **stream, unsigned flags))                           \
  X(cuStreamDestroy_v2, (void *stream))                                        \
  X(cuStreamGetCtx, (void *stream, void **context))                            \
  X(cuStreamSynchronize, (void *stream))                                       \
  X(cuThreadExchangeStreamCaptureMode, (int *mode))                            \
  X(cuMemAlloc_v2, (void **data, size_t bytes))                                \
  X(cuMemFree_v2, (void *data))                                                \
  X(cuMemPoolCreate,                                                           \
    (void **pool, const struct ReblockCudaPoolProperties *properties))         \
  X(cuMemPoolSetAttribute, (void *pool, int attribute, void *value))           \
  X(cuMemPoolDestroy, (void *pool))                                            \
  X(cuMemAllocFromPoolAsync,                                                   \
    (void **data, size_t bytes, void *pool, void *stream))                     \
  X(cuMemFreeAsync, (void *data, void *stream))                                \
  X(cuMemcpyHtoDAsync_v2,                                                      \
    (void *to, const void *from, size_t bytes, void *stream))                  \
  X(cuMemcpyDtoH_v2, (void *to, void *from, size_t bytes))                     \
  X(cuLibraryLoadData, (void **library, const void *code, int *jitOptions,     \
                        void **jitValues, unsigned numJitOptions,              \
                        int *options, void **values, unsigned numOptions))     \
  X(cuLibraryUnload, (void *library))                                          \
  X(cuLibraryGetModule, (void **module, void *library))                        \
  X(cuLibraryGetKernel, (void **kernel, void *library, const char *name))      \
  X(cuLibraryGetGlobal,                                                        \
    (void **data, size_t *bytes, void *library, const char *name))             \
  X(cuLaunchKernel,                                                            \
    (void *kernel, unsigned gridX, unsigned gridY, unsigned gridZ,             \
     unsigned blockX, unsigned blockY, unsigned blockZ, unsigned sharedBytes,  \
     void *stream, void **parameters, void **extra))

/* The values of cuda.h's enumerators. */
enum : int {
  ReblockCudaAllocationPinned = 1,
  ReblockCudaLocationDevice = 1,
  ReblockCudaStreamNonBlocking = 1,
  ReblockCudaCaptureRelaxed = 2,
  ReblockCudaPoolReleaseThreshold = 4,
  ReblockCudaAttributeMajor = 75,
  ReblockCudaAttributeMinor = 76,
  ReblockCudaAttributeHasPools = 115,
};

/* CUmemPoolProps. */
struct ReblockCudaPoolProperties {
  int allocationType, handleTypes, locationType, device;
  uint64_t reserved[9];
};

struct ReblockCudaDriver {
/* NOLINTNEXTLINE(bugprone-macro-parentheses): this is a declarator. */
#define REBLOCK_DECLARE(name, parameters) int(*name) parameters;
  /* NOLINTNEXTLINE(readability-identifier-naming): the names are CUDA's. */
  REBLOCK_CUDA_FUNCTIONS(REBLOCK_DECLARE)
#undef REBLOCK_DECLARE
};

/* The code follows this header, and then null bytes up to a multiple of the
   header's size, at least one. */
struct ReblockCudaCode {
  /* 90 for an sm_90 cubin, and 0 for PTX. */
  uint64_t architecture;
  uint64_t byteCount;
};

/* Any cubins follow this header, and then the PTX. */
struct ReblockCudaImage {
  /* What has been loaded on each device; null at first. */
  alignas(16) struct ReblockCudaDevice *devices;
};

/* Where one call of a library runs: in the context of `stream`. For a default
   stream, that is the current context if it is on `device`, or else the primary
   one there. */
struct ReblockCudaCall {
  struct ReblockCudaImage *image;
  void *stream;
  /* The ordinal of the tensors' device, or -1 if any will do. */
  int32_t device;
};

/* A kernel's parameter that points to host memory. */
struct ReblockCudaUpload {
  int64_t parameterIndex, byteCount;
};

/* The kernel reblock_store(to, byteCount, bytes) takes this many bytes by
 * value. */
enum : int { ReblockCudaChunkBytes = 3968 };

const char *reblockCudaGetDriver(const struct ReblockCudaDriver **driver);
/* The message for the result of `action`, or null if that succeeded. */
const char *reblockCudaCheck(int result, const char *action);

/* These three queue their work on the stream, and may be captured in a graph.
 */
const char *reblockCudaLaunch(const struct ReblockCudaCall *call,
                              const char *name, int64_t grid, int64_t block,
                              int32_t sharedBytes, void **parameters,
                              const struct ReblockCudaUpload *uploads,
                              int64_t uploadCount);
const char *reblockCudaAllocate(const struct ReblockCudaCall *call, void **data,
                                int64_t byteCount);
const char *reblockCudaFree(void *data, const struct ReblockCudaCall *call);

/* Fills the image's global `name`, unless that is done in the call's context.
 */
const char *reblockCudaDefineConstant(const struct ReblockCudaCall *call,
                                      const char *name, const void *data);

void reblockCudaUnload(struct ReblockCudaImage *image);

#ifdef __cplusplus
}
#endif

#endif /* REBLOCK_RUNTIME_CUDA_H */
