//===- WindowOpInterface.td - Convolutions and pooling -----*- tablegen -*-===//

#ifndef REBLOCK_WINDOWOPINTERFACE_TD
#define REBLOCK_WINDOWOPINTERFACE_TD

include "mlir/IR/OpBase.td"

def WindowOpInterface : OpInterface<"WindowOpInterface"> {
  let cppNamespace = "::mlir::reblock";
  let description = [{
    An op that slides a window over its first operand, without padding, and
    treats every position and every batch item alike. Dimension 0 of that operand
    and of the one result is the batch, and the spatial dimensions are at the same
    places in both. Dilations fold into such an op, and expand out of it.
  }];

  let methods = [
    InterfaceMethod<"One entry for each spatial dimension.",
      "::llvm::SmallVector<::mlir::reblock::WindowAxis>", "getWindowAxes">,
    InterfaceMethod<[{
        The operand that has the result's shape and that the op accumulates
        onto, or null.
      }],
      "::mlir::OpOperand *", "getWindowInit", (ins), "", "return nullptr;">,
    InterfaceMethod<[{
        Changes the dilations, in the order of `getWindowAxes`. This is called on
        a clone, whose operands and result type the caller replaces.
      }],
      "void", "setWindowDilations", (ins "::llvm::ArrayRef<int64_t>":$dilations)>,
  ];
}

#endif // REBLOCK_WINDOWOPINTERFACE_TD
