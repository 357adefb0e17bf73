//===- Benchmark.h - Times a call beside a plain copy -----------*- C++ -*-===//

#ifndef REBLOCK_TOOLS_RUN_BENCHMARK_H
#define REBLOCK_TOOLS_RUN_BENCHMARK_H

#include "reblock/Arrays/Array.h"

namespace mlir::reblock {

/// Prints the time of `call`, its bandwidth, and its share of the speed of a
/// plain copy that reads the inputs and overwrites the outputs.
void benchmark(raw_ostream &os, function_ref<void()> call,
               ArrayRef<Array> inputs, ArrayRef<Array> outputs,
               unsigned threads);

} // namespace mlir::reblock

#endif // REBLOCK_TOOLS_RUN_BENCHMARK_H
