//===- CpuModel.cpp - What CPU code is tuned for --------------------------===//

#include "CpuModel.h"

#include "HostCaches.h"
#include "mlir/IR/Diagnostics.h"
#include "reblock/Codegen/CpuTarget.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::reblock;

static constexpr int64_t kUnlimited = 1 << 30;
static constexpr int64_t kMinL1CacheBytes = 16 << 10;

/// Each instruction set's differences from the defaults.
static CpuModel getDefaultModel(const CpuTarget &target) {
  CpuModel model{.vectorBytes = target.getVectorBytes()};
  if (!target.triple.isX86())
    return model;
  model.hasNonTemporalStores = true;
  if (!target.has("avx512vbmi"))
    model.minShuffleUnitBytes = 2;
  if (!target.has("avx512bw")) {
    model.minShuffleUnitBytes = kUnlimited;
    model.vectorRegisterCount = 16;
    model.hasSplitVectors = target.has("avx2");
    // Fitted on Zen 2.
    model.partialLineCost = 24;
    model.touchedLineCost = 3;
    model.maxCombinedSourcePageCount = kUnlimited;
    model.minCombinedSequenceBytes = 512;
    model.combiningBatchBytes = 2048;
    // Fitted on Zen 3.
    model.nonTemporalRatio = 1;
    model.minUnblockedRunBytes = 2048;
  }
  if (!target.has("ssse3"))
    model.byteShuffleCost = 12;
  return model;
}

static void useHostCaches(CpuModel &model) {
  SmallVector<HostCache> caches = readHostCaches();
  if (caches.empty())
    return;
  // A larger L1 would take more stack, and a larger last level has so many
  // cores that a kernel cannot count on it.
  if (const HostCache &l1 = caches.front();
      l1.bytes >= kMinL1CacheBytes && l1.bytes < model.l1CacheBytes) {
    model.l1CacheBytes = l1.bytes;
    model.l1CacheWays = std::max<int64_t>(l1.wayCount, 1);
  }
  model.lastLevelCacheBytes =
      std::min(model.lastLevelCacheBytes, caches.back().bytes);
}

template <typename T>
static LogicalResult setParameter(T &parameter, StringRef name, StringRef text,
                                  int64_t minimum, int64_t maximum,
                                  Location loc) {
  double value = 0;
  if (text.getAsDouble(value) || !(value >= static_cast<double>(minimum)) ||
      value > static_cast<double>(maximum) ||
      value != static_cast<double>(static_cast<T>(value)))
    return emitError(loc, "expected tuning parameter '")
           << name << "' to be "
           << (std::is_integral_v<T> ? "an integer" : "a number") << " from "
           << minimum << " to " << maximum << ", but got '" << text << "'";
  parameter = static_cast<T>(value);
  return success();
}

static LogicalResult applyOverride(CpuModel &model, StringRef assignment,
                                   Location loc) {
  auto [name, text] = assignment.split('=');
  SmallVector<StringRef, 0> names;
#define REBLOCK_PARAMETER(TYPE, NAME, DEFAULT, MINIMUM, MAXIMUM)               \
  if (name == names.emplace_back(#NAME))                                       \
    return setParameter(model.NAME, name, text, MINIMUM, MAXIMUM, loc);
#include "CpuModel.def"
  return emitError(loc, "unknown tuning parameter '")
         << name << "'; expected one of " << llvm::join(names, ", ");
}

FailureOr<CpuModel>
CpuModel::get(StringRef cpu, ArrayRef<std::string> overrides, Location loc) {
  llvm::Expected<CpuTarget> target = CpuTarget::get(cpu);
  if (!target)
    return emitError(loc, llvm::toString(target.takeError()));
  CpuModel model = getDefaultModel(*target);
  if (cpu == "native")
    useHostCaches(model);
  for (StringRef assignment : overrides)
    if (failed(applyOverride(model, assignment, loc)))
      return failure();
  if (!llvm::isPowerOf2_64(model.vectorBytes) ||
      !llvm::isPowerOf2_64(model.cacheLineBytes))
    return emitError(loc, "expected vectorBytes and cacheLineBytes to be "
                          "powers of 2, but got ")
           << model.vectorBytes << " and " << model.cacheLineBytes;
  return model;
}

double CpuModel::getShuffleCost(int64_t operandBytes, int64_t unitBytes) const {
  if (unitBytes >= minShuffleUnitBytes)
    return 1;
  bool isWide = operandBytes > kNarrowVectorBytes;
  if (unitBytes >= 4)
    return isWide ? wideWordShuffleCost : wordShuffleCost;
  return isWide ? wideByteShuffleCost : byteShuffleCost;
}
