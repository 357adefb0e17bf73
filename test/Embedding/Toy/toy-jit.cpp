//===- toy-jit.cpp - Compiles in memory, and calls from threads -----------===//

#include "ToyDialect.h"
#include "mlir/Parser/Parser.h"
#include "reblock/Driver/Compiler.h"

#include <thread>

using namespace mlir;

static constexpr StringLiteral kProgram = R"(
func.func @main(%x: tensor<1x?x1xi32>) -> tensor<1x?x1xi32> {
  %0 = "toy.tile"(%x) {count = 2} : (tensor<1x?x1xi32>) -> tensor<1x?x1xi32>
  %1 = reblock.pad %0 low [0, 1, 0] high [0, 0, 0] mode reflect
      : tensor<1x?x1xi32> -> tensor<1x?x1xi32>
  return %1 : tensor<1x?x1xi32>
})";

/// The context ends here, and the executable lives on.
static FailureOr<reblock::Executable> compileProgram(StringRef cpu) {
  DialectRegistry registry;
  registry.insert<toy::ToyDialect>();
  reblock::registerPipelineDialects(registry);
  MLIRContext context(registry);
  ScopedDiagnosticHandler handler(&context, [](Diagnostic &diagnostic) {
    llvm::outs() << "toy: " << diagnostic << '\n';
  });
  auto module = parseSourceString<ModuleOp>(kProgram, &context);

  reblock::CompileOptions options;
  options.cpu = cpu.str();
  return reblock::compileToExecutable(*module, options);
}

static DLTensor describe(std::vector<int32_t> &values,
                         std::array<int64_t, 3> &shape) {
  shape = {1, std::ssize(values), 1};
  return {values.data(), {kDLCPU, 0}, 3, {kDLInt, 32, 1},
          shape.data(),  nullptr,     0};
}

/// Whether a result and a message are those of a row of `length` elements.
static bool callWithLength(const reblock::Executable &executable,
                           int32_t length) {
  std::vector<int32_t> x(length), y(2 * length + 1), expected{1};
  std::ranges::iota(x, 0);
  expected.append_range(x);
  expected.append_range(x);
  std::array<int64_t, 3> inputShape, outputShape;
  DLTensor input = describe(x, inputShape), output = describe(y, outputShape);
  if (executable.run(&input, &output) || y != expected)
    return false;
  outputShape[1] = 0;
  StringRef message = executable.run(&input, &output);
  std::this_thread::yield();
  return message.contains(" " + std::to_string(y.size()) + " ");
}

int main() {
  if (succeeded(compileProgram("no-such-cpu")))
    return 1;
  FailureOr<reblock::Executable> executable = compileProgram("native");
  if (failed(executable))
    return 1;
  std::atomic<int> matchCount = 0;
  {
    std::vector<std::jthread> threads;
    for (int32_t length : {2, 30, 400, 5000})
      threads.emplace_back([&, length] {
        for (int round = 0; round < 500; ++round)
          matchCount += callWithLength(*executable, length);
      });
  }
  llvm::outs() << matchCount << " calls match\n";
  return 0;
}
