//===- Passes.td - The rewrite pass ------------------------*- tablegen -*-===//

#ifndef REBLOCK_REWRITE_PASSES_TD
#define REBLOCK_REWRITE_PASSES_TD

include "mlir/Pass/PassBase.td"

def RewritePass : Pass<"reblock-rewrite"> {
  let summary = "Simplify a tf, tfl or onnx program within its own dialect";
  let description = [{
    Folds space-to-batch pairs into dilations, pads into windows, and shape
    arithmetic into constants, and gives movement the fewest ops. See
    [Rewriting models](rewriting.md).

    The result gives the same outputs for every input that the program accepts. Ops
    that it does not change stay exactly as they were. `--remarks-filter=reblock`
    says why each rewrite was made or declined.
  }];
  let options = [
    Option<"maxRank", "max-rank", "unsigned", "64",
           "Split movement into steps of at most this rank">,
    ListOption<"without", "without", "std::string",
               "Decompose these ops, such as tfl.mirror_pad or MIRROR_PAD, or dilation">,
  ];
  let dependentDialects = [
    "::mlir::complex::ComplexDialect",
    "::mlir::linalg::LinalgDialect",
    "::mlir::math::MathDialect",
    "::mlir::quant::QuantDialect",
    "::mlir::reblock::placeholder::PlaceholderDialect",
    "::mlir::reblock::ReblockDialect",
  ];
}

#endif // REBLOCK_REWRITE_PASSES_TD
