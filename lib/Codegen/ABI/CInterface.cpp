//===- CInterface.cpp - Gives a function the C interface ------------------===//
//
// The entry function becomes three:
//
//   NAME_shapes  its checks and the sizes of its results, without its tensors
//   NAME.body    its tensors, without its checks
//   NAME         calls the first, checks the caller's buffers, calls the second
//
// So nothing is written until every rule is known to hold.
//
//===----------------------------------------------------------------------===//

#include "../Checks/CheckOps.h"
#include "TensorChecks.h"
#include "Utils/BufferUses.h"
#include "Utils/DeadOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"
#include "reblock/Codegen/DLPack.h"
#include "reblock/Codegen/Passes.h"

namespace mlir::reblock {
#define GEN_PASS_DEF_CINTERFACEPASS
#include "reblock/Codegen/Passes.h.inc"
} // namespace mlir::reblock

using namespace mlir;
using namespace mlir::reblock;

static void eraseDeadCode(func::FuncOp function) {
  eraseDeadOps(llvm::to_vector(llvm::make_pointer_range(function.front())));
}

static SmallVector<Value> getSizes(OpBuilder &builder, Value tensor) {
  Location loc = tensor.getLoc();
  return getValueOrCreateConstantIndexOp(
      builder, loc, tensor::getMixedSizes(builder, loc, tensor));
}

/// For each argument, whether a check or a result's size needs its elements.
static SmallVector<bool> findDataThatShapesNeed(func::FuncOp function) {
  OwningOpRef<func::FuncOp> pruned = function.clone();
  Operation *terminator = pruned->front().getTerminator();
  OpBuilder builder(terminator);
  SmallVector<Value> sizes;
  for (Value result : terminator->getOperands())
    llvm::append_range(sizes, getSizes(builder, result));
  terminator->setOperands(sizes);
  eraseDeadCode(*pruned);
  return llvm::map_to_vector(pruned->getArguments(), [](Value argument) {
    return !getElementUses(argument).empty();
  });
}

/// An op with a side effect runs for the checks too, so none may be visible
/// outside the function.
static WalkResult verifyHasNoEffect(Operation *op) {
  if (isa<CallOpInterface>(op))
    return op->emitOpError(
        "cannot be compiled: its callee must be in the module, "
        "have one block, and not be recursive");
  if (isa<vector::PrintOp>(op))
    return op->emitOpError(
        "cannot be compiled: a library does not print; return the value");
  if (auto global = dyn_cast<memref::GetGlobalOp>(op);
      global && findWrite(global))
    return op->emitOpError(
        "cannot be compiled: a library keeps no state; pass the "
        "buffer as an argument, and return its new value");
  return success();
}

/// Clones the body of `entry` on `buffers`, and returns its results.
static SmallVector<Value> inlineBody(OpBuilder &builder, func::FuncOp entry,
                                     ValueRange buffers) {
  IRMapping mapping;
  for (auto [argument, buffer] : llvm::zip(entry.getArguments(), buffers))
    mapping.map(argument,
                bufferization::ToTensorOp::create(builder, entry.getLoc(),
                                                  argument.getType(), buffer,
                                                  /*restrict=*/true));
  for (Operation &nested : entry.front().without_terminator())
    builder.clone(nested, mapping);
  return llvm::map_to_vector(
      entry.front().getTerminator()->getOperands(),
      [&](Value value) { return mapping.lookup(value); });
}

/// A view, with its sizes, of each tensor in `array`.
static void appendViews(MessageFunction &function, Value array, TypeRange types,
                        StringRef noun, std::vector<DLTensorView> &views) {
  for (auto [index, type] : llvm::enumerate(types)) {
    views.push_back(
        function.getView(array, static_cast<int64_t>(index), type, noun));
    views.back().readSizes();
  }
}

static SmallVector<Value> getBuffers(MutableArrayRef<DLTensorView> views) {
  return llvm::map_to_vector(
      views, [](DLTensorView &view) { return view.getBuffer(); });
}

/// The one GPU that holds tensors of `views`, as an `i32`, or -1 if none does.
static Value emitCommonDevice(MessageFunction &function,
                              MutableArrayRef<DLTensorView> views) {
  Expr device = -1;
  for (DLTensorView &view : llvm::reverse(views)) {
    Value own = function.emitter.emit(view.getDevice());
    Value isOnGpu = function.emitter.compare(arith::CmpIPredicate::sge, own,
                                             function.emitter.emit(0));
    device = function.scope.getIndex(
        Value(arith::SelectOp::create(function.builder, function.loc, isOnGpu,
                                      own, function.emitter.emit(device))));
  }
  for (DLTensorView &view : views)
    view.checkDevice(device);
  return arith::IndexCastOp::create(function.builder, function.loc,
                                    function.builder.getI32Type(),
                                    function.emitter.emit(device));
}

namespace {
struct CInterfacePass : reblock::impl::CInterfacePassBase<CInterfacePass> {
  using Base::Base;

  void runOnOperation() override {
    auto function = getOperation().lookupSymbol<func::FuncOp>(entry);
    if (failed(prepareEntry(function)))
      return signalPassFailure();
    SmallVector<func::FuncOp> originals(getOperation().getOps<func::FuncOp>());
    TensorChecker checker(function, gpu);
    func::FuncOp shapes = createShapes(function, checker);
    createMain(function, checker, shapes, createBody(function));
    for (func::FuncOp original : originals)
      original.erase();
  }

