//===- Syntax.cpp - Custom directives of the assembly formats -------------===//

#include "Syntax.h"

#include "mlir/Interfaces/ViewLikeInterface.h"

using namespace mlir;
using namespace mlir::reblock;

static ParseResult parseIntegers(OpAsmParser &parser, DenseI64ArrayAttr &list) {
  list = cast_if_present<DenseI64ArrayAttr>(
      DenseI64ArrayAttr::parse(parser, Type()));
  return success(list != nullptr);
}

ParseResult reblock::parseWindow(OpAsmParser &parser, DenseI64ArrayAttr &window,
                                 DenseI64ArrayAttr &strides,
                                 DenseI64ArrayAttr &dilations) {
  if (parser.parseKeyword("window") || parseIntegers(parser, window))
    return failure();
  strides = dilations = parser.getBuilder().getDenseI64ArrayAttr(
      SmallVector<int64_t>(window.size(), 1));
  if (succeeded(parser.parseOptionalKeyword("strides")) &&
      parseIntegers(parser, strides))
    return failure();
  if (succeeded(parser.parseOptionalKeyword("dilations")))
    return parseIntegers(parser, dilations);
  return success();
}

void reblock::printWindow(OpAsmPrinter &printer, Operation *,
                          DenseI64ArrayAttr window, DenseI64ArrayAttr strides,
                          DenseI64ArrayAttr dilations) {
  printer << "window ";
  window.print(printer);
  for (auto [name, list] :
       {std::pair{" strides ", strides}, {" dilations ", dilations}}) {
    if (llvm::any_of(list.asArrayRef(), [](int64_t n) { return n != 1; })) {
      printer << name;
      list.print(printer);
    }
  }
}

ParseResult reblock::parseWindowPadding(OpAsmParser &parser,
                                        WindowPaddingAttr &padding,
                                        UnresolvedOperands &low,
                                        DenseI64ArrayAttr &staticLow,
                                        UnresolvedOperands &high,
                                        DenseI64ArrayAttr &staticHigh) {
  StringRef keyword;
  if (parser.parseOptionalKeyword(&keyword, {"valid", "same", "low"}))
    return parser.emitError(parser.getCurrentLocation(),
                            "expected 'valid', 'same' or 'low'");
  padding = WindowPaddingAttr::get(
      parser.getContext(),
      symbolizeWindowPadding(keyword).value_or(WindowPadding::Explicit));
  if (padding.getValue() != WindowPadding::Explicit) {
    staticLow = staticHigh = parser.getBuilder().getDenseI64ArrayAttr({});
    return success();
  }
  return failure(parseDynamicIndexList(parser, low, staticLow) ||
                 parser.parseKeyword("high") ||
                 parseDynamicIndexList(parser, high, staticHigh));
}

void reblock::printWindowPadding(OpAsmPrinter &printer, Operation *op,
                                 WindowPaddingAttr padding, OperandRange low,
                                 DenseI64ArrayAttr staticLow, OperandRange high,
                                 DenseI64ArrayAttr staticHigh) {
  if (padding.getValue() != WindowPadding::Explicit)
    return printKeyword(printer, op, padding);
  printer << "low ";
  printDynamicIndexList(printer, op, low, staticLow);
  printer << " high ";
  printDynamicIndexList(printer, op, high, staticHigh);
}
