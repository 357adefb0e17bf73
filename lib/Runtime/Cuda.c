/*===- Cuda.c - What CUDA libraries call at run time ----------------------===*/

/* The linker step puts the header's text before this file's. */
#ifndef REBLOCK_RUNTIME_CUDA_H
#include "reblock/Runtime/Cuda.h"
#endif

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A constant that has been copied into one context. */
struct Constant {
  struct Constant *next;
  unsigned long long contextId;
  const char *name;
};

/* An image's resources on one device. Handles are null until they are needed.
 */
struct ReblockCudaDevice {
  struct ReblockCudaDevice *next;
  int handle, hasPools;
  void *primaryContext, *library, *pool;
  struct Constant *constants;
};

static struct ReblockCudaDriver cuda;
/* Guards the driver's loading, and each image's devices. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static thread_local char message[512];
static const char outOfMemory[] = "cannot allocate host memory";

const char *reblockCudaCheck(int result, const char *action) {
  if (result == 0)
    return nullptr;
  const char *text = nullptr;
  cuda.cuGetErrorString(result, &text);
  snprintf(message, sizeof message, "CUDA cannot %s: %s (error %d)", action,
           text ? text : "unknown error", result);
  return message;
}

/* A failure is not remembered, since its cause may pass. */
static const char *loadDriver(void) {
  static void *handle;
  static bool isLoaded;
  if (isLoaded)
    return nullptr;
  if (!handle)
    handle = dlopen("libcuda.so.1", RTLD_NOW);
  if (!handle) {
    snprintf(message, sizeof message, "cannot load the NVIDIA driver: %s",
             dlerror());
    return message;
  }
  const char *failure = nullptr;
#define REBLOCK_BIND(name, parameters)                                         \
  *(void **)&cuda.name = dlsym(handle, #name);                                 \
  if (!cuda.name)                                                              \
    failure = "the NVIDIA driver lacks " #name "; one for CUDA 12 is needed";
  REBLOCK_CUDA_FUNCTIONS(REBLOCK_BIND)
  if (!failure)
    failure = reblockCudaCheck(cuda.cuInit(0), "find a device");
  isLoaded = !failure;
  return failure;
}

const char *reblockCudaGetDriver(const struct ReblockCudaDriver **driver) {
  pthread_mutex_lock(&mutex);
  const char *failure = loadDriver();
  pthread_mutex_unlock(&mutex);
  *driver = &cuda;
  return failure;
}

static const char *getDevice(struct ReblockCudaImage *image, int handle,
                             struct ReblockCudaDevice **device) {
  for (*device = image->devices; *device; *device = (*device)->next)
    if ((*device)->handle == handle)
      return nullptr;
  int hasPools = 0;
  int result = cuda.cuDeviceGetAttribute(&hasPools,
                                         ReblockCudaAttributeHasPools, handle);
  if (result != 0)
    return reblockCudaCheck(result, "query the device");
  *device = malloc(sizeof **device);
  if (!*device)
    return outOfMemory;
  **device = (struct ReblockCudaDevice){
      .next = image->devices, .handle = handle, .hasPools = hasPools};
  image->devices = *device;
  return nullptr;
}

static void popContext(void) {
  void *context = nullptr;
  cuda.cuCtxPopCurrent_v2(&context);
}

static int getContextDevice(void *context, int *handle) {
  int result = cuda.cuCtxPushCurrent_v2(context);
  if (result != 0)
    return result;
  result = cuda.cuCtxGetDevice(handle);
  popContext();
  return result;
}

static const char *findContext(const struct ReblockCudaCall *call,
                               void **context,
                               struct ReblockCudaDevice **device) {
  /* Null, CU_STREAM_LEGACY or CU_STREAM_PER_THREAD. */
  bool isDefaultStream = (uintptr_t)call->stream <= 2;
  int handle = 0, contextHandle = 0;
  int result = cuda.cuDeviceGet(&handle, call->device < 0 ? 0 : call->device);
  if (result != 0)
    return reblockCudaCheck(result, "find the tensors' device");
  result = isDefaultStream ? cuda.cuCtxGetCurrent(context)
                           : cuda.cuStreamGetCtx(call->stream, context);
  if (result == 0 && *context)
    result = getContextDevice(*context, &contextHandle);
  if (result != 0)
    return reblockCudaCheck(result, "find the stream's context");
  if (*context && (call->device < 0 || contextHandle == handle))
    return getDevice(call->image, contextHandle, device);
  if (!isDefaultStream) {
    snprintf(
        message, sizeof message,
        "expected a stream on the tensors' device %d, but got one on device %d",
        call->device, contextHandle);
    return message;
  }
  const char *failure = getDevice(call->image, handle, device);
  if (failure)
    return failure;
  if (!(*device)->primaryContext)
    result = cuda.cuDevicePrimaryCtxRetain(&(*device)->primaryContext, handle);
  *context = (*device)->primaryContext;
  return reblockCudaCheck(result, "make a context");
}

/* Loads a cubin for the device, or else has the driver compile the PTX. */
static const char *loadLibrary(const struct ReblockCudaImage *image,
                               struct ReblockCudaDevice *device) {
  int major = 0, minor = 0;
  cuda.cuDeviceGetAttribute(&major, ReblockCudaAttributeMajor, device->handle);
  cuda.cuDeviceGetAttribute(&minor, ReblockCudaAttributeMinor, device->handle);
  for (const struct ReblockCudaCode *code = (const void *)(image + 1);;
       code += 2 + code->byteCount / sizeof *code) {
    int architecture = (int)code->architecture;
    if (architecture != 0 &&
        (architecture / 10 != major || architecture % 10 > minor))
      continue;
    void *library = nullptr, *module = nullptr;
    int result = cuda.cuLibraryLoadData(&library, code + 1, nullptr, nullptr, 0,
                                        nullptr, nullptr, 0);
    if (result == 0) {
      /* Loading is lazy, so only this shows that the driver takes the code. */
      result = cuda.cuLibraryGetModule(&module, library);
      if (result == 0)
        device->library = library;
      else
        cuda.cuLibraryUnload(library);
    }
    if (result == 0 || architecture == 0)
      return reblockCudaCheck(result, "load the kernels");
  }
}

/* The default pool would return its memory at each synchronization. */
static const char *createPool(struct ReblockCudaDevice *device) {
  struct ReblockCudaPoolProperties properties = {
      .allocationType = ReblockCudaAllocationPinned,
      .locationType = ReblockCudaLocationDevice,
      .device = device->handle};
  uint64_t keptBytes = (uint64_t)1 << 30;
  int result = cuda.cuMemPoolCreate(&device->pool, &properties);
  if (result == 0)
    result = cuda.cuMemPoolSetAttribute(
        device->pool, ReblockCudaPoolReleaseThreshold, &keptBytes);
  return reblockCudaCheck(result, "make a memory pool");
}

enum Resource : uint8_t { Library, Pool };

/* Makes the call's context current, and its device have `resource`. After a
   success, the caller pops the context. */
static const char *enterContext(const struct ReblockCudaCall *call,
                                enum Resource resource,
                                struct ReblockCudaDevice **device) {
  void *context = nullptr;
  pthread_mutex_lock(&mutex);
  const char *failure = loadDriver();
  if (!failure)
    failure = findContext(call, &context, device);
  if (!failure)
    failure = reblockCudaCheck(cuda.cuCtxPushCurrent_v2(context),
                               "enter the context");
  if (!failure &&
      (resource == Library ? !(*device)->library
                           : (*device)->hasPools && !(*device)->pool)) {
    /* This is done once, and is no part of a graph that is being captured. */
    int mode = ReblockCudaCaptureRelaxed;
    cuda.cuThreadExchangeStreamCaptureMode(&mode);
    failure = resource == Library ? loadLibrary(call->image, *device)
                                  : createPool(*device);
    cuda.cuThreadExchangeStreamCaptureMode(&mode);
    if (failure)
      popContext();
  }
  pthread_mutex_unlock(&mutex);
  return failure;
}

const char *reblockCudaAllocate(const struct ReblockCudaCall *call, void **data,
                                int64_t byteCount) {
  struct ReblockCudaDevice *device = nullptr;
  const char *failure = enterContext(call, Pool, &device);
  if (failure)
    return failure;
  size_t size = byteCount ? byteCount : 1;
  int result =
      device->hasPools
          ? cuda.cuMemAllocFromPoolAsync(data, size, device->pool, call->stream)
          : cuda.cuMemAlloc_v2(data, size);
  popContext();
  return reblockCudaCheck(result, "allocate memory");
}

/* This runs after failures too, so it reports none of its own. */
const char *reblockCudaFree(void *data, const struct ReblockCudaCall *call) {
  struct ReblockCudaDevice *device = nullptr;
  if (enterContext(call, Pool, &device))
    return nullptr;
  if (device->hasPools) {
    cuda.cuMemFreeAsync(data, call->stream);
  } else {
    cuda.cuStreamSynchronize(call->stream);
    cuda.cuMemFree_v2(data);
  }
  popContext();
  return nullptr;
}

static const char *launchKernel(const struct ReblockCudaCall *call,
                                const char *name, int64_t grid, int64_t block,
                                int32_t sharedBytes, void **parameters) {
  struct ReblockCudaDevice *device = nullptr;
  const char *failure = enterContext(call, Library, &device);
  if (failure)
    return failure;
  void *kernel = nullptr;
  int result = cuda.cuLibraryGetKernel(&kernel, device->library, name);
  if (result == 0)
    result = cuda.cuLaunchKernel(kernel, grid, 1, 1, block, 1, 1, sharedBytes,
                                 call->stream, parameters, nullptr);
  popContext();
  return reblockCudaCheck(result, "launch a kernel");
}

/* Passes the bytes as kernel parameters, which the driver copies at once. A
   memcpy may synchronize, or read them after the call or in a graph's replay.
 */
static const char *storeByValue(const struct ReblockCudaCall *call, char *to,
                                const char *from, int64_t byteCount) {
  enum : int { BlockSize = 128 };
  const char *failure = nullptr;
  for (int64_t offset = 0; offset < byteCount && !failure;
       offset += ReblockCudaChunkBytes) {
    char chunk[ReblockCudaChunkBytes] = {}, *start = to + offset;
    int32_t count = (int32_t)(byteCount - offset < ReblockCudaChunkBytes
                                  ? byteCount - offset
                                  : ReblockCudaChunkBytes);
    memcpy(chunk, from + offset, count);
    void *parameters[] = {(void *)&start, &count, chunk};
    failure =
        launchKernel(call, "reblock_store", (count + BlockSize - 1) / BlockSize,
                     BlockSize, 0, parameters);
  }
  return failure;
}

const char *reblockCudaLaunch(const struct ReblockCudaCall *call,
                              const char *name, int64_t grid, int64_t block,
                              int32_t sharedBytes, void **parameters,
                              const struct ReblockCudaUpload *uploads,
                              int64_t uploadCount) {
  const char *failure = nullptr;
  int64_t allocationCount = 0;
  while (!failure && allocationCount < uploadCount) {
    const struct ReblockCudaUpload *upload = &uploads[allocationCount];
    void **pointer = (void **)parameters[upload->parameterIndex];
    const void *host = *pointer;
    failure = reblockCudaAllocate(call, pointer, upload->byteCount);
    if (failure)
      break;
    ++allocationCount;
    failure = storeByValue(call, *pointer, host, upload->byteCount);
  }
  if (!failure)
    failure = launchKernel(call, name, grid, block, sharedBytes, parameters);
  while (allocationCount-- != 0)
    reblockCudaFree(
        *(void **)parameters[uploads[allocationCount].parameterIndex], call);
  return failure;
}

/* A stream of its own keeps the copy out of the caller's work, and out of a
   graph that is being captured. */
static int copyConstant(void *library, const char *name, const void *data) {
  void *global = nullptr, *stream = nullptr;
  size_t byteCount = 0;
  int mode = ReblockCudaCaptureRelaxed;
  cuda.cuThreadExchangeStreamCaptureMode(&mode);
  int result = cuda.cuLibraryGetGlobal(&global, &byteCount, library, name);
  if (result == 0)
    result = cuda.cuStreamCreate(&stream, ReblockCudaStreamNonBlocking);
  if (result == 0)
    result = cuda.cuMemcpyHtoDAsync_v2(global, data, byteCount, stream);
  if (result == 0)
    result = cuda.cuStreamSynchronize(stream);
  if (stream)
    cuda.cuStreamDestroy_v2(stream);
  cuda.cuThreadExchangeStreamCaptureMode(&mode);
  return result;
}

static const char *defineConstant(struct ReblockCudaDevice *device,
                                  const char *name, const void *data) {
  struct Constant added = {.next = device->constants, .name = name};
  int result = cuda.cuCtxGetId(nullptr, &added.contextId);
  for (struct Constant *known = device->constants; known && result == 0;
       known = known->next)
    if (known->name == name && known->contextId == added.contextId)
      return nullptr;
  if (result == 0)
    result = copyConstant(device->library, name, data);
  if (result != 0)
    return reblockCudaCheck(result, "copy a constant to the device");
  struct Constant *constant = malloc(sizeof added);
  if (!constant)
    return outOfMemory;
  *constant = added;
  device->constants = constant;
  return nullptr;
}

const char *reblockCudaDefineConstant(const struct ReblockCudaCall *call,
                                      const char *name, const void *data) {
  struct ReblockCudaDevice *device = nullptr;
  const char *failure = enterContext(call, Library, &device);
  if (failure)
    return failure;
  pthread_mutex_lock(&mutex);
  failure = defineConstant(device, name, data);
  pthread_mutex_unlock(&mutex);
  popContext();
  return failure;
}

/* None of these calls needs a context. At the process's end they may fail. */
void reblockCudaUnload(struct ReblockCudaImage *image) {
  while (image->devices) {
    struct ReblockCudaDevice *device = image->devices;
    image->devices = device->next;
    if (device->library)
      cuda.cuLibraryUnload(device->library);
    if (device->pool)
      cuda.cuMemPoolDestroy(device->pool);
    if (device->primaryContext)
      cuda.cuDevicePrimaryCtxRelease_v2(device->handle);
    while (device->constants) {
      struct Constant *constant = device->constants;
      device->constants = constant->next;
      free(constant);
    }
    free(device);
  }
}
