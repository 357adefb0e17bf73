//===- CheckOps.td - Checks that name numbers --------------*- tablegen -*-===//

#ifndef REBLOCK_CHECKOPS_TD
#define REBLOCK_CHECKOPS_TD

include "mlir/IR/OpBase.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Check_Dialect : Dialect {
  let name = "reblock_check";
  let cppNamespace = "::mlir::reblock::check";
  let summary = "Run-time checks inside the tuned pipelines; not for storage";
}

def Check_RequireOp : Op<Check_Dialect, "require", [MemoryEffects<[MemWrite]>]> {
  let summary = "A `cf.assert` whose message has run-time numbers";
  let description = [{
    The numbers stand for the last `{}`s of `message`, so that text before them
    may hold anything.
  }];
  let arguments = (ins I1:$condition, StrAttr:$message, Variadic<Index>:$numbers);
  let assemblyFormat = "$condition `,` $message (`(` $numbers^ `)`)? attr-dict";
  let hasVerifier = 1;
}

def Check_PropagateOp
    : Op<Check_Dialect, "propagate", [MemoryEffects<[MemWrite]>]> {
  let summary = "Returns a finished message unless a condition holds";
  let arguments = (ins I1:$condition, AnyType:$message);
  let assemblyFormat = "$condition `,` $message attr-dict `:` type($message)";
}

#endif // REBLOCK_CHECKOPS_TD