  LogicalResult prepareEntry(func::FuncOp function) {
    if (!function || function.isExternal())
      return getOperation().emitError("there is no function '") << entry << "'";
    if (!function.getBody().hasOneBlock())
      return function.emitError("cannot compile a function of several blocks; "
                                "use structured control flow");
    convertToInterfaceTypes(function);
    for (auto [noun, types] :
         {std::pair{"argument", function.getArgumentTypes()},
          {"result", function.getResultTypes()}}) {
      for (auto [index, type] : llvm::enumerate(types)) {
        auto tensor = dyn_cast<RankedTensorType>(type);
        if (!tensor || tensor.getEncoding() || tensor.getRank() > kMaxRank ||
            !getDLPackTypeCode(tensor.getElementType()))
          return function.emitError("expected ")
                 << noun << " " << index << " to be a tensor of numbers with a "
                 << "known rank of at most " << kMaxRank << ", but got "
                 << type;
      }
    }
    return failure(function.walk(verifyHasNoEffect).wasInterrupted());
  }

  func::FuncOp createShapes(func::FuncOp function, TensorChecker &checker) {
    Type pointer = LLVM::LLVMPointerType::get(&getContext());
    MessageFunction shapes(function, name + "_shapes", {pointer, pointer});
    Value inputArray = shapes.op.getArgument(0),
          outputArray = shapes.op.getArgument(1);
    shapes.requireArray(inputArray, "inputs", function.getNumArguments());
    shapes.requireArray(outputArray, "outputs", function.getNumResults());
    for (unsigned index : llvm::seq(function.getNumArguments()))
      checker.checkInputType(shapes, inputArray, index);
    // Most callers' data is not needed, and need not be there.
    for (auto [index, isNeeded] :
         llvm::enumerate(findDataThatShapesNeed(function)))
      if (isNeeded)
        checker.checkInputData(shapes, inputArray, index, /*isOnGpu=*/false);

    std::vector<DLTensorView> inputs;
    appendViews(shapes, inputArray, function.getArgumentTypes(), "input",
                inputs);
    DLTensorView *firstOnGpu = nullptr;
    for (auto [input, argument] :
         llvm::zip_equal(inputs, function.getArguments()))
      if (gpu && !firstOnGpu && !isReadByHost(argument))
        firstOnGpu = &input;
    for (auto [index, result] : llvm::enumerate(
             inlineBody(shapes.builder, function, getBuffers(inputs))))
      shapes
          .getView(outputArray, static_cast<int64_t>(index), result.getType(),
                   "output")
          .describe(getSizes(shapes.builder, result), gpu, firstOnGpu);
    shapes.emitSuccess();
    eraseDeadCode(shapes.op);
    return shapes.op;
  }

  func::FuncOp createBody(func::FuncOp function) {
    SmallVector<Type> parameters;
    for (Type type : llvm::concat<const Type>(function.getArgumentTypes(),
                                              function.getResultTypes())) {
      auto tensor = cast<RankedTensorType>(type);
      parameters.push_back(
          MemRefType::get(tensor.getShape(), tensor.getElementType()));
    }
    if (gpu)
      parameters.push_back(IntegerType::get(&getContext(), 32));
    parameters.push_back(LLVM::LLVMPointerType::get(&getContext()));
    MessageFunction body(function, name + ".body", parameters);
    body.makeInternal();
    for (BlockArgument argument : function.getArguments())
      if (gpu && isReadByHost(argument))
        body.op.setArgAttr(argument.getArgNumber(), kOnHostAttr,
                           body.builder.getUnitAttr());
    ValueRange buffers = body.op.getArguments();
    for (auto [result, buffer] :
         llvm::zip(inlineBody(body.builder, function, buffers),
                   buffers.drop_front(function.getNumArguments())))
      bufferization::MaterializeInDestinationOp::create(
          body.builder, result.getLoc(), TypeRange(), result, buffer,
          /*restrict=*/true, /*writable=*/true);
    body.emitSuccess();
    body.op.walk([](Operation *op) {
      if (isCheck(op))
        op->erase();
    });
    eraseDeadCode(body.op);
    return body.op;
  }

  void createMain(func::FuncOp function, TensorChecker &checker,
                  func::FuncOp shapes, func::FuncOp body) {
    Type pointer = LLVM::LLVMPointerType::get(&getContext());
    MessageFunction main(function, name, {pointer, pointer, pointer});
    Value inputArray = main.op.getArgument(0),
          outputArray = main.op.getArgument(1);
    ArrayRef<Type> resultTypes = function.getResultTypes();
    Value expectedArray = DLTensorView::allocate(
        main.emitter, llvm::map_to_vector(resultTypes, [](Type type) {
          return cast<ShapedType>(type).getRank();
        }));
    main.emitCall(shapes, {inputArray, expectedArray});
    main.requireArray(outputArray, "outputs", resultTypes.size());
    for (BlockArgument argument : function.getArguments())
      checker.checkInputData(main, inputArray, argument.getArgNumber(),
                             gpu && !isReadByHost(argument));
    for (unsigned index : llvm::seq(function.getNumResults()))
      checker.checkOutput(main, outputArray, expectedArray, index);

    std::vector<DLTensorView> views;
    appendViews(main, inputArray, function.getArgumentTypes(), "input", views);
    appendViews(main, outputArray, resultTypes, "output", views);
    checker.checkDisjoint(main, views);
    SmallVector<Value> arguments = getBuffers(views);
    if (gpu)
      arguments.push_back(emitCommonDevice(main, views));
    arguments.push_back(main.op.getArgument(2));
    main.emitCall(body, arguments);
    main.emitSuccess();
  }
};
} // namespace
