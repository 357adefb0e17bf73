//===- PlainCopy.cpp - The speed limit of data movement -------------------===//

#include "PlainCopy.h"

#include "Driver/ThreadPool.h"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <cstring>

constexpr size_t kLineBytes = 64;

enum Method : uint8_t { Library, Vector, NonTemporal };

template <typename VectorT>
[[gnu::always_inline]] static inline void
storeNonTemporal(VectorT &to, const VectorT &from) {
#if defined(__clang__)
  __builtin_nontemporal_store(from, &to);
#elif defined(__x86_64__)
  if constexpr (sizeof(VectorT) == 16)
    asm("movntdq %1, %0" : "=m"(to) : "x"(from));
  else
    asm("vmovntdq %1, %0" : "=m"(to) : "v"(from));
#else
  to = from;
#endif
}

/// `to` is aligned to a line. Returns a value that depends on every read.
/// `VectorBytes` is the width of a register, since GCC spills wider vectors.
template <size_t VectorBytes>
[[gnu::always_inline]] static inline uint64_t
copyVectors(char *to, size_t toBytes, const char *from, size_t fromBytes,
            int method) {
  using VectorT [[gnu::vector_size(VectorBytes)]] = uint64_t;
  size_t both = std::min(fromBytes, toBytes);
  VectorT vector{}, checksum{};
  if (method == Library && toBytes != 0) {
    // Some processors write zeros faster than data.
    std::memset(to + both, 1, toBytes - both);
    if (both != 0)
      std::memcpy(to, from, both);
  }
#pragma GCC unroll 4
  for (size_t i = 0; i < (method == Vector ? toBytes : 0); i += VectorBytes) {
    if (i < both)
      std::memcpy(&vector, from + i, VectorBytes);
    *reinterpret_cast<VectorT *>(to + i) = vector;
  }
#pragma GCC unroll 4
  for (size_t i = 0; i < (method == NonTemporal ? toBytes : 0);
       i += VectorBytes) {
    if (i < both)
      std::memcpy(&vector, from + i, VectorBytes);
    storeNonTemporal(*reinterpret_cast<VectorT *>(to + i), vector);
  }
#pragma GCC unroll 4
  for (size_t i = both; i < fromBytes; i += VectorBytes) {
    std::memcpy(&vector, from + i, VectorBytes);
    checksum |= vector;
  }
  if (method == NonTemporal)
    std::atomic_thread_fence(std::memory_order_seq_cst);
  uint64_t bits = 0;
  for (size_t lane = 0; lane < VectorBytes / sizeof(bits); ++lane)
    bits |= checksum[lane];
  return bits;
}

#ifdef __x86_64__
[[gnu::target("avx512f")]] static uint64_t copyWithAvx512(auto... arguments) {
  return copyVectors<64>(arguments...);
}

[[gnu::target("avx2")]] static uint64_t copyWithAvx2(auto... arguments) {
  return copyVectors<32>(arguments...);
}
#endif

static uint64_t copyLines(auto... arguments) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512f"))
    return copyWithAvx512(arguments...);
  if (__builtin_cpu_supports("avx2"))
    return copyWithAvx2(arguments...);
#endif
  return copyVectors<16>(arguments...);
}

void mlir::reblock::plainCopy(char *to, size_t toBytes, const char *from,
                              size_t fromBytes, int threads, int method) {
  size_t skipped =
      std::min(-reinterpret_cast<uintptr_t>(to) % kLineBytes, toBytes);
  ReblockThreadPool pool = getThreadPool(threads);
  size_t writes =
      (toBytes - skipped) / kLineBytes / pool.threadCount * kLineBytes;
  size_t reads = fromBytes / kLineBytes / pool.threadCount * kLineBytes;
  auto copyPart = [&](int part) {
    [[maybe_unused]] volatile uint64_t sink =
        copyLines(to + skipped + part * writes, writes, from + part * reads,
                  reads, method);
  };
  pool.parallelFor(
      pool.context,
      [](void *closure, int part) {
        (*static_cast<decltype(copyPart) *>(closure))(part);
      },
      &copyPart, pool.threadCount);
}
