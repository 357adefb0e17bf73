//===- Vjp.cpp - Reverse-mode differentiation of functions ----------------===//

#include "../Optimize/Access.h"
#include "Adjoints.h"
#include "Utils/Calls.h"
#include "Utils/DeadOps.h"
#include "Utils/Elementwise.h"
#include "Utils/StopGradient.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/DialectConversion.h"
#include "reblock/Dialect/Checks.h"
#include "reblock/Dialect/DerivedMethods.h"
#include "reblock/Dialect/Reblock.h"
#include "reblock/Transforms/Passes.h"

namespace mlir::reblock {
#define GEN_PASS_DEF_VJPPASS
#include "reblock/Transforms/Passes.h.inc"
} // namespace mlir::reblock

using namespace mlir;
using namespace mlir::reblock;

static constexpr uint64_t kMaxInlinedOpCount = 1'000'000;

Value reblock::reportMissingGradient(Operation *op, const Twine &detail) {
  op->emitOpError("has no gradient rule") << detail;
  return {};
}

/// A static result type can show the adjoint, but not `op`, that a rule fails.
static Value verifyGradient(Operation *op, Value cotangent, Value gradient) {
  for (Value step = gradient; step && step != cotangent;) {
    MovementOpInterface adjoint = getMovement(step.getDefiningOp());
    if (!adjoint)
      break;
    if (auto violation =
            isReblockOp(adjoint) ? findViolation(adjoint) : std::nullopt) {
      op->emitOpError("cannot have its result type: its adjoint ")
          << *violation;
      return {};
    }
    step = adjoint.getSource();
  }
  return gradient;
}

static bool hasGradients(Type type) {
  Type element = getElementTypeOrSelf(type);
  bool isScalar = element == type && element == getArithmeticType(element);
  return (isScalar || isa<RankedTensorType>(type)) &&
         isSupportedElementType(element) && isSummable(element);
}

/// Whether the result depends on the elements of `operand`.
static bool readsElements(OpOperand &operand) {
  Operation *op = operand.getOwner();
  if (auto linalgOp = dyn_cast<linalg::LinalgOp>(op))
    return linalgOp.payloadUsesValueFromOperand(&operand) ||
           writesPartially(linalgOp, operand);
  return !isa<tensor::DimOp>(op);
}

/// Whether a value may flow from `op` to a later one through memory.
static bool writesBuffer(Operation *op) {
  return op
      ->walk([](Operation *nested) {
        return WalkResult(failure(llvm::any_of(nested->getOperandTypes(),
                                               llvm::IsaPred<BaseMemRefType>) &&
                                  (!isa<MemoryEffectOpInterface>(nested) ||
                                   hasEffect<MemoryEffects::Write>(nested))));
      })
      .wasInterrupted();
}

static Value createZeros(TensorBuilder &tensors, Value like) {
  Type type = getElementTypeOrSelf(like);
  Value zero = createZero(tensors.builder, tensors.loc, type);
  if (type == like.getType())
    return zero;
  return tensors.cast(tensors.fill(tensors.getSizes(like), type, zero),
                      like.getType());
}

static Value getExtractAdjoint(TensorBuilder &tensors, tensor::ExtractOp op,
                               Value cotangent) {
  SmallVector<Expr> sizes = tensors.getSizes(op.getTensor());
  return embedInZeros(
      tensors,
      tensors.fill(SmallVector<Expr>(sizes.size(), 1), op.getType(), cotangent),
      tensors.scope.getParameters(getAsOpFoldResult(op.getIndices())), sizes);
}

/// The cotangent has the sizes of the chosen operand only.
static Value getSelectAdjoint(TensorBuilder &tensors, OpOperand &operand,
                              Value cotangent) {
  auto select = cast<arith::SelectOp>(operand.getOwner());
  Value zeros = createZeros(tensors, operand.get());
  bool isFirst = &operand == &select.getTrueValueMutable();
  return arith::SelectOp::create(
      tensors.builder, tensors.loc, select.getCondition(),
      isFirst ? cotangent : zeros, isFirst ? zeros : cotangent);
}

/// Gives the elementwise ops on tensors the form that has gradient rules.
static LogicalResult convertElementwiseOps(func::FuncOp function) {
  RewritePatternSet patterns(function.getContext());
  linalg::populateElementwiseToLinalgConversionPatterns(patterns);
  ConversionTarget target(*function.getContext());
  target.markUnknownOpDynamicallyLegal([](Operation *op) {
    return !OpTrait::hasElementwiseMappableTraits(op) ||
           isSelectOfDynamicTensors(op) ||
           llvm::none_of(op->getOperandTypes(),
                         llvm::IsaPred<RankedTensorType>);
  });
  return applyPartialConversion(function, target, std::move(patterns));
}

