//===- ControlOps.cpp - TensorFlow's calls and assertions -----------------===//

#include "ControlOps.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/PatternMatch.h"

using namespace mlir;
using namespace mlir::reblock;

static bool areCastCompatible(TypeRange from, TypeRange to) {
  return llvm::equal(from, to, [](Type lhs, Type rhs) {
    return lhs == rhs || tensor::CastOp::areCastCompatible(lhs, rhs);
  });
}

LogicalResult tf::importCall(Operation *op, SymbolTableCollection &symbols) {
  auto name = op->getAttrOfType<SymbolRefAttr>("f");
  auto callee =
      name ? symbols.lookupNearestSymbolFrom<func::FuncOp>(op, name) : nullptr;
  if (!callee)
    return op->emitOpError("expected 'f' to name a function of the module");
  if (!areCastCompatible(op->getOperandTypes(), callee.getArgumentTypes()) ||
      !areCastCompatible(callee.getResultTypes(), op->getResultTypes()))
    return op->emitOpError("expected its types to fit those of ")
           << name << ", which are " << callee.getFunctionType();

  IRRewriter rewriter(op);
  auto castAll = [&](ValueRange values, TypeRange types) {
    SmallVector<Value> results;
    for (auto [value, type] : llvm::zip_equal(values, types))
      results.push_back(
          value.getType() == type
              ? value
              : tensor::CastOp::create(rewriter, op->getLoc(), type, value));
    return results;
  };
  auto call = func::CallOp::create(
      rewriter, op->getLoc(), callee,
      castAll(op->getOperands(), callee.getArgumentTypes()));
  rewriter.replaceOp(op, castAll(call.getResults(), op->getResultTypes()));
  return success();
}

LogicalResult tf::importAssert(Operation *op, CheckForm form) {
  OpBuilder builder(op);
  auto type = RankedTensorType::get({}, builder.getI1Type());
  if (op->getNumOperands() == 0 || op->getNumResults() != 0 ||
      !areCastCompatible(op->getOperand(0).getType(), type))
    return op->emitOpError("expected a condition of type ")
           << type << ", and no result";
  std::string message = getMessagePrefix(op) + "failed";
  SetVector<Operation *> constants;
  for (Value operand : op->getOperands().drop_front()) {
    Operation *producer = operand.getDefiningOp();
    if (!producer || producer->getName().getStringRef() != "tf.Const")
      continue;
    constants.insert(producer);
    if (auto strings =
            producer->getAttrOfType<DenseStringElementsAttr>("value"))
      for (StringRef text : strings.getRawStringData())
        message += (": " + text).str();
  }
  SymbolScope scope(SymbolScope::Reach::Local, SymbolScope::Rules::Unchecked);
  ExprEmitter emitter(builder, op->getLoc(), scope);
  Value condition = builder.createOrFold<tensor::CastOp>(op->getLoc(), type,
                                                         op->getOperand(0));
  emitCheck(emitter,
            tensor::ExtractOp::create(builder, op->getLoc(), condition),
            message, {""}, form);
  op->erase();
  // No string could be imported.
  for (Operation *constant : constants)
    if (constant->use_empty())
      constant->erase();
  return success();
}
