//===- TensorChecks.cpp - Checks the caller's tensors ---------------------===//

#include "TensorChecks.h"

#include "../Checks/CheckOps.h"
#include "../MachineModel/CompileBudget.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "reblock/Dialect/ElementTypes.h"

using namespace mlir;
using namespace mlir::reblock;

void TensorChecker::emitCall(MessageFunction &caller, StringRef kind, Type type,
                             ValueRange arrays, unsigned index,
                             BodyFn emitBody) {
  SmallVector<Value> arguments(arrays);
  arguments.push_back(caller.emitter.emit(index));
  func::FuncOp &function = functions[{kind, type}];
  if (!function) {
    MessageFunction callee(
        entry, "reblock.check." + kind + "." + Twine(functions.size()),
        ValueRange(arguments).getTypes());
    callee.makeInternal();
    callee.op.setNoInline(entry.getNumArguments() + entry.getNumResults() >
                          CompileBudget::kMaxInlinedTensorCheckCount);
    ValueRange parameters = callee.op.getArguments();
    emitBody(callee, parameters, callee.scope.getIndex(parameters.back()));
    callee.emitSuccess();
    function = callee.op;
  }
  caller.emitCall(function, arguments);
}

void TensorChecker::checkInputType(MessageFunction &caller, Value inputs,
                                   unsigned index) {
  Type type = entry.getArgumentTypes()[index];
  bool isSigned = entry.getArgAttr(index, kSignedAttr) != nullptr;
  emitCall(
      caller, isSigned ? "signed_type" : "type", type, inputs, index,
      [&](MessageFunction &callee, ValueRange arrays, const Expr &position) {
        DLTensorView input = callee.getView(arrays[0], position, type, "input");
        input.checkType(isSigned);
        input.readSizes();
        input.checkSizes(input.getSizes());
      });
}

void TensorChecker::checkInputData(MessageFunction &caller, Value inputs,
                                   unsigned index, bool isOnGpu) {
  Type type = entry.getArgumentTypes()[index];
  emitCall(
      caller, isOnGpu ? "device_data" : "host_data", type, inputs, index,
      [&](MessageFunction &callee, ValueRange arrays, const Expr &position) {
        DLTensorView input = callee.getView(arrays[0], position, type, "input");
        input.readSizes();
        input.checkData(isOnGpu);
      });
}

void TensorChecker::checkOutput(MessageFunction &caller, Value outputs,
                                Value expected, unsigned index) {
  Type type = entry.getResultTypes()[index];
  emitCall(
      caller, "output", type, {outputs, expected}, index,
      [&](MessageFunction &callee, ValueRange arrays, const Expr &position) {
        DLTensorView output =
            callee.getView(arrays[0], position, type, "output");
        DLTensorView inferred =
            callee.getView(arrays[1], position, type, "output");
        inferred.readSizes();
        output.checkType();
        output.readSizes();
        output.checkSizes(inferred.getSizes());
        output.checkData(isForGpu);
      });
}

/// The pairs are a loop, since their number is quadratic.
void TensorChecker::checkDisjoint(MessageFunction &caller,
                                  MutableArrayRef<DLTensorView> views) {
  ExprEmitter &emitter = caller.emitter;
  ImplicitLocOpBuilder builder(caller.loc, caller.builder);
  int64_t inputCount = entry.getNumArguments(), count = std::ssize(views);
  auto type = MemRefType::get(count, builder.getIndexType());
  Value starts = memref::AllocaOp::create(builder, type);
  Value lengths = memref::AllocaOp::create(builder, type);
  for (int64_t index : llvm::seq(count)) {
    Value position = emitter.emit(index);
    memref::StoreOp::create(builder, emitter.emit(views[index].getStart()),
                            starts, position);
    memref::StoreOp::create(builder, emitter.emit(views[index].getBytes()),
                            lengths, position);
  }
  SmallVector<Value> bounds =
      emitter.emit({Expr(0), Expr(1), Expr(inputCount), Expr(count)});
  auto outer = scf::ForOp::create(builder, bounds[2], bounds[3], bounds[1]);
  builder.setInsertionPointToStart(outer.getBody());
  auto inner = scf::ForOp::create(builder, bounds[0], outer.getInductionVar(),
                                  bounds[1]);
  builder.setInsertionPointToStart(inner.getBody());

  SymbolScope scope(SymbolScope::Reach::Local, SymbolScope::Rules::Unchecked);
  auto load = [&](Value array, scf::ForOp loop) {
    return scope.getIndex(
        memref::LoadOp::create(builder, array, loop.getInductionVar())
            .getResult());
  };
  Expr start = load(starts, outer), length = load(lengths, outer);
  Expr distance = load(starts, inner) - start,
       otherLength = load(lengths, inner);
  Expr overlap = min(min(length - distance, otherLength + distance),
                     min(length, otherLength));
  Expr output = scope.getIndex(outer.getInductionVar()) - inputCount;
  Expr other = scope.getIndex(inner.getInductionVar());
  ShapeRule rule(scope);
  rule.requireLessEqual(
      min(overlap, inputCount - other), 0,
      {"output {}: overlaps input {} by {} bytes", {output, other, overlap}});
  rule.requireLessEqual(overlap, 0,
                        {"output {}: overlaps output {} by {} bytes",
                         {output, other - inputCount, overlap}});
  ExprEmitter pairEmitter(builder, builder.getLoc(), scope);
  forEachCheck(pairEmitter, rule,
               [&](Value condition, const CheckMessage &message) {
                 emitCheck(pairEmitter, condition, "", message);
               });
}
