//===- ThreadBlock.cpp - Runs the blocks of a launch ----------------------===//

#include "ThreadBlock.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/Sequence.h"

#include <ucontext.h>

using namespace mlir;
using namespace mlir::reblock;

namespace {
/// The bytes of each sector that a block has touched, as bits.
class SectorSet {
public:
  void add(const char *address, uint64_t bytes) {
    for (uintptr_t at = reinterpret_cast<uintptr_t>(address), end = at + bytes;
         at < end;) {
      uint64_t offset = at % kSectorBytes,
               count = std::min(end - at, kSectorBytes - offset);
      masks[at / kSectorBytes] |= llvm::maskTrailingOnes<uint32_t>(count)
                                  << offset;
      at += count;
    }
  }

  void moveTo(EmulatorStatistics::Traffic &traffic) {
    traffic.sectorCount += masks.size();
    for (uint32_t mask : masks.values())
      traffic.byteCount += std::popcount(mask);
    masks.clear();
  }

private:
  static constexpr uint64_t kSectorBytes = 32;
  llvm::DenseMap<uintptr_t, uint32_t> masks;
};

/// Which threads have touched a byte of shared memory since the last barrier.
struct SharedByte {
  static constexpr uint16_t kNone = 0xFFFF, kSeveral = 0xFFFE;

  /// Returns whether that is no race. Threads may write one value twice.
  bool record(uint16_t thread, bool isStore) {
    uint16_t &own = isStore ? writer : reader,
             other = isStore ? reader : writer;
    own = own == kNone || own == thread ? thread : kSeveral;
    return other == kNone || other == thread;
  }

  uint16_t reader = kNone, writer = kNone;
};

class BlockRunner {
public:
  BlockRunner(const HostKernel &kernel, void **parameters,
              const LaunchConfig &config, const DeviceMemory &memory,
              bool countsTraffic)
      : kernel(kernel), parameters(parameters), config(config), memory(memory),
        countsTraffic(countsTraffic), sharedBytes(config.sharedBytes),
        fibers(kernel.hasBarrier ? config.blockSize : 0),
        stacks(std::make_unique_for_overwrite<char[]>(fibers.size() *
                                                      kStackBytes)) {}

  CudaResult run(EmulatorStatistics &statistics) {
    current = this;
    registers = {0, 0, config.blockSize, config.gridSize, 0};
    for (; registers.block < config.gridSize && fault == Success;
         ++registers.block) {
      std::memset(sharedMemory, 0xA5, config.sharedBytes);
      if (kernel.hasBarrier)
        runFibers();
      else
        runPhase([&] { kernel.run(parameters); });
      read.moveTo(statistics.read);
      written.moveTo(statistics.written);
    }
    statistics.instructionCount += registers.instructionCount;
    current = nullptr;
    return fault;
  }

  static char *checkAccess(char *address, uint64_t bytes, uint64_t alignment,
                           AccessKind kind) {
    CudaResult &fault = current->fault;
    if (fault == Success)
      fault = reinterpret_cast<uintptr_t>(address) % alignment != 0
                  ? MisalignedAddress
                  : current->recordAccess(address, bytes, kind);
    alignas(256) static char harmless[256];
    return fault == Success ? address : harmless;
  }

  static void waitAtBarrier() {
    ++current->waitingCount;
    swapcontext(&current->fibers[registers.thread], &current->scheduler);
  }

  static inline Registers registers;
  alignas(256) static inline char sharedMemory[LaunchConfig::kMaxSharedBytes];

private:
  static constexpr size_t kStackBytes = 128 << 10;

  void runPhase(llvm::function_ref<void()> runThread) {
    llvm::fill(sharedBytes, SharedByte());
    for (registers.thread = 0; registers.thread < config.blockSize;
         ++registers.thread)
      runThread();
  }

  void runFibers() {
    for (auto [index, fiber] : llvm::enumerate(fibers)) {
      getcontext(&fiber);
      fiber.uc_stack = {&stacks[index * kStackBytes], 0, kStackBytes};
      fiber.uc_link = &scheduler;
      makecontext(&fiber, [] { current->kernel.run(current->parameters); }, 0);
    }
    do {
      waitingCount = 0;
      runPhase([&] { swapcontext(&scheduler, &fibers[registers.thread]); });
    } while (waitingCount == config.blockSize);
    if (waitingCount != 0 && fault == Success)
      fault = LaunchFailed;
  }

  CudaResult recordAccess(const char *address, uint64_t bytes,
                          AccessKind kind) {
    if (kind == AccessKind::GlobalLoad || kind == AccessKind::GlobalStore) {
      if (countsTraffic)
        (kind == AccessKind::GlobalLoad ? read : written).add(address, bytes);
      return memory.holds(address, bytes, config.device) ? Success
                                                         : IllegalAddress;
    }
    uintptr_t offset = reinterpret_cast<uintptr_t>(address) -
                       reinterpret_cast<uintptr_t>(sharedMemory);
    if (offset > config.sharedBytes || bytes > config.sharedBytes - offset)
      return IllegalAddress;
    for (SharedByte &byte : MutableArrayRef(sharedBytes).slice(offset, bytes))
      if (!byte.record(registers.thread, kind == AccessKind::SharedStore))
        return LaunchFailed;
    return Success;
  }

  static inline BlockRunner *current;

  const HostKernel &kernel;
  void **parameters;
  const LaunchConfig &config;
  const DeviceMemory &memory;
  bool countsTraffic;
  CudaResult fault = Success;
  SectorSet read, written;
  std::vector<SharedByte> sharedBytes;
  /// One for each thread, if the kernel has a barrier.
  std::vector<ucontext_t> fibers;
  std::unique_ptr<char[]> stacks;
  ucontext_t scheduler = {};
  unsigned waitingCount = 0;
};
} // namespace

const KernelHooks &reblock::getKernelHooks() {
  static const KernelHooks kHooks{
      &BlockRunner::registers, BlockRunner::sharedMemory,
      BlockRunner::checkAccess, BlockRunner::waitAtBarrier};
  return kHooks;
}

CudaResult reblock::runKernel(const HostKernel &kernel, void **parameters,
                              const LaunchConfig &config,
                              const DeviceMemory &memory,
                              EmulatorStatistics &statistics,
                              bool countsTraffic) {
  return BlockRunner(kernel, parameters, config, memory, countsTraffic)
      .run(statistics);
}
