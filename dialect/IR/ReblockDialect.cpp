//===- ReblockDialect.cpp - The dialect and its generated code ------------===//

#include "Syntax.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/BufferizableOpInterface.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/DialectImplementation.h"
#include "mlir/Transforms/InliningUtils.h"
#include "reblock/Dialect/Reblock.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::reblock;

#include "reblock/Dialect/ReblockDialect.cpp.inc"
#include "reblock/Dialect/ReblockEnums.cpp.inc"

#define GET_ATTRDEF_CLASSES
#include "reblock/Dialect/ReblockAttributes.cpp.inc"

#define GET_OP_CLASSES
#include "reblock/Dialect/ReblockOps.cpp.inc"

namespace {
struct ReblockInlinerInterface final : DialectInlinerInterface {
  using DialectInlinerInterface::DialectInlinerInterface;
  using DialectInlinerInterface::isLegalToInline;

  bool isLegalToInline(Operation *, Region *, bool, IRMapping &) const final {
    return true;
  }
};
} // namespace

void ReblockDialect::initialize() {
  addAttributes<
#define GET_ATTRDEF_LIST
#include "reblock/Dialect/ReblockAttributes.cpp.inc"
      >();
  addOperations<
#define GET_OP_LIST
#include "reblock/Dialect/ReblockOps.cpp.inc"
      >();
  addInterfaces<ReblockInlinerInterface>();
  addBytecodeInterface();
  attachUpstreamModels();
  // `registerReblock` brings these models.
  declarePromisedInterfaces<TilingInterface,
#define GET_OP_LIST
#include "reblock/Dialect/ReblockOps.cpp.inc"
                            >();
  declarePromisedInterfaces<bufferization::BufferizableOpInterface,
#define GET_OP_LIST
#include "reblock/Dialect/ReblockOps.cpp.inc"
                            >();
}

Operation *ReblockDialect::materializeConstant(OpBuilder &builder,
                                               Attribute value, Type type,
                                               Location loc) {
  return arith::ConstantOp::materialize(builder, value, type, loc);
}
