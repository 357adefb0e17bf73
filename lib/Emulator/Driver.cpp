//===- Driver.cpp - A stand-in for the NVIDIA driver, for tests -----------===//
//
// Built as libcuda.so.1, this runs the real launch code and the real NVVM IR on
// the host. It has two devices, of which the second lacks memory pools. It
// rejects what a driver would: launches past CUDA's limits, calls in the wrong
// context or during a capture, and accesses that are misaligned or outside a
// buffer. It says nothing about instruction selection or speed.
//
//===----------------------------------------------------------------------===//

#include "ThreadBlock.h"
#include "reblock/Runtime/Cuda.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/Process.h"

#include <mutex>

using mlir::reblock::CudaResult;
using mlir::reblock::DeviceMemory;
using mlir::reblock::EmulatorStatistics;
using mlir::reblock::HostKernel;
using mlir::reblock::HostLibrary;
using mlir::reblock::LaunchConfig;
using enum CudaResult;

/// What tests call beside the runtime's functions.
#define REBLOCK_TEST_FUNCTIONS(X)                                              \
  X(cuMemAllocManaged, (void **data, size_t bytes, unsigned flags))            \
  X(cuMemAllocHost_v2, (void **data, size_t bytes))                            \
  X(cuStreamBeginCapture_v2, (void *stream, int mode))                         \
  X(cuStreamEndCapture, (void *stream, void **graph))                          \
  X(cuGraphInstantiateWithFlags,                                               \
    (void **executable, void *graph, unsigned long long flags))                \
  X(cuGraphLaunch, (void *executable, void *stream))

// NOLINTBEGIN(readability-identifier-naming): these names are the driver's.
extern "C" {
// NOLINTNEXTLINE(bugprone-macro-parentheses): this is a declarator.
#define REBLOCK_DECLARE(name, parameters)                                      \
  [[gnu::visibility("default")]] int name parameters;
REBLOCK_CUDA_FUNCTIONS(REBLOCK_DECLARE)
REBLOCK_TEST_FUNCTIONS(REBLOCK_DECLARE)
}
// NOLINTEND(readability-identifier-naming)

namespace {
/// Each device has only its primary context.
struct Context {
  int device;
  bool hasPools;
};

using Graph = std::vector<std::function<CudaResult()>>;

struct Stream {
  Context *context;
  std::unique_ptr<Graph> capturedGraph = {};
};

struct Driver {
  std::mutex mutex;
  std::array<Context, 2> contexts{{{0, true}, {1, false}}};
  DeviceMemory memory;
  EmulatorStatistics statistics = {};
  bool countsTraffic = false;
  unsigned captureCount = 0;
};
} // namespace

// Never destroyed, since libraries call it from their own destructors.
static Driver &driver = *new Driver;
static thread_local std::array<Context *, 16> contextStack;
static thread_local size_t contextCount;
static thread_local int captureMode;

static Context *getCurrentContext() {
  return contextCount == 0 ? nullptr : contextStack[contextCount - 1];
}

static bool isDevice(int device) {
  return 0 <= device && device < std::ssize(driver.contexts);
}

/// Null for a default stream.
static Stream *toStream(void *handle) {
  return reinterpret_cast<uintptr_t>(handle) <= 2
             ? nullptr
             : static_cast<Stream *>(handle);
}

static Graph *getCapturedGraph(void *handle) {
  Stream *stream = toStream(handle);
  return stream ? stream->capturedGraph.get() : nullptr;
}

/// Runs `work` under the lock, in the current context, which must be the
/// stream's.
static int runInContext(void *handle,
                        llvm::function_ref<CudaResult(int)> work) {
  Context *context = getCurrentContext();
  if (!context || (toStream(handle) && toStream(handle)->context != context))
    return InvalidContext;
  std::scoped_lock lock(driver.mutex);
  return work(context->device);
}

