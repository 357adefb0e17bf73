//===- Passes.td - The front end's passes after import -----*- tablegen -*-===//

#ifndef REBLOCK_LEGALIZE_PASSES_TD
#define REBLOCK_LEGALIZE_PASSES_TD

include "mlir/Pass/PassBase.td"

def InlineCallsPass : Pass<"reblock-inline-calls", "::mlir::ModuleOp"> {
  let summary = "Inline each call of a function that has one block and is not recursive";
  let description = [{
    Unlike `--inline`, it also inlines unregistered ops, so that import sees the
    constants and ranks that a caller passes.
  }];
  let options = [
    Option<"maxOpCount", "max-op-count", "uint64_t", "1000000",
           "The most ops that inlining may add to one function">,
  ];
}

def CheckLegalityPass : Pass<"reblock-check-legality"> {
  let summary = "Report each op, attribute and type that the pipelines do not support";
  let description = [{
    [Supported ops](supported-ops.md) lists what passes. The error names the op and
    says what to do.
  }];
  let dependentDialects = ["::mlir::reblock::ReblockDialect"];
}

def DecomposePass : Pass<"reblock-decompose"> {
  let summary = "Decompose the supported ops that have no direct lowering";
  let description = [{
    A pack or unpack becomes a pad or slice, a reshape and a transpose, which
    fuse into one kernel.

    Elementwise ops on tensors, softmax, `bitcast`, `generate` and a pad whose
    value varies become `linalg.generic` ops. Any
    `reshape` gets the form that is checked and fused, and a strided slice keeps
    its rank. A select between dynamic tensors becomes an `scf.if`. A tensor that
    is made from a buffer gets a copy, unless the buffer is a read-only argument.
    `affine` ops and some `math` ops become simpler ones.
  }];
  let dependentDialects = [
    "::mlir::affine::AffineDialect",
    "::mlir::cf::ControlFlowDialect",
    "::mlir::complex::ComplexDialect",
    "::mlir::linalg::LinalgDialect",
    "::mlir::math::MathDialect",
    "::mlir::scf::SCFDialect",
    "::mlir::reblock::ReblockDialect",
    "::mlir::reblock::check::CheckDialect",
  ];
}

#endif // REBLOCK_LEGALIZE_PASSES_TD
