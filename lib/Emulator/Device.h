//===- Device.h - The memory of the emulated GPUs ---------------*- C++ -*-===//

#ifndef REBLOCK_EMULATOR_DEVICE_H
#define REBLOCK_EMULATOR_DEVICE_H

#include "mlir/Support/LLVM.h"
#include "llvm/ADT/ArrayRef.h"

#include <map>

namespace mlir::reblock {

/// The values of `CUresult`.
enum CudaResult : uint16_t {
  Success = 0,
  InvalidValue = 1,
  OutOfMemory = 2,
  NoDevice = 100,
  InvalidDevice = 101,
  InvalidImage = 200,
  InvalidContext = 201,
  NotFound = 500,
  IllegalAddress = 700,
  MisalignedAddress = 716,
  /// For a data race, or a barrier that some threads miss.
  LaunchFailed = 719,
  NotSupported = 801,
  CaptureUnsupported = 900,
};

class DeviceMemory {
public:
  /// Stands for managed and pinned memory.
  static constexpr int kEveryDevice = -1;

  /// Returns null if there is no memory.
  char *allocate(size_t bytes, int device);
  /// Returns whether `data` was allocated.
  bool deallocate(const void *data);
  /// Adds memory that the caller owns, until its `deallocate`.
  void addRange(ArrayRef<char> range) {
    allocations[range.data()] = {range.size(), kEveryDevice, {}};
  }
  /// Whether `device` can reach all of these bytes.
  bool holds(const void *address, size_t bytes, int device) const;
  size_t getAllocationCount() const { return allocations.size(); }

private:
  struct Allocation {
    size_t bytes;
    int device;
    MutableArrayRef<char> mapping;
  };

  std::map<const char *, Allocation> allocations;
};

} // namespace mlir::reblock

#endif // REBLOCK_EMULATOR_DEVICE_H
