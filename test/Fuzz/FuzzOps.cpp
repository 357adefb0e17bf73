//===- FuzzOps.cpp - Fuzzes the op parsers, verifiers and passes ----------===//

#include "Fuzz.h"

using namespace mlir;
using namespace mlir::reblock;

static std::string drawOp(Tokens &tokens, int rank) {
  auto mixed = [&](StringRef name, int length) {
    return " " + name.str() + " " + tokens.list(length, [&] {
      return tokens.rarely() ? tokens.oneOf({"%n", "%c"}) : tokens.number();
    });
  };
  auto amounts = [&](int length) {
    std::string low = mixed("low", length);
    return low + mixed("high", length);
  };
  std::string name = tokens.oneOf(
      {"pad", "unpad", "space_to_batch", "batch_to_space", "space_to_depth",
       "depth_to_space", "extract_patches", "accumulate_patches"});
  std::string text = "reblock." + name + " %x";
  StringRef kind = name;
  if (kind.contains("batch")) {
    int length = tokens.upTo(rank);
    text += mixed("block", length);
    text += amounts(length);
  } else if (kind.contains("depth")) {
    text += mixed("block", rank - 2);
    text += tokens.oneOf({"", " layout channels_first", " layout crd"});
    text += tokens.oneOf({"", " order crd"});
  } else if (kind.contains("pad")) {
    text += amounts(rank);
    text += " mode " +
            tokens.oneOf({"constant", "reflect", "symmetric", "edge", "wrap"});
  } else {
    for (StringRef list : {"sizes", "window", "strides", "dilations"})
      if (list != "sizes" || kind.starts_with("accumulate"))
        text += mixed(list, rank - 2);
    text += tokens.ConsumeBool() ? tokens.oneOf({" same", " valid"})
                                 : amounts(rank - 2);
  }
  if (tokens.rarely())
    text += tokens.oneOf({" value %v : f32", " value %n : index"});
  if (tokens.rarely())
    text.erase(tokens.upTo(static_cast<int>(text.size())), tokens.upTo(3));
  return text;
}

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Tokens tokens(data, size);
  int rank = tokens.upTo(5);
  std::string element = tokens.element(), source = tokens.tensor(rank, element);
  std::string result = tokens.tensor(rank, element, !tokens.rarely());
  std::string constant = tokens.number(), op = drawOp(tokens, rank);
  runPipeline("func.func @f(%x: " + source + ", %n: index, %v: f32) -> " +
                  result + " {\n  %c = arith.constant " + constant +
                  " : index\n  %y = " + op + " : " + source + " -> " + result +
                  "\n  return %y : " + result + "\n}",
              tokens.oneOf({"canonicalize", "convert-reblock-to-linalg",
                            "reblock-optimize", "reblock-vjp",
                            ("reblock-lower-quantized,reblock-generate-checks,"
                             "reblock-lower-kernels{all-ops}")}));
  return 0;
}