/// Runs `work` now, or adds it to the graph that the stream captures.
static CudaResult enqueue(void *stream, std::function<CudaResult()> work) {
  Graph *graph = getCapturedGraph(stream);
  if (!graph)
    return work();
  graph->push_back(std::move(work));
  return Success;
}

/// Whether a call that no graph can hold is an error now.
static bool isCapturing() {
  return driver.captureCount != 0 && captureMode != ReblockCudaCaptureRelaxed;
}

static CudaResult allocate(void **data, size_t bytes, int device) {
  *data = driver.memory.allocate(bytes, device);
  return *data ? Success : OutOfMemory;
}

static int countResources(int change) {
  std::scoped_lock lock(driver.mutex);
  driver.statistics.resourceCount += change;
  return Success;
}

void reblockEmulatorTakeStatistics(EmulatorStatistics *statistics) {
  std::scoped_lock lock(driver.mutex);
  *statistics = driver.statistics;
  driver.statistics = {{}, {}, 0, statistics->resourceCount};
  driver.countsTraffic = true;
  statistics->resourceCount +=
      static_cast<int64_t>(driver.memory.getAllocationCount());
}

int cuInit(unsigned flags) {
  if (llvm::sys::Process::GetEnv("CUDA_VISIBLE_DEVICES") == "-1")
    return NoDevice;
  return flags == 0 ? Success : InvalidValue;
}

int cuGetErrorString(int error, const char **text) {
  static const std::map<int, const char *> kTexts{
      {InvalidValue, "invalid argument"},
      {OutOfMemory, "out of memory"},
      {NoDevice, "no CUDA-capable device is detected"},
      {InvalidDevice, "invalid device ordinal"},
      {InvalidImage, "the emulator takes only libraries made for it"},
      {InvalidContext, "invalid device context"},
      {NotFound, "named symbol not found"},
      {IllegalAddress, "an illegal memory access was encountered"},
      {MisalignedAddress, "misaligned address"},
      {LaunchFailed, "threads race in shared memory, or some miss a barrier"},
      {NotSupported, "operation not supported"},
      {CaptureUnsupported, "operation not permitted when stream is capturing"}};
  auto it = kTexts.find(error);
  *text = it == kTexts.end() ? nullptr : it->second;
  return *text ? Success : InvalidValue;
}

int cuDeviceGet(int *device, int ordinal) {
  *device = ordinal;
  return isDevice(ordinal) ? Success : InvalidDevice;
}

int cuDeviceGetAttribute(int *value, int attribute, int device) {
  if (!isDevice(device))
    return InvalidDevice;
  switch (attribute) {
  case ReblockCudaAttributeMajor:
    *value = 9;
    return Success;
  case ReblockCudaAttributeMinor:
    *value = 0;
    return Success;
  case ReblockCudaAttributeHasPools:
    *value = driver.contexts[device].hasPools;
    return Success;
  default:
    return InvalidValue;
  }
}

int cuDevicePrimaryCtxRetain(void **context, int device) {
  if (!isDevice(device))
    return InvalidDevice;
  *context = &driver.contexts[device];
  return countResources(1);
}

int cuDevicePrimaryCtxRelease_v2(int device) {
  return isDevice(device) ? countResources(-1) : InvalidDevice;
}

int cuCtxGetCurrent(void **context) {
  *context = getCurrentContext();
  return Success;
}

int cuCtxGetDevice(int *device) {
  return runInContext(nullptr, [&](int current) {
    *device = current;
    return Success;
  });
}

int cuCtxGetId(void *context, unsigned long long *id) {
  *id = reinterpret_cast<uintptr_t>(context ? context : getCurrentContext());
  return *id != 0 ? Success : InvalidContext;
}

int cuCtxPushCurrent_v2(void *context) {
  if (!context || contextCount == contextStack.size())
    return InvalidContext;
  contextStack[contextCount++] = static_cast<Context *>(context);
  return Success;
}

int cuCtxPopCurrent_v2(void **context) {
  if (contextCount == 0)
    return InvalidContext;
  *context = contextStack[--contextCount];
  return Success;
}

