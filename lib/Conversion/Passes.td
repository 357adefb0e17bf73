//===- Passes.td - Conversion to upstream dialects ---------*- tablegen -*-===//

#ifndef REBLOCK_CONVERSION_PASSES_TD
#define REBLOCK_CONVERSION_PASSES_TD

include "mlir/Pass/PassBase.td"

def ConvertReblockToLinalgPass : Pass<"convert-reblock-to-linalg"> {
  let summary = "Lower reblock ops, and other movement ops, to tensor and linalg ops";
  let description = [{
    Gives the pads, reshapes, transposes and slices that a person would write.
    Overlapping windows, the mirroring modes, sums and run-time blocks become a
    `linalg.generic`. The result bufferizes and lowers with stock `mlir-opt`.
    An unsigned scalar reaches `arith` through a `vector.bitcast`.

    Signatures stay, except that quantized types become their storage integers,
    as in `--reblock-lower-quantized`.
  }];
  let options = [
    Option<"checks", "checks", "bool", "true",
           "Emit a cf.assert for each constraint that the verifier cannot decide">,
  ];
  let dependentDialects = [
    "::mlir::cf::ControlFlowDialect",
    "::mlir::complex::ComplexDialect",
    "::mlir::linalg::LinalgDialect",
    "::mlir::quant::QuantDialect",
    "::mlir::reblock::ReblockDialect",
    "::mlir::scf::SCFDialect",
    "::mlir::vector::VectorDialect",
  ];
}

def LowerQuantizedPass : Pass<"reblock-lower-quantized"> {
  let summary = "Move quantized tensors as their storage integers";
  let description = [{
    Replaces quantized element types in reblock ops, upstream's movement ops,
    control flow and `func` signatures, and makes the zero point an explicit fill.
    Other ops keep their types, behind a `quant.scast`.
  }];
  let options = [
    Option<"markSigned", "mark-signed", "bool", "false",
           "Mark signed arguments, so that the C interface rejects unsigned data">,
  ];
  let dependentDialects = [
    "::mlir::linalg::LinalgDialect",
    "::mlir::quant::QuantDialect",
    "::mlir::reblock::ReblockDialect",
  ];
}

#endif // REBLOCK_CONVERSION_PASSES_TD
