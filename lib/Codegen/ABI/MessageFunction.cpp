//===- MessageFunction.cpp - Builds a function that can fail --------------===//

#include "MessageFunction.h"

#include "../Checks/CheckOps.h"

using namespace mlir;
using namespace mlir::reblock;

MessageFunction::MessageFunction(func::FuncOp neighbor, const Twine &name,
                                 TypeRange parameters)
    : loc(neighbor.getLoc()), builder(neighbor),
      op(func::FuncOp::create(
          builder, loc, name.str(),
          builder.getFunctionType(
              parameters, LLVM::LLVMPointerType::get(loc.getContext())))),
      emitter((builder.setInsertionPointToStart(op.addEntryBlock()), builder),
              loc, scope) {
  op->setAttr(kReturnsMessageAttr, builder.getUnitAttr());
}

void MessageFunction::makeInternal() {
  op.setPrivate();
  op->setAttr("llvm.linkage", LLVM::LinkageAttr::get(loc.getContext(),
                                                     LLVM::Linkage::Internal));
}

Value MessageFunction::emitNull() {
  return LLVM::ZeroOp::create(builder, loc, op.getResultTypes().front());
}

Value MessageFunction::compareWithNull(Value pointer,
                                       LLVM::ICmpPredicate predicate) {
  return LLVM::ICmpOp::create(builder, loc, predicate, pointer, emitNull());
}

void MessageFunction::emitCall(func::FuncOp callee, ValueRange arguments) {
  Value message =
      func::CallOp::create(builder, loc, callee, arguments).getResult(0);
  check::PropagateOp::create(
      builder, loc, compareWithNull(message, LLVM::ICmpPredicate::eq), message);
}

void MessageFunction::emitSuccess() {
  func::ReturnOp::create(builder, loc, emitNull());
}

void MessageFunction::requireArray(Value array, StringRef name, size_t length) {
  if (length != 0)
    emitCheck(emitter, compareWithNull(array, LLVM::ICmpPredicate::ne), name,
              {" is null"});
}