int cuStreamCreate(void **stream, unsigned) {
  if (!getCurrentContext())
    return InvalidContext;
  *stream = new Stream{getCurrentContext()};
  return countResources(1);
}

int cuStreamDestroy_v2(void *stream) {
  delete toStream(stream);
  return countResources(-1);
}

int cuStreamGetCtx(void *stream, void **context) {
  *context = toStream(stream) ? toStream(stream)->context : getCurrentContext();
  return *context ? Success : InvalidContext;
}

int cuStreamSynchronize(void *stream) {
  return runInContext(stream, [&](int) {
    return isCapturing() || getCapturedGraph(stream) ? CaptureUnsupported
                                                     : Success;
  });
}

int cuThreadExchangeStreamCaptureMode(int *mode) {
  std::swap(*mode, captureMode);
  return Success;
}

int cuStreamBeginCapture_v2(void *stream, int) {
  return runInContext(stream, [&](int) {
    if (!toStream(stream) || getCapturedGraph(stream))
      return CaptureUnsupported;
    toStream(stream)->capturedGraph = std::make_unique<Graph>();
    ++driver.captureCount;
    return Success;
  });
}

int cuStreamEndCapture(void *stream, void **graph) {
  return runInContext(stream, [&](int) {
    if (!getCapturedGraph(stream))
      return InvalidValue;
    *graph = toStream(stream)->capturedGraph.release();
    --driver.captureCount;
    return Success;
  });
}

int cuGraphInstantiateWithFlags(void **executable, void *graph,
                                unsigned long long) {
  *executable = graph;
  return Success;
}

int cuGraphLaunch(void *executable, void *stream) {
  return runInContext(stream, [&](int) {
    for (const auto &work : *static_cast<Graph *>(executable))
      if (CudaResult result = work())
        return result;
    return Success;
  });
}

int cuMemAlloc_v2(void **data, size_t bytes) {
  return runInContext(nullptr, [&](int device) {
    return isCapturing() ? CaptureUnsupported : allocate(data, bytes, device);
  });
}

int cuMemAllocManaged(void **data, size_t bytes, unsigned) {
  return cuMemAllocHost_v2(data, bytes);
}

int cuMemAllocHost_v2(void **data, size_t bytes) {
  return runInContext(nullptr, [&](int) {
    return allocate(data, bytes, DeviceMemory::kEveryDevice);
  });
}

int cuMemFree_v2(void *data) {
  return runInContext(nullptr, [&](int) {
    if (isCapturing())
      return CaptureUnsupported;
    return driver.memory.deallocate(data) ? Success : InvalidValue;
  });
}

int cuMemPoolCreate(void **pool, const ReblockCudaPoolProperties *properties) {
  if (!isDevice(properties->device) ||
      !driver.contexts[properties->device].hasPools)
    return NotSupported;
  *pool = &driver.contexts[properties->device];
  return countResources(1);
}

int cuMemPoolSetAttribute(void *, int attribute, void *) {
  return attribute == ReblockCudaPoolReleaseThreshold ? Success : InvalidValue;
}

int cuMemPoolDestroy(void *) { return countResources(-1); }

int cuMemAllocFromPoolAsync(void **data, size_t bytes, void *pool,
                            void *stream) {
  return runInContext(stream, [&](int) {
    return allocate(data, bytes, static_cast<Context *>(pool)->device);
  });
}

int cuMemFreeAsync(void *data, void *stream) {
  return runInContext(stream, [&](int) {
    if (!getCapturedGraph(stream))
      return driver.memory.deallocate(data) ? Success : InvalidValue;
    // The memory now belongs to the graph.
    --driver.statistics.resourceCount;
    return Success;
  });
}

static int copy(void *to, const void *from, size_t bytes, const void *onDevice,
                void *stream) {
  return runInContext(stream, [&](int device) {
    return enqueue(stream, [=] {
      if (!driver.memory.holds(onDevice, bytes, device))
        return InvalidValue;
      std::copy_n(static_cast<const char *>(from), bytes,
                  static_cast<char *>(to));
      return Success;
    });
  });
}

