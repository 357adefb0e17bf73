//===- Fuzz.h - Turns a fuzzer's bytes into programs ------------*- C++ -*-===//
//
// Raw text would mostly test upstream's lexer, so the bytes choose tokens.
//
//===----------------------------------------------------------------------===//

#ifndef REBLOCK_TEST_FUZZ_H
#define REBLOCK_TEST_FUZZ_H

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"
#include "reblock/Pipelines/Pipelines.h"
#include "llvm/ADT/StringExtras.h"

#include <fuzzer/FuzzedDataProvider.h>

namespace mlir::reblock {

class Tokens : public FuzzedDataProvider {
public:
  using FuzzedDataProvider::FuzzedDataProvider;

  int upTo(int most) { return ConsumeIntegralInRange(0, most); }
  bool rarely() { return upTo(15) == 15; }
  std::string oneOf(ArrayRef<const char *> words) {
    return words[upTo(static_cast<int>(words.size()) - 1)];
  }

  std::string number() {
    if (!rarely())
      return oneOf({"1", "2", "0", "3", "4", "6", "12", "-1"});
    return oneOf({"-2", "65", "1000", "2147483647", "2147483648", "4294967296",
                  "4611686018427387904", "9223372036854775807",
                  "-9223372036854775807", "-9223372036854775808"});
  }

  std::string list(int length, function_ref<std::string()> entry) {
    SmallVector<std::string> entries;
    for (int count = rarely() ? upTo(6) : length; count > 0; --count)
      entries.push_back(entry());
    return "[" + llvm::join(entries, ", ") + "]";
  }

  std::string element() {
    return oneOf({"f32", "i32", "i64", "ui8", "i1", "f16", "bf16", "f8E5M2",
                  "si16", "complex<f32>", "i4", "index",
                  "!quant.uniform<i8:f32, 0.5:3>",
                  "!quant.uniform<u8:f32:0, {0.5:1, 0.25:2}>"});
  }

  std::string tensor(int rank, StringRef elementType, bool isUnknown = false) {
    std::string text = "tensor<";
    while (rank-- > 0) {
      std::string size = isUnknown ? "-" : number();
      text += (size[0] == '-' ? "?" : size) + "x";
    }
    return text + elementType.str() + ">";
  }
};

/// Runs `pipeline` on `source` if that parses. A pass may reject its input, but
/// must not leave IR that does not verify.
inline void runPipeline(const std::string &source, StringRef pipeline) {
  static DialectRegistry registry = [] {
    DialectRegistry all;
    registerPipelineDialects(all);
    registerReblockPasses();
    registerCanonicalizerPass();
    return all;
  }();
  // A context only grows, so it is replaced now and then.
  static std::unique_ptr<MLIRContext> context;
  static unsigned uses = 0;
  if (uses++ % 4096 == 0)
    context = std::make_unique<MLIRContext>(registry,
                                            MLIRContext::Threading::DISABLED);
  context->allowUnregisteredDialects();
  // This shows the program behind an input that was found.
  if (getenv("REBLOCK_FUZZ_TRACE"))
    llvm::errs() << source << "\n// " << pipeline << "\n";
  std::string errors;
  ScopedDiagnosticHandler collect(context.get(), [&](Diagnostic &diagnostic) {
    errors = diagnostic.str();
  });
  OwningOpRef<ModuleOp> module =
      parseSourceString<ModuleOp>(source, context.get());
  if (!module)
    return;
  for (StringRef step : llvm::split(pipeline, ',')) {
    PassManager passes(context.get());
    passes.enableVerifier(false);
    if (failed(parsePassPipeline(step, passes)))
      std::abort();
    if (failed(passes.run(*module)))
      return;
    if (failed(verify(*module))) {
      llvm::errs() << source << '\n'
                   << step << " leaves invalid IR: " << errors << '\n';
      std::abort();
    }
  }
}

} // namespace mlir::reblock

#endif // REBLOCK_TEST_FUZZ_H
