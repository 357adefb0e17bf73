//===- ImportPass.cpp - Imports the framework ops of a program ------------===//

#include "Framework.h"
#include "TOSA/Lowering.h"
#include "TensorFlow/ControlOps.h"
#include "Utils/DeadOps.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Index/IR/IndexDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Quant/IR/Quant.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Pass/PassManager.h"
#include "reblock/Import/Passes.h"
#include "llvm/ADT/MapVector.h"

namespace mlir::reblock {
#define GEN_PASS_DEF_IMPORTPASS
#include "reblock/Import/Passes.h.inc"
} // namespace mlir::reblock

using namespace mlir;
using namespace mlir::reblock;

static StringRef getUnknownOpAdvice(const Framework &framework,
                                    StringRef name) {
  if (framework.getAdvice)
    if (std::optional<StringRef> advice = framework.getAdvice(name))
      return *advice;
  return "reblock does not know this op; compute it outside the function, or "
         "lower it to tensor and linalg ops first";
}

/// Makes each wrong result type unranked, and those derived from it. Returns
/// the `return` operands among them.
static SmallVector<OpOperand *> forgetWrongTypes(ArrayRef<Operation *> ops) {
  SmallVector<OpOperand *> returned;
  DenseSet<Value> wrong;
  for (Operation *op : ops) {
    auto type = op->getNumResults() == 1
                    ? dyn_cast<RankedTensorType>(op->getResultTypes()[0])
                    : nullptr;
    if (!type || !llvm::all_of(op->getUsers(), [](Operation *user) {
          return findFramework(user) || isa<func::ReturnOp>(user);
        }))
      continue;
    auto *hasWrongType = findFramework(op)->hasWrongType;
    if (!(hasWrongType && hasWrongType(op)) &&
        llvm::none_of(op->getOperands(),
                      [&](Value operand) { return wrong.contains(operand); }))
      continue;
    op->getResult(0).setType(UnrankedTensorType::get(type.getElementType()));
    wrong.insert(op->getResult(0));
    for (OpOperand &use : op->getUses())
      if (isa<func::ReturnOp>(use.getOwner()))
        returned.push_back(&use);
  }
  return returned;
}

/// Gives a function the result type that was inferred for `returned`.
static void correctResultType(OpOperand &returned) {
  while (auto cast = returned.get().getDefiningOp<tensor::CastOp>()) {
    if (isa<RankedTensorType>(cast.getType()))
      break;
    returned.set(cast.getSource());
  }
  auto function = cast<func::FuncOp>(returned.getOwner()->getParentOp());
  function.setType(function.getFunctionType().clone(
      function.getArgumentTypes(), returned.getOwner()->getOperandTypes()));
}

namespace {
/// An op that stays, and why.
struct LeftOp {
  Operation *op;
  std::string reason;
};
} // namespace

/// One error gives the reason for the first op, and counts them all.
static void reportLeftOps(ArrayRef<LeftOp> ops) {
  InFlightDiagnostic error = ops.front().op->emitOpError("cannot be compiled: ")
                             << ops.front().reason;
  llvm::MapVector<OperationName, SmallVector<const LeftOp *>> groups;
  for (const LeftOp &left : ops)
    groups[left.op->getName()].push_back(&left);
  if (ops.size() == 1)
    return;
  error << ". In all, " << ops.size() << " ops cannot be compiled: ";
  llvm::interleaveComma(groups, error, [&](const auto &group) {
    error << group.first.getStringRef() << " (" << group.second.size() << ")";
  });
  for (const auto &[name, group] : llvm::drop_begin(groups))
    if (group.front()->reason != ops.front().reason)
      error.attachNote(group.front()->op->getLoc())
          << "'" << name << "': " << group.front()->reason;
}

namespace {
struct ImportPass : reblock::impl::ImportPassBase<ImportPass> {
  using Base::Base;

  void runOnOperation() override {
    leftOps.clear();
    if (failed(importControlOps()) || failed(importOps()) ||
        failed(lowerTosa()))
      signalPassFailure();
    if (strict && !leftOps.empty()) {
      reportLeftOps(leftOps);
      signalPassFailure();
    }
  }

  bool isSelected(StringRef name) const {
    return only.empty() || llvm::is_contained(only, name);
  }

  CheckForm getCheckForm() const {
    return checkNumbers ? CheckForm::Require : CheckForm::Assert;
  }

