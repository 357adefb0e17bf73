//===- Syntax.h - Custom directives of the assembly formats -----*- C++ -*-===//

#ifndef REBLOCK_DIALECT_IR_SYNTAX_H
#define REBLOCK_DIALECT_IR_SYNTAX_H

#include "mlir/IR/DialectImplementation.h"
#include "reblock/Dialect/Reblock.h"

namespace mlir::reblock {

/// An enum attribute as a bare keyword.
template <typename AttrTy>
ParseResult parseKeyword(OpAsmParser &parser, AttrTy &attr) {
  auto value = FieldParser<decltype(attr.getValue())>::parse(parser);
  if (failed(value))
    return failure();
  attr = AttrTy::get(parser.getContext(), *value);
  return success();
}

template <typename AttrTy>
void printKeyword(OpAsmPrinter &printer, Operation *, AttrTy attr) {
  printer << stringifyEnum(attr.getValue());
}

/// `window [...]`, then `strides [...]` and `dilations [...]` unless all are 1.
ParseResult parseWindow(OpAsmParser &parser, DenseI64ArrayAttr &window,
                        DenseI64ArrayAttr &strides,
                        DenseI64ArrayAttr &dilations);
void printWindow(OpAsmPrinter &printer, Operation *, DenseI64ArrayAttr window,
                 DenseI64ArrayAttr strides, DenseI64ArrayAttr dilations);

/// `valid`, `same` or `low [...] high [...]`.
using UnresolvedOperands = SmallVectorImpl<OpAsmParser::UnresolvedOperand>;
ParseResult parseWindowPadding(OpAsmParser &parser, WindowPaddingAttr &padding,
                               UnresolvedOperands &low,
                               DenseI64ArrayAttr &staticLow,
                               UnresolvedOperands &high,
                               DenseI64ArrayAttr &staticHigh);
void printWindowPadding(OpAsmPrinter &printer, Operation *op,
                        WindowPaddingAttr padding, OperandRange low,
                        DenseI64ArrayAttr staticLow, OperandRange high,
                        DenseI64ArrayAttr staticHigh);

} // namespace mlir::reblock

#endif // REBLOCK_DIALECT_IR_SYNTAX_H