/// Gives reversals, upsampling and the like the form that has gradient rules.
static void convertGathers(func::FuncOp function) {
  SymbolScope scope(SymbolScope::Reach::Producers, SymbolScope::Rules::Hold);
  SmallVector<Operation *> touched;
  for (Operation *op :
       llvm::to_vector(llvm::make_pointer_range(function.front()))) {
    scope.visit(op);
    if (!getPointwise(op) || getElementwise(op))
      continue;
    replaceWithin(op, scope, touched, [&](TensorBuilder &tensors) {
      InductionVarFactory factory;
      SmallVector<Expr> sizes = scope.getSizes(op->getResult(0));
      SmallVector<InductionVar> loops = factory.create(sizes);
      Access access{op->getResult(0), loops, getValues(loops)};
      return succeeded(readThroughGather(access, scope))
                 ? buildAccess(tensors, access, sizes, factory)
                 : Value();
    });
  }
  eraseDeadOps(touched);
}

namespace {
/// Turns a clone of a function into its gradient.
class Differentiator {
public:
  explicit Differentiator(func::FuncOp function)
      : function(function), terminator(function.front().getTerminator()),
        builder(terminator) {}

  LogicalResult run(ArrayRef<unsigned> chosen) {
    SmallVector<Operation *> forward = llvm::to_vector(
        llvm::make_pointer_range(function.front().without_terminator()));
    for (unsigned index : chosen)
      active.insert(function.getArgument(index));
    for (Operation *op : forward) {
      scope.visit(op);
      if (getActiveOperands(op).empty())
        continue;
      if (writesBuffer(op))
        return op->emitOpError("has no gradient rule: it writes to a buffer");
      active.insert_range(
          llvm::make_filter_range(op->getResults(), carriesGradient));
    }
    if (failed(addCotangents()))
      return failure();
    for (Operation *op : llvm::reverse(forward))
      if (failed(propagate(op)))
        return failure();

    TensorBuilder tensors(builder, function.getLoc(), scope);
    SmallVector<Value> results;
    for (unsigned index : chosen) {
      Value argument = function.getArgument(index);
      Value gradient = gradients.lookup(argument);
      results.push_back(gradient ? gradient : createZeros(tensors, argument));
    }
    terminator->setOperands(results);
    function.setType(builder.getFunctionType(
        function.front().getArgumentTypes(), terminator->getOperandTypes()));
    keepChecksOfDeadOps(forward);
    eraseDeadOps(llvm::to_vector(llvm::make_pointer_range(function.front())));
    return success();
  }

private:
  /// Includes those of nested ops, which can capture values.
  SmallVector<OpOperand *> getActiveOperands(Operation *op) const {
    SmallVector<OpOperand *> operands;
    op->walk([&](Operation *nested) {
      for (OpOperand &operand : nested->getOpOperands())
        if (active.contains(operand.get()) && readsElements(operand))
          operands.push_back(&operand);
    });
    return operands;
  }

  LogicalResult addCotangents() {
    for (auto [index, declared] : llvm::enumerate(terminator->getOperands())) {
      Value cotangent =
          function.front().addArgument(declared.getType(), declared.getLoc());
      Value result = declared;
      if (auto cast = result.getDefiningOp<tensor::CastOp>();
          cast && isa<UnrankedTensorType>(result.getType()))
        result = cast.getSource();
      if (!active.contains(result))
        continue;
      if (!hasGradients(result.getType())) {
        Operation *producer = result.getDefiningOp();
        return producer->emitOpError(
                   "has no gradient rule for its result of type ")
               << result.getType()
               << (producer->isRegistered() ? ""
                                            : "; run --reblock-import first");
      }

      TensorBuilder tensors(builder, function.getLoc(), scope);
      if (!isa<TensorType>(result.getType())) {
        accumulate(tensors, result, cotangent);
        continue;
      }
      SmallVector<Expr> sizes = tensors.getSizes(result);
      if (isa<UnrankedTensorType>(cotangent.getType()))
        cotangent = tensors.cast(cotangent, result.getType());
      ShapeRule rule(scope);
      for (auto [dim, given] : llvm::enumerate(tensors.getSizes(cotangent)))
        rule.requireEqual(
            given, sizes[dim],
            {"expected size {} in dimension {} of cotangent {}, as "
             "in its result, but got {}",
             {sizes[dim], static_cast<int64_t>(dim),
              static_cast<int64_t>(index), given}});
      emitChecks(builder, function, rule, CheckForm::Assert);
      accumulate(tensors, result, cotangent);
    }
    return success();
  }

  void accumulate(TensorBuilder &tensors, Value value, Value gradient) {
    Value &sum = gradients[value];
    if (!isa<TensorType>(value.getType())) {
      sum = sum ? createAdd(builder, tensors.loc, sum, gradient) : gradient;
      return;
    }
    gradient = tensors.cast(gradient, value.getType());
    if (sum)
      gradient = tensors.map(
          {sum, gradient}, getElementTypeOrSelf(value), [&](ValueRange parts) {
            return createAdd(builder, tensors.loc, parts[0], parts[1]);
          });
    sum = tensors.cast(gradient, value.getType());
    scope.define(sum, tensors.getSizes(value));
  }

