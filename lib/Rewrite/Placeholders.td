//===- Placeholders.td - Stand-ins for compute ops ---------*- tablegen -*-===//

#ifndef REBLOCK_REWRITE_PLACEHOLDERS_TD
#define REBLOCK_REWRITE_PLACEHOLDERS_TD

include "mlir/Interfaces/SideEffectInterfaces.td"
include "reblock/Transforms/WindowOpInterface.td"

def Placeholder_Dialect : Dialect {
  let name = "reblock_placeholder";
  let cppNamespace = "::mlir::reblock::placeholder";
  let summary = "Ops that exist only while --reblock-rewrite runs";
}

// `origin` is the index of the op that a placeholder stands for, in its shadow.

def Placeholder_ElementOp : Op<Placeholder_Dialect, "element", [Pure]> {
  let summary = "One element of a pointwise op, in a `linalg.generic`";
  let arguments = (ins Variadic<AnyType>:$inputs, I64Attr:$origin);
  let results = (outs AnyType:$result);
}

def Placeholder_WindowOp : Op<Placeholder_Dialect, "window",
    [Pure, DeclareOpInterfaceMethods<WindowOpInterface>]> {
  let summary = "A convolution or a pooling, without its padding";
  let arguments = (ins AnyRankedTensor:$input, I64Attr:$origin, DenseI64ArrayAttr:$dims,
                       DenseI64ArrayAttr:$strides, DenseI64ArrayAttr:$dilations);
  let results = (outs AnyRankedTensor:$result);
}

#endif // REBLOCK_REWRITE_PLACEHOLDERS_TD
