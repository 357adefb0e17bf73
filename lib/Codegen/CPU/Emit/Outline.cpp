//===- Outline.cpp - Moves generated code into a function -----------------===//

#include "Outline.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using namespace mlir::reblock;

void Outlined::call(OpBuilder &builder, ValueRange indices) const {
  SmallVector<Value> arguments(indices);
  llvm::append_range(arguments, captured);
  func::CallOp::create(builder, function->getLoc(), function, arguments);
}

/// Gives `region` an argument for each value that it uses from outside, apart
/// from constants. Returns those values. `makeRegionIsolatedFromAbove` would
/// replace the block's arguments, which the emitter's cache refers to.
static SmallVector<Value> isolate(Region &region) {
  SetVector<Value> used;
  getUsedValuesDefinedAbove(region, used);
  SmallVector<Value> captured;
  auto builder = OpBuilder::atBlockBegin(&region.front());
  for (Value value : used) {
    auto constant = value.getDefiningOp<arith::ConstantOp>();
    if (!constant)
      captured.push_back(value);
    replaceAllUsesInRegionWith(
        value,
        constant ? Value(builder.clone(*constant)->getResult(0))
                 : region.addArgument(value.getType(), value.getLoc()),
        region);
  }
  return captured;
}

Outlined reblock::outline(OpBuilder &builder, Location loc,
                          SymbolTable &symbols, StringRef name,
                          unsigned numIndices,
                          function_ref<void(ValueRange)> emit) {
  auto holder = scf::ExecuteRegionOp::create(builder, loc, TypeRange());
  Region &region = holder.getRegion();
  {
    OpBuilder::InsertionGuard guard(builder);
    Block *body = builder.createBlock(
        &region, {}, SmallVector<Type>(numIndices, builder.getIndexType()),
        SmallVector<Location>(numIndices, loc));
    builder.setInsertionPoint(func::ReturnOp::create(builder, loc));
    emit(body->getArguments());
  }
  SmallVector<Value> captured = isolate(region);
  auto function = func::FuncOp::create(
      loc, name, builder.getFunctionType(region.getArgumentTypes(), {}));
  function.setPrivate();
  function->setAttr(kOutlinedAttr, builder.getUnitAttr());
  function->setAttr(
      "llvm.linkage",
      LLVM::LinkageAttr::get(builder.getContext(), LLVM::Linkage::Internal));
  function.getBody().takeBody(region);
  holder.erase();
  symbols.insert(function);
  return {function, captured};
}
