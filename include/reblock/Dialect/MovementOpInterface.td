//===- MovementOpInterface.td - Ops that only move data ----*- tablegen -*-===//

#ifndef REBLOCK_MOVEMENTOPINTERFACE_TD
#define REBLOCK_MOVEMENTOPINTERFACE_TD

include "mlir/IR/OpBase.td"

def MovementOpInterface : OpInterface<"MovementOpInterface"> {
  let cppNamespace = "::mlir::reblock";
  let description = [{
    An op without side effects whose only result holds elements of its first
    operand, sums of them, or a fill value. It is described by a shape rule and
    an index map. Verification, run-time checks, simplification, fusion, every
    lowering and the gradient are derived from those two.
  }];

  let verify = "return ::mlir::reblock::detail::verifyMovementOp($_op);";

  let methods = [
    InterfaceMethod<[{
        States the op's constraints to `rule`, and returns the result's sizes.
        Those mean nothing if the rule is violated.
      }],
      "::llvm::SmallVector<::mlir::reblock::Expr>", "applyShapeRule",
      (ins "::mlir::reblock::ShapeRule &":$rule)>,
    InterfaceMethod<[{
        Says which element goes where, given that the shape rule holds.
      }],
      "::mlir::reblock::IndexMap", "getIndexMap",
      (ins "::mlir::reblock::SymbolScope &":$scope)>,
    InterfaceMethod<[{
        The scalar that out-of-range positions hold, or null for zero.
      }],
      "::mlir::Value", "getFill", (ins), "", "return {};">,
    InterfaceMethod<[{
        The optional operand that holds the fill, if the op has one. A quantized
        type's zero point is put there.
      }],
      "std::optional<::mlir::MutableOperandRange>", "getFillMutable", (ins), "",
      "return std::nullopt;">,
    InterfaceMethod<[{
        False for an instance that the other methods cannot describe.
      }],
      "bool", "isDescribed", (ins), "", "return true;">,
  ];

  let extraClassDeclaration = [{
    ::mlir::Value getSource() { return getOperation()->getOperand(0); }
    ::mlir::Value getResult() { return getOperation()->getResult(0); }
  }];
}

#endif // REBLOCK_MOVEMENTOPINTERFACE_TD
