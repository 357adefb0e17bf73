//===- Benchmark.cpp - Times a call beside a plain copy -------------------===//

#include "Benchmark.h"

#include "PlainCopy.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FormatVariadic.h"

#include <chrono>

using namespace mlir;
using namespace mlir::reblock;

/// The median time of a call, in seconds. Short calls are timed in batches.
static double measure(function_ref<void()> call) {
  using Clock = std::chrono::steady_clock;
  constexpr double kBudget = 0.1, kShortestBatch = 2e-5;
  std::vector<double> times;
  int batch = 1;
  call();
  for (double spent = 0; spent < kBudget || times.size() < 3;) {
    Clock::time_point start = Clock::now();
    for (int i = 0; i < batch; ++i)
      call();
    double seconds =
        std::chrono::duration<double>(Clock::now() - start).count();
    spent += seconds;
    if (seconds < kShortestBatch)
      batch *= 2;
    else
      times.push_back(seconds / batch);
  }
  llvm::sort(times);
  return times[times.size() / 2];
}

void reblock::benchmark(raw_ostream &os, function_ref<void()> call,
                        ArrayRef<Array> inputs, ArrayRef<Array> outputs,
                        unsigned threads) {
  double seconds = measure(call), copySeconds = HUGE_VAL;
  for (int team : {1, static_cast<int>(threads)}) {
    for (int method = 0; method < kNumCopyMethods; ++method) {
      copySeconds =
          std::min(copySeconds, measure([&] {
                     for (size_t i :
                          llvm::seq(std::max(inputs.size(), outputs.size()))) {
                       MutableArrayRef<char> from, to;
                       if (i < inputs.size())
                         from = inputs[i].getBytes();
                       if (i < outputs.size())
                         to = outputs[i].getBytes();
                       plainCopy(to.data(), to.size(), from.data(), from.size(),
                                 team, method);
                     }
                   }));
    }
  }
  double bytes = 0;
  for (const Array &array : llvm::concat<const Array>(inputs, outputs))
    bytes += static_cast<double>(array.getBytes().size());
  os << llvm::formatv("{0:F2} us, {1:F1} GB/s, {2:F2} of copy speed\n",
                      seconds * 1e6, bytes / seconds / 1e9,
                      copySeconds / seconds);
}
