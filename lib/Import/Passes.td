//===- Passes.td - The import pass -------------------------*- tablegen -*-===//

#ifndef REBLOCK_IMPORT_PASSES_TD
#define REBLOCK_IMPORT_PASSES_TD

include "mlir/Pass/PassBase.td"

def ImportPass : Pass<"reblock-import"> {
  let summary = "Turn the frameworks' ops into reblock and upstream ops";
  let description = [{
    It takes `tf`, `tfl`, `onnx`, `stablehlo` and `tosa`. It matches ops by name, so it works on unregistered ops and on the real
    dialects. It enforces each framework's own rules, and infers ranks and sizes
    from whatever is known. Shape arithmetic becomes scalar `index` arithmetic.

    An op that it does not know, or cannot express, stays as it is. A known op
    that breaks a rule is an error.
  }];
  let options = [
    Option<"strict", "strict", "bool", "false",
           "Make it an error, which lists them all, to leave framework ops">,
    ListOption<"only", "only", "std::string",
               "Import only the ops with these names, such as tf.Pad">,
    Option<"checkNumbers", "check-numbers", "bool", "false",
           "In place of cf.assert, emit reblock_check.require, whose message has the run-time numbers">,
  ];
  let dependentDialects = [
    "::mlir::complex::ComplexDialect",
    "::mlir::func::FuncDialect",
    "::mlir::index::IndexDialect",
    "::mlir::linalg::LinalgDialect",
    "::mlir::math::MathDialect",
    "::mlir::quant::QuantDialect",
    "::mlir::reblock::check::CheckDialect",
    "::mlir::reblock::ReblockDialect",
    "::mlir::scf::SCFDialect",
  ];
}

#endif // REBLOCK_IMPORT_PASSES_TD
