//===- Device.cpp - Runs a CUDA program on host arrays --------------------===//

#include "Device.h"

#include "Emulator/Statistics.h"
#include "reblock/Runtime/Cuda.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FormatVariadic.h"

#include <dlfcn.h>

using namespace mlir;
using namespace mlir::reblock;

static llvm::Error check(int result, const char *action) {
  return toError(reblockCudaCheck(result, action));
}

llvm::Error reblock::openDevice(StringRef emulator) {
  if (!emulator.empty() && !dlopen(emulator.str().c_str(), RTLD_NOW))
    return toError(dlerror());
  const ReblockCudaDriver *cuda = nullptr;
  int device = 0;
  void *context = nullptr;
  if (const char *failure = reblockCudaGetDriver(&cuda))
    return toError(failure);
  if (int result = cuda->cuDeviceGet(&device, 0))
    return check(result, "find a device");
  if (int result = cuda->cuDevicePrimaryCtxRetain(&context, device))
    return check(result, "make a context");
  return check(cuda->cuCtxPushCurrent_v2(context), "enter its context");
}

llvm::Error reblock::runOnDevice(const Executable &executable,
                                 ArrayRef<Array> inputs,
                                 ArrayRef<Array> outputs) {
  const ReblockCudaDriver *cuda = nullptr;
  if (const char *failure = reblockCudaGetDriver(&cuda))
    return toError(failure);
  std::vector<Array> arrays(inputs);
  llvm::append_range(arrays, outputs);
  std::vector<DLTensor> tensors = describe(arrays);
  llvm::scope_exit freeAll([&] {
    for (const DLTensor &tensor : tensors)
      if (tensor.device.device_type == kDLCUDA)
        cuda->cuMemFree_v2(tensor.data);
  });
  for (auto [index, tensor] : llvm::enumerate(tensors)) {
    bool isInput = index < inputs.size();
    if (isInput && executable.getSignature().isOnHost[index])
      continue;
    ArrayRef<char> bytes = arrays[index].getBytes();
    if (int result = cuda->cuMemAlloc_v2(&tensor.data,
                                         std::max<size_t>(bytes.size(), 1)))
      return check(result, "allocate memory");
    tensor.device = {kDLCUDA, 0};
    if (int result = isInput
                         ? cuda->cuMemcpyHtoDAsync_v2(tensor.data, bytes.data(),
                                                      bytes.size(), nullptr)
                         : 0)
      return check(result, "copy an input");
  }

  ArrayRef<DLTensor> results = ArrayRef(tensors).drop_front(inputs.size());
  if (llvm::Error error =
          toError(executable.run(tensors.data(), results.data())))
    return error;
  if (int result = cuda->cuStreamSynchronize(nullptr))
    return check(result, "finish the kernels");
  for (auto [output, tensor] : llvm::zip_equal(outputs, results))
    if (int result = cuda->cuMemcpyDtoH_v2(
            output.getBytes().data(), tensor.data, output.getBytes().size()))
      return check(result, "copy an output");
  return llvm::Error::success();
}

llvm::Error reblock::printEmulatorCounts(raw_ostream &os, StringRef emulator,
                                         function_ref<llvm::Error()> run,
                                         ArrayRef<Array> inputs,
                                         ArrayRef<Array> outputs) {
  auto *takeStatistics =
      reinterpret_cast<decltype(&reblockEmulatorTakeStatistics)>(
          dlsym(dlopen(emulator.str().c_str(), RTLD_NOW),
                "reblockEmulatorTakeStatistics"));
  if (!takeStatistics)
    return toError(dlerror());
  EmulatorStatistics statistics;
  takeStatistics(&statistics);
  if (llvm::Error error = run())
    return error;
  takeStatistics(&statistics);

  auto getShare = [](EmulatorStatistics::Traffic traffic) {
    return traffic.sectorCount == 0
               ? 1
               : static_cast<double>(traffic.byteCount) /
                     static_cast<double>(32 * traffic.sectorCount);
  };
  auto countBytes = [](ArrayRef<Array> arrays) {
    return llvm::sum_of(llvm::map_range(
        arrays, [](const Array &array) { return array.getBytes().size(); }));
  };
  size_t bytes = std::max({countBytes(inputs), countBytes(outputs), size_t{1}});
  os << llvm::formatv("sectors used: {0:f2} read, {1:f2} written; {2:f0} "
                      "instructions per 16 bytes\n",
                      getShare(statistics.read), getShare(statistics.written),
                      16 * static_cast<double>(statistics.instructionCount) /
                          static_cast<double>(bytes));
  return llvm::Error::success();
}
