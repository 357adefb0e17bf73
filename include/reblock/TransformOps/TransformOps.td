//===- TransformOps.td - Ops of the transform dialect ------*- tablegen -*-===//

#ifndef REBLOCK_TRANSFORMOPS_TD
#define REBLOCK_TRANSFORMOPS_TD

include "mlir/Dialect/Transform/IR/TransformDialect.td"
include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.td"

class Reblock_PatternsOp<string mnemonic, dag attrs>
    : Op<Transform_Dialect, "apply_patterns.reblock." # mnemonic,
         [DeclareOpInterfaceMethods<PatternDescriptorOpInterface>]> {
  let cppNamespace = "::mlir::reblock";
  let arguments = attrs;
  let assemblyFormat = "attr-dict";
}

defvar Reblock_ChecksArg = (ins DefaultValuedAttr<BoolAttr, "true">:$checks);

def Reblock_ApplySimplifyChainPatternsOp
    : Reblock_PatternsOp<"simplify_chains", Reblock_ChecksArg> {
  let summary = "Collects the patterns of `populateSimplifyChainPatterns`";
}

def Reblock_ApplyFoldDilationPatternsOp
    : Reblock_PatternsOp<"fold_dilation", Reblock_ChecksArg> {
  let summary = "Collects the patterns of `populateFoldDilationPatterns`";
}

def Reblock_ApplyFoldConstantPatternsOp : Reblock_PatternsOp<"fold_constants",
    (ins DefaultValuedAttr<I64Attr, "65536">:$max_elements)> {
  let summary = "Collects the patterns of `populateFoldConstantPatterns`";
}

def Reblock_ApplyToLinalgPatternsOp
    : Reblock_PatternsOp<"to_linalg", Reblock_ChecksArg> {
  let summary = "Collects the patterns of `populateReblockToLinalgPatterns`";
}

#endif // REBLOCK_TRANSFORMOPS_TD
