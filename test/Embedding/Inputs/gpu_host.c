/* The functions that upstream's --gpu-to-llvm calls, on the emulator's driver.
 */

#include "reblock/Runtime/Cuda.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct ReblockCudaDriver *cuda;

static void check(const char *message) {
  if (message) {
    puts(message);
    exit(EXIT_FAILURE);
  }
}

/* The module's constructor calls this first. */
void *mgpuModuleLoad(const void *code, size_t codeBytes) {
  void *context = nullptr, *library = nullptr;
  check(reblockCudaGetDriver(&cuda));
  cuda->cuDevicePrimaryCtxRetain(&context, 0);
  cuda->cuCtxPushCurrent_v2(context);
  struct ReblockCudaCode *image = malloc(sizeof *image + codeBytes);
  image->byteCount = codeBytes;
  memcpy(image + 1, code, codeBytes);
  int result = cuda->cuLibraryLoadData(&library, image + 1, nullptr, nullptr, 0,
                                       nullptr, nullptr, 0);
  free(image);
  check(reblockCudaCheck(result, "load"));
  return library;
}

void mgpuModuleUnload(void *library) {}

void *mgpuModuleGetFunction(void *library, const char *name) {
  void *kernel = nullptr;
  check(reblockCudaCheck(cuda->cuLibraryGetKernel(&kernel, library, name),
                         "find a kernel"));
  return kernel;
}

void mgpuLaunchKernel(void *kernel, intptr_t gridX, intptr_t gridY,
                      intptr_t gridZ, intptr_t blockX, intptr_t blockY,
                      intptr_t blockZ, int32_t sharedBytes, void *stream,
                      void **parameters, void **extra, size_t parameterCount) {
  printf("launch on stream %d\n", *(int *)stream);
  check(reblockCudaCheck(
      cuda->cuLaunchKernel(kernel, gridX, gridY, gridZ, blockX, blockY, blockZ,
                           sharedBytes, nullptr, parameters, extra),
      "launch"));
}

void *mgpuStreamCreate(void) {
  static int count;
  int *stream = malloc(sizeof *stream);
  *stream = ++count;
  return stream;
}

void mgpuStreamSynchronize(void *stream) {}
void mgpuStreamDestroy(void *stream) { free(stream); }

void *mgpuMemAlloc(uint64_t bytes, void *stream, bool isHostShared) {
  void *data = nullptr;
  check(reblockCudaCheck(cuda->cuMemAlloc_v2(&data, bytes), "allocate"));
  return data;
}

void mgpuMemFree(void *data, void *stream) { cuda->cuMemFree_v2(data); }

/* The emulator's device memory is in this process. */
void mgpuMemcpy(void *to, const void *from, size_t bytes, void *stream) {
  memcpy(to, from, bytes);
}
