//===- Passes.td - Passes on reblock ops -------------------*- tablegen -*-===//

#ifndef REBLOCK_TRANSFORMS_PASSES_TD
#define REBLOCK_TRANSFORMS_PASSES_TD

include "mlir/Pass/PassBase.td"

defvar TransformDialects = [
  "::mlir::complex::ComplexDialect",
  "::mlir::linalg::LinalgDialect",
  "::mlir::math::MathDialect",
  "::mlir::reblock::ReblockDialect",
];

def OptimizePass : Pass<"reblock-optimize"> {
  let summary = "Cancel, merge and fold movement ops, and fold dilations";
  let description = [{
    - Folds `batch_to_space(f(space_to_batch(x)))` into a dilated `f`, where `f`
      is made of stride-1 window ops and position-independent ops. Where it
      does not match, `--remarks-filter=reblock` says why.
    - Replaces a chain of reblock and upstream movement ops by nothing, or by
      one named op, if that has the chain's index map. Elementwise ops may stand
      in the chain.
    - Replaces a concat of slices of one tensor by the one map that it is: a pad
      (a roll is a wrap pad and a crop), a depth or patch op, or else a
      reshape, a transpose and a reshape.
    - Folds ops on constants, up to a size limit.

    The undecided checks of a removed op stay, as `cf.assert`.
  }];
  let options = [
    Option<"checks", "checks", "bool", "true",
           "Keep the run-time checks of removed ops">,
    Option<"maxFoldedElements", "max-folded-elements", "int64_t", "65536",
           "The largest constant that folding makes">,
    Option<"sinksTransposes", "sink-transposes", "bool", "false",
           "Move transposes past elementwise ops and concats, and into reductions, as the tuned pipelines do">,
  ];
  let dependentDialects = TransformDialects;
}

def ExpandDilationPass : Pass<"reblock-expand-dilation"> {
  let summary = "Turn dilated window ops into their space-to-batch form";
  let description = [{
    For targets without dilation. Consecutive layers with one rate share one
    pair of batch ops, and the border is reset between them where padding would read it.
    An op with both a stride and a dilation in one dimension stays as it is.
  }];
  let dependentDialects = TransformDialects;
}

def VjpPass : Pass<"reblock-vjp", "::mlir::ModuleOp"> {
  let summary = "Add the gradient of each public function";
  let description = [{
    Adds `@F_vjp(F's arguments..., a cotangent for each result)` for each public
    `@F` that has none. It returns the gradients of the chosen arguments.

    There are rules for the eight ops, upstream's movement ops, `concat`,
    `insert_slice`, reversals, repeats, broadcasts and `tensor.extract`; for
    convolutions, matrix products, pooling, and other sums, minima and maxima; for
    gathers and resizes of floats, as a sequential loop; for calls; and for the arithmetic, selection, float casts and `math` functions of
    tensors and scalars. Bools and indices have no gradient.

    Where the operands of a minimum or maximum are equal the second gets the
    gradient, so that of ReLU is 0 at 0. In a pooling window the first of equal
    elements gets it, and in any other reduction they share it.

    Any other op on the way from an argument to a result is an error.
  }];
  let options = [
    ListOption<"arguments", "arguments", "unsigned",
               "The arguments to differentiate by; the first by default">,
  ];
  let dependentDialects = !listconcat(TransformDialects, ["::mlir::scf::SCFDialect"]);
}

#endif // REBLOCK_TRANSFORMS_PASSES_TD
