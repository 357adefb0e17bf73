//===- FuzzImport.cpp - Fuzzes the importers ------------------------------===//

#include "Fuzz.h"

using namespace mlir;
using namespace mlir::reblock;

/// An op's name, its operands (x for data, v for a vector, p for pairs, s for a
/// scalar), and its attributes, where # is a number and @ a list of them.
static constexpr const char *kOps[] = {
    "tf.SpaceToBatchND|xvp|",
    "tf.BatchToSpaceND|xvp|",
    "tf.SpaceToBatch|xp|block_size = #",
    "tf.BatchToSpace|xp|block_size = #",
    "tf.SpaceToDepth|x|block_size = #, data_format = \"NCHW_VECT_C\"",
    "tfl.depth_to_space|x|block_size = #",
    "onnx.DepthToSpace|x|blocksize = #, mode = \"CRD\"",
    "tf.Pad|xp|",
    "tf.PadV2|xpx|",
    "tf.MirrorPad|xp|mode = \"REFLECT\"",
    "tf.MirrorPadGrad|xp|mode = \"SYMMETRIC\"",
    "onnx.Pad|xvxv|mode = \"wrap\"",
    "onnx.Pad|xv|",
    ("tf.ExtractImagePatches|x|ksizes = @, strides = @, rates = @, padding = "
     "\"VALID\""),
    "tf.ExtractVolumePatches|x|ksizes = @, strides = @, padding = \"SAME\"",
    "tf.Conv2D|xx|strides = @, dilations = @, padding = \"SAME\"",
    "tf.Conv3D|xx|strides = @, padding = \"VALID\"",
    ("tf.DepthwiseConv2dNative|xx|strides = @, dilations = @, padding = "
     "\"VALID\""),
    "tfl.depthwise_conv_2d|xxx|stride_h = #, stride_w = #, padding = \"SAME\"",
    "tf.MaxPool|x|ksize = @, strides = @, padding = \"VALID\"",
    "tf.AvgPool|x|ksize = @, strides = @, padding = \"SAME\"",
    "tf.Transpose|xv|",
    "tf.Reshape|xv|",
    "tf.ExpandDims|xs|",
    "tf.Squeeze|x|squeeze_dims = [#]",
    "tf.Slice|xvv|",
    ("tf.StridedSlice|xvvv|begin_mask = #, ellipsis_mask = #, shrink_axis_mask "
     "= #"),
    "tf.StridedSlice|pvvv|new_axis_mask = #, end_mask = #",
    "tf.AddV2|xx|",
    "tf.Mul|vs|",
    "tf.FloorMod|pv|",
    "tf.BiasAdd|xx|",
    "tf.Relu6|x|",
    "tf.Cast|x|",
    "tf.Shape|x|",
    "tf.Pack|vv|axis = #",
    "tf.ConcatV2|pps|",
    "tfl.concatenation|vv|axis = #",
    "tf.Transpose|pv|",
    "tf.Unpack|x|axis = #",
    "tf.Unpack|p|axis = #",
    "tf.Neg|x|",
    "tf.Abs|p|",
    "tf.Relu|v|",
    "tf.Size|x|",
    "tf.GatherV2|vvs|",
    "tf.Prod|vs|keep_dims = true",
};

namespace {
class Writer {
public:
  explicit Writer(Tokens &tokens)
      : tokens(tokens), rank(tokens.upTo(5)), element(tokens.element()) {}

  std::string write() {
    SmallVector<StringRef> parts;
    StringRef(tokens.PickValueInArray(kOps)).split(parts, '|');
    SmallVector<std::string> names, types;
    for (char kind : parts[1].drop_back(tokens.rarely())) {
      names.push_back("%v" + std::to_string(names.size()));
      types.push_back(addOperand(names.back(), tokens.rarely() ? 'x' : kind));
    }
    std::string attributes = expand(parts[2]);
    std::string held = parts[1][0] != 'x' ? "i64"
                       : tokens.rarely()  ? tokens.element()
                                          : element;
    std::string result =
        tokens.rarely() ? tokens.tensor(rank, held) : "tensor<*x" + held + ">";
    return "func.func @f(" + llvm::join(arguments, ", ") + ") -> " + result +
           " {\n" + body + "  %y = \"" + parts[0].str() + "\"(" +
           llvm::join(names, ", ") + ") {" + attributes + "} : (" +
           llvm::join(types, ", ") + ") -> " + result +
           "\n  return %y : " + result + "\n}";
  }

private:
  std::string expand(StringRef pattern) {
    std::string text;
    for (char c : pattern) {
      if (c == '@') {
        int index = 0;
        text += tokens.list(rank, [&] {
          return index++ % std::max(rank - 1, 1) == 0 ? "1" : tokens.number();
        });
      } else {
        text += c == '#' ? tokens.number() : std::string(1, c);
      }
    }
    return text;
  }

  std::string addOperand(const std::string &name, char kind) {
    int length = tokens.ConsumeBool() ? rank : tokens.upTo(8);
    std::string size = kind == 's' ? "" : std::to_string(length) + "x";
    std::string type = "tensor<" + size + (kind == 'p' ? "2x" : "") + "i64>";
    if (kind == 'x')
      type =
          tokens.tensor(tokens.ConsumeBool() ? rank : tokens.upTo(5), element);
    if (kind == 'x' || tokens.rarely()) {
      if (tokens.rarely())
        type = "tensor<*x" + (kind == 'x' ? element : "i64") + ">";
      arguments.push_back(name + ": " + type);
      return type;
    }
    auto entry = [&] {
      return kind == 'p' ? expand("[#, #]") : tokens.number();
    };
    std::string data = kind == 's'   ? entry()
                       : length == 0 ? ""
                                     : tokens.list(length, entry);
    body += "  " + name + " = \"tf.Const\"() {value = dense<" + data +
            "> : " + type + "} : () -> " + type + "\n";
    return type;
  }

  Tokens &tokens;
  int rank;
  std::string element, body;
  SmallVector<std::string> arguments;
};
} // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Tokens tokens(data, size);
  runPipeline(Writer(tokens).write(), "reblock-import,reblock-optimize");
  return 0;
}