int cuMemcpyHtoDAsync_v2(void *to, const void *from, size_t bytes,
                         void *stream) {
  return copy(to, from, bytes, to, stream);
}

int cuMemcpyDtoH_v2(void *to, void *from, size_t bytes) {
  return copy(to, from, bytes, from, nullptr);
}

int cuLibraryLoadData(void **library, const void *code, int *, void **,
                      unsigned, int *, void **, unsigned) {
  // Bitcode, unlike PTX, does not say where it ends.
  const auto *header = static_cast<const ReblockCudaCode *>(code) - 1;
  llvm::Expected<HostLibrary> loaded = mlir::reblock::compileForHost(
      {static_cast<const char *>(code), header->byteCount},
      mlir::reblock::getKernelHooks());
  if (!loaded) {
    llvm::logAllUnhandledErrors(loaded.takeError(), llvm::errs(), "emulator: ");
    return InvalidImage;
  }
  std::scoped_lock lock(driver.mutex);
  for (const auto &[name, range] : loaded->globals)
    driver.memory.addRange(range);
  *library = new HostLibrary(std::move(*loaded));
  ++driver.statistics.resourceCount;
  return Success;
}

/// The code stays, since LLVM may have shut down before this call.
int cuLibraryUnload(void *library) {
  std::scoped_lock lock(driver.mutex);
  for (const auto &[name, range] : static_cast<HostLibrary *>(library)->globals)
    driver.memory.deallocate(range.data());
  static auto *unloaded = new std::vector<void *>;
  unloaded->push_back(library);
  --driver.statistics.resourceCount;
  return Success;
}

int cuLibraryGetModule(void **module, void *library) {
  *module = library;
  return getCurrentContext() ? Success : InvalidContext;
}

int cuLibraryGetKernel(void **kernel, void *library, const char *name) {
  auto &kernels = static_cast<HostLibrary *>(library)->kernels;
  auto it = kernels.find(name);
  *kernel = it == kernels.end() ? nullptr : &it->second;
  return *kernel ? Success : NotFound;
}

int cuLibraryGetGlobal(void **data, size_t *bytes, void *library,
                       const char *name) {
  llvm::MutableArrayRef<char> range =
      static_cast<HostLibrary *>(library)->globals.lookup(name);
  *data = range.data();
  *bytes = range.size();
  return *data ? Success : NotFound;
}

int cuLaunchKernel(void *handle, unsigned gridX, unsigned gridY, unsigned gridZ,
                   unsigned blockX, unsigned blockY, unsigned blockZ,
                   unsigned sharedBytes, void *stream, void **parameters,
                   void **) {
  constexpr unsigned kMaxGrid = (1U << 31) - 1, kMaxBlock = 1024,
                     kMaxParameterBytes = 4096;
  const auto *kernel = static_cast<const HostKernel *>(handle);
  if (gridX == 0 || gridX > kMaxGrid || blockX == 0 || blockX > kMaxBlock ||
      gridY != 1 || gridZ != 1 || blockY != 1 || blockZ != 1 ||
      sharedBytes > LaunchConfig::kMaxSharedBytes || !kernel ||
      llvm::sum_of(kernel->parameterBytes) > kMaxParameterBytes)
    return InvalidValue;
  std::vector<std::string> values;
  for (auto [index, bytes] : llvm::enumerate(kernel->parameterBytes))
    values.emplace_back(static_cast<const char *>(parameters[index]), bytes);
  return runInContext(stream, [&](int device) {
    return enqueue(stream, [=]() mutable {
      auto addresses = llvm::map_to_vector(
          values, [](std::string &value) -> void * { return value.data(); });
      return runKernel(*kernel, addresses.data(),
                       {device, gridX, blockX, sharedBytes}, driver.memory,
                       driver.statistics, driver.countsTraffic);
    });
  });
}