  Value getAdjoint(TensorBuilder &tensors, Operation *op, OpOperand &operand) {
    if (getMovement(op) && &operand != &op->getOpOperand(0))
      return reportMissingGradient(op, " for its fill value");
    if (auto read = dyn_cast<tensor::ExtractOp>(operand.getOwner());
        read && isa<linalg::LinalgOp>(op) && op->getNumResults() == 1)
      return getIndexedReadAdjoint(tensors, cast<linalg::LinalgOp>(op), read,
                                   gradients.at(op->getResult(0)));
    if (operand.getOwner() != op || op->getNumResults() != 1 ||
        !hasGradients(operand.get().getType()))
      return reportMissingGradient(op);
    Value cotangent = gradients.at(op->getResult(0));
    if (MovementOpInterface movement = getMovement(op))
      return verifyGradient(op, cotangent,
                            getMovementAdjoint(tensors, movement, cotangent));
    if (auto linalgOp = dyn_cast<linalg::LinalgOp>(op))
      return getLinalgAdjoint(tensors, linalgOp, operand, cotangent);
    if (isa<tensor::ConcatOp>(op))
      return getConcatAdjoint(tensors, operand, cotangent);
    if (isa<tensor::InsertSliceOp>(op))
      return getInsertionAdjoint(tensors, operand, cotangent);
    if (auto extract = dyn_cast<tensor::ExtractOp>(op))
      return getExtractAdjoint(tensors, extract, cotangent);
    if (isSelectOfDynamicTensors(op))
      return getSelectAdjoint(tensors, operand, cotangent);
    if (isa<TensorType>(cotangent.getType()))
      return reportMissingGradient(op);
    return getScalarAdjoint(tensors, operand, cotangent);
  }

  LogicalResult propagate(Operation *op) {
    // An empty cotangent adds nothing, so its op needs no rule.
    if (llvm::none_of(op->getResults(), [&](Value result) {
          return gradients.contains(result) &&
                 !(isa<RankedTensorType>(result.getType()) &&
                   llvm::is_contained(scope.getSizes(result), 0));
        }))
      return success();
    TensorBuilder tensors(builder, op->getLoc(), scope);
    for (OpOperand *operand : getActiveOperands(op)) {
      Value gradient = getAdjoint(tensors, op, *operand);
      if (!gradient)
        return failure();
      accumulate(tensors, operand->get(), gradient);
    }
    return success();
  }

  func::FuncOp function;
  Operation *terminator;
  OpBuilder builder;
  SymbolScope scope{SymbolScope::Reach::Producers, SymbolScope::Rules::Hold};
  /// The values that depend on the chosen arguments.
  DenseSet<Value> active;
  DenseMap<Value, Value> gradients;
};

struct VjpPass : reblock::impl::VjpPassBase<VjpPass> {
  using Base::Base;

  void runOnOperation() override {
    if (getOperation()->hasAttr(kStopsGradientAttr)) {
      emitError(getOperation().getLoc(),
                "'tf.StopGradient' has no gradient rule");
      return signalPassFailure();
    }
    SymbolTable symbols(getOperation());
    SmallVector<unsigned> chosen = llvm::to_vector(arguments);
    if (chosen.empty())
      chosen = {0};
    for (auto function :
         llvm::to_vector(getOperation().getOps<func::FuncOp>())) {
      std::string name = (function.getName() + "_vjp").str();
      if (!function.isPublic() || function.isExternal() || symbols.lookup(name))
        continue;
      if (failed(verifyChoice(function, chosen)))
        return signalPassFailure();
      OpBuilder builder(&getContext());
      builder.setInsertionPointAfter(function);
      auto gradient = func::FuncOp::create(builder, function.getLoc(), name,
                                           function.getFunctionType());
      IRMapping mapping;
      function.getBody().cloneInto(&gradient.getBody(), mapping);
      if (failed(inlineCalls(gradient, kMaxInlinedOpCount)))
        return signalPassFailure();
      convertGathers(gradient);
      if (failed(convertElementwiseOps(gradient)) ||
          failed(Differentiator(gradient).run(chosen)))
        return signalPassFailure();
    }
  }

  static LogicalResult verifyChoice(func::FuncOp function,
                                    ArrayRef<unsigned> chosen) {
    if (!function.getBody().hasOneBlock())
      return function.emitOpError(
          "has several blocks, and so no gradient rule");
    for (unsigned index : chosen) {
      if (index >= function.getNumArguments())
        return function.emitOpError(
                   "expected each index in option 'arguments' to be in [0, ")
               << function.getNumArguments() << "), but got " << index;
      if (Type type = function.getArgumentTypes()[index]; !hasGradients(type))
        return function.emitOpError("expected argument ")
               << index
               << " to be a number or a ranked tensor of numbers, but got "
               << type;
    }
    return success();
  }
};
} // namespace
