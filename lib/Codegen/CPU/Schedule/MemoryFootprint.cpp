//===- MemoryFootprint.cpp - Bytes moved versus cache size ----------------===//

#include "MemoryFootprint.h"

using namespace mlir;
using namespace mlir::reblock;

MemoryFootprint::MemoryFootprint(const KernelEmitContext &emitContext,
                                 const CpuModel &model) {
  auto scaleCache = [&](double ratio) {
    // Beyond any memory, and small enough to add without overflow.
    return static_cast<int64_t>(std::min(
        ratio * static_cast<double>(model.lastLevelCacheBytes), 0x1p60));
  };
  const Expr &bytes = emitContext.bytes, &sourceBytes = emitContext.sourceBytes;
  Expr total = bytes + sourceBytes;
  repeatsReads = estimate(bytes) >= model.reuseRatio * estimate(sourceBytes);
  isSmall = {scaleCache(model.smallFootprintRatio) - total, kMaxInt};
  storesMiss = {total - scaleCache(model.storePrefetchRatio), kMaxInt};
  loadsMiss = {min(total - scaleCache(model.loadPrefetchRatio),
                   sourceBytes - scaleCache(model.cachedSourceRatio)),
               kMaxInt};
  Expr traffic = bytes + min(sourceBytes, bytes * model.reuseRatio);
  exceedsCache = {traffic - scaleCache(model.nonTemporalRatio), kMaxInt};
  fitsInCache = {-exceedsCache.value - 1, kMaxInt};
}