  LogicalResult importControlOps() {
    SymbolTableCollection symbols;
    WalkResult result = getOperation()->walk([&](Operation *op) -> WalkResult {
      StringRef name = op->getName().getStringRef();
      if (!isSelected(name))
        return success();
      if (llvm::is_contained(tf::kCallOps, name))
        return tf::importCall(op, symbols);
      return name == tf::kAssertOp ? tf::importAssert(op, getCheckForm())
                                   : success();
    });
    return failure(result.wasInterrupted());
  }

  LogicalResult importOps() {
    SmallVector<Operation *> ops;
    getOperation()->walk<WalkOrder::PreOrder>([&](Operation *op) {
      const Framework *framework =
          op == getOperation() ? nullptr : findFramework(op);
      StringRef name = op->getName().getStringRef();
      if (framework && isSelected(name))
        ops.push_back(op);
      // The reader of a known op reads its regions too.
      return framework && framework->findOp(name) ? WalkResult::skip()
                                                  : WalkResult::advance();
    });
    SmallVector<OpOperand *> retyped = forgetWrongTypes(ops);
    SymbolScope scope(SymbolScope::Reach::Producers,
                      SymbolScope::Rules::Unchecked);
    SmallVector<Operation *> created, finished;
    for (Operation *op : ops) {
      Operation *before = op->getPrevNode();
      FailureOr<bool> isImported = importOp(op, scope);
      if (failed(isImported))
        return failure();
      for (Operation *it = op->getPrevNode(); it != before;
           it = it->getPrevNode())
        created.push_back(it);
      if (*isImported)
        finished.push_back(op);
    }
    for (OpOperand *returned : retyped)
      correctResultType(*returned);
    for (Operation *op : llvm::reverse(finished))
      if (op->use_empty())
        op->erase();
    eraseDeadOps(created);
    return success();
  }

  /// Builds the replacements before `op`, and moves the uses to them.
  FailureOr<bool> importOp(Operation *op, SymbolScope &scope) {
    const Framework &framework = *findFramework(op);
    StringRef name = op->getName().getStringRef();
    if (llvm::is_contained(framework.markers, name))
      return op->getNumRegions() == 0;
    const OpEntry *entry = framework.findOp(name);
    if (!entry)
      return leaveOp(op, getUnknownOpAdvice(framework, name));
    ResultRange results =
        entry->isVariadic ? op->getResults() : op->getResults().take_front();
    if ((!entry->isVariadic && results.empty()) ||
        !llvm::all_of(results.getTypes(), llvm::IsaPred<TensorType>))
      return op->emitOpError("expected ")
             << (entry->isVariadic ? "tensor results" : "one tensor result");
    if (!op->getResults().drop_front(results.size()).use_empty())
      return leaveOp(op, "only its first result is supported");
    if (llvm::is_contained(op->getUsers(), op))
      return op->emitOpError("uses its own result");

    OpBuilder builder(op);
    SmallVector<Value> replacements;
    for (OpResult result : results) {
      OpReader reader(result, builder, scope, getCheckForm());
      replacements.push_back(importResult(reader, *entry));
      if (const auto &reason = reader.getUnsupportedReason())
        return leaveOp(op, *reason);
      if (const auto &violation = reader.rule.getViolation())
        return op->emitOpError(violation->str());
    }
    results.replaceAllUsesWith(replacements);
    return true;
  }

  FailureOr<bool> leaveOp(Operation *op, StringRef reason) {
    // The terminator of an unknown op is no further obstacle.
    bool isTerminator = !op->getNextNode() && op->getNumResults() == 0 &&
                        findFramework(op->getParentOp());
    if (!isTosaOp(op) && !isTerminator)
      leftOps.push_back({op, reason.str()});
    return false;
  }

  /// Upstream lowers the TOSA ops that have no reader.
  LogicalResult lowerTosa() {
    if (!only.empty() || (strict && !leftOps.empty()))
      return success();
    OpPassManager lowering(func::FuncOp::getOperationName());
    buildTosaLowering(lowering);
    return failure(
        getOperation()
            ->walk<WalkOrder::PreOrder>([&](func::FuncOp function) {
              bool hasTosaOp = function
                                   .walk([](Operation *op) {
                                     return WalkResult(failure(isTosaOp(op)));
                                   })
                                   .wasInterrupted();
              return hasTosaOp && failed(runPipeline(lowering, function))
                         ? WalkResult::interrupt()
                         : WalkResult::skip();
            })
            .wasInterrupted());
  }

  SmallVector<LeftOp> leftOps;
};
} // namespace
