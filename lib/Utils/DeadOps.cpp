//===- DeadOps.cpp - Erasing what a pass left unused ----------------------===//

#include "Utils/DeadOps.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "reblock/Dialect/Checks.h"
#include "reblock/Dialect/ExprEmitter.h"
#include "reblock/Dialect/MovementOpInterface.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;
using namespace mlir::reblock;

using Reach = SymbolScope::Reach;
using Rules = SymbolScope::Rules;

static bool readsOnlyASize(OpOperand &use) {
  auto dimOp = dyn_cast<tensor::DimOp>(use.getOwner());
  auto type = dimOp ? dyn_cast<RankedTensorType>(use.get().getType()) : nullptr;
  std::optional<int64_t> dim = type ? dimOp.getConstantIndex() : std::nullopt;
  return dim && *dim >= 0 && *dim < type.getRank();
}

SmallVector<OpOperand *> reblock::getElementUses(Value tensor) {
  SmallVector<OpOperand *> uses;
  for (OpOperand &use : tensor.getUses())
    if (!readsOnlyASize(use))
      uses.push_back(&use);
  return uses;
}

/// Looks only `depth` users ahead, which covers what one rewrite leaves behind.
static bool isLiveWithin(Operation *op, unsigned depth) {
  if (depth == 0 || !wouldOpBeTriviallyDead(op))
    return true;
  return llvm::any_of(op->getUses(), [&](OpOperand &use) {
    return !readsOnlyASize(use) && isLiveWithin(use.getOwner(), depth - 1);
  });
}

bool reblock::isLive(Operation *op) {
  constexpr unsigned kDepth = 16;
  return isLiveWithin(op, kDepth);
}

bool reblock::isShared(Value tensor) {
  return !tensor.hasOneUse() &&
         llvm::hasNItemsOrMore(
             tensor.use_begin(), tensor.use_end(), 2, [](OpOperand &use) {
               return !readsOnlyASize(use) && isLive(use.getOwner());
             });
}

SmallVector<Operation *> reblock::getOpsWithin(Operation *root) {
  SmallVector<Operation *> ops;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op != root)
      ops.push_back(op);
  });
  return ops;
}

void reblock::replaceWithin(Operation *op, SymbolScope &scope,
                            SmallVectorImpl<Operation *> &touched,
                            function_ref<Value(TensorBuilder &)> build) {
  Operation *before = op->getPrevNode();
  OpBuilder builder(op);
  TensorBuilder tensors(builder, op->getLoc(), scope);
  Value result = op->getResult(0), replacement = build(tensors);
  if (replacement)
    replacement = tensors.cast(replacement, result.getType());
  size_t numEarlier = touched.size();
  for (Operation *it = op->getPrevNode(); it != before; it = it->getPrevNode())
    touched.push_back(it);
  std::reverse(touched.begin() + numEarlier, touched.end());
  if (!replacement)
    return;
  result.replaceAllUsesWith(replacement);
  touched.push_back(op);
}

/// Computes the sizes that are read from `tensor` without it, where possible.
static void resolveSizes(Value tensor, SetVector<Operation *> &worklist) {
  SymbolScope scope(Reach::Operands, Rules::Hold);
  SmallVector<Expr> sizes = scope.getSizes(tensor);
  // Nothing runs after an op that is sure to fail, so any size serves.
  if (isSureToFail(tensor.getDefiningOp(), scope))
    for (Expr &size : sizes)
      size = size.isConstant() ? size : 0;
  OpBuilder builder(tensor.getDefiningOp());
  ExprEmitter emitter(builder, tensor.getLoc(), scope);
  for (Operation *user : llvm::to_vector(tensor.getUsers())) {
    auto dimOp = cast<tensor::DimOp>(user);
    const Expr &size = sizes[dimOp.getConstantIndex().value_or(0)];
    const Atom *atom = size.getAtom();
    if (atom && atom->isVariable() && scope.getOrigin(*atom).value == tensor)
      continue;
    if (!dimOp->use_empty())
      dimOp.replaceAllUsesWith(emitter.emit(size));
    if (Operation *index = dimOp.getIndex().getDefiningOp())
      worklist.insert(index);
    worklist.remove(dimOp);
    dimOp.erase();
  }
}

/// Replaces `branch` by one that yields only the sizes of the tensors whose
/// elements nobody needs. Returns false if there is no such tensor.
static bool yieldSizesOnly(scf::IfOp branch, SetVector<Operation *> &worklist) {
  // Each entry is a result that stays, or a size that is read from one.
  SmallVector<std::pair<OpResult, tensor::DimOp>> entries;
  bool dropsTensor = false;
  for (OpResult result : branch.getResults()) {
    if (!isa<TensorType>(result.getType()) || !getElementUses(result).empty()) {
      entries.emplace_back(result, nullptr);
      continue;
    }
    dropsTensor = true;
    for (Operation *user : result.getUsers())
      entries.emplace_back(result, cast<tensor::DimOp>(user));
  }
  if (!dropsTensor)
    return false;

  for (scf::YieldOp yield : {branch.thenYield(), branch.elseYield()}) {
    OpBuilder builder(yield);
    yield->setOperands(llvm::map_to_vector(entries, [&](auto entry) -> Value {
      auto [result, dimOp] = entry;
      Value value = yield.getOperand(result.getResultNumber());
      return dimOp ? tensor::DimOp::create(builder, dimOp.getLoc(), value,
                                           *dimOp.getConstantIndex())
                   : value;
    }));
  }
  OpBuilder builder(branch);
  auto replacement = scf::IfOp::create(
      builder, branch.getLoc(), branch.thenYield().getOperandTypes(),
      branch.getCondition(), /*addThenBlock=*/false, /*addElseBlock=*/false);
  for (auto [from, to] :
       llvm::zip_equal(branch->getRegions(), replacement->getRegions())) {
    to.takeBody(from);
    worklist.insert_range(
        llvm::make_pointer_range(to.front().without_terminator()));
  }
  for (auto [entry, value] :
       llvm::zip_equal(entries, replacement.getResults())) {
    auto [result, dimOp] = entry;
    (dimOp ? dimOp.getResult() : Value(result)).replaceAllUsesWith(value);
    if (dimOp) {
      worklist.remove(dimOp);
      dimOp.erase();
    }
  }
  branch.erase();
  worklist.insert(replacement);
  return true;
}

void reblock::eraseDeadOps(ArrayRef<Operation *> ops) {
  SetVector<Operation *> worklist(llvm::from_range, ops);
  while (!worklist.empty()) {
    Operation *op = worklist.pop_back_val();
    if (auto branch = dyn_cast<scf::IfOp>(op);
        branch && yieldSizesOnly(branch, worklist))
      continue;
    if (!wouldOpBeTriviallyDead(op))
      continue;
    if (op->getNumResults() == 1 && !op->use_empty() &&
        llvm::all_of(op->getUses(), readsOnlyASize))
      resolveSizes(op->getResult(0), worklist);
    if (!op->use_empty())
      continue;
    op->walk([&](Operation *nested) {
      for (Value operand : nested->getOperands())
        if (Operation *producer = operand.getDefiningOp();
            producer && !op->isAncestor(producer))
          worklist.insert(producer);
      worklist.remove(nested);
    });
    op->erase();
  }
}

/// Whether only ops that are dead themselves need the elements of `op`.
static bool isDead(Operation *op, DenseMap<Operation *, bool> &known) {
  if (auto it = known.find(op); it != known.end())
    return it->second;
  known[op] = false;
  bool result = wouldOpBeTriviallyDead(op);
  for (Value value : op->getResults())
    for (OpOperand *use : getElementUses(value))
      result = result && isDead(use->getOwner(), known);
  return known[op] = result;
}

void reblock::keepChecksOfDeadOps(ArrayRef<Operation *> ops,
                                  OpBuilder::Listener *listener) {
  // Going backwards keeps the recursion shallow.
  DenseMap<Operation *, bool> known;
  for (Operation *op : llvm::reverse(ops))
    isDead(op, known);

  SymbolScope scope(Reach::Producers, Rules::Unchecked);
  for (Operation *op : ops) {
    MovementOpInterface movement = getMovement(op);
    if (!movement || !known[op])
      continue;
    ShapeRule rule(scope);
    applyAllRules(movement, rule);
    // A tensor that is never made cannot be too large.
    rule.dropUndecided([&](const Constraint &constraint) {
      return constraint.kind == Constraint::Kind::Fits &&
             scope.isMadeOfSizes(constraint.lhs) &&
             scope.isMadeOfSizes(constraint.rhs);
    });
    OpBuilder builder(op, listener);
    emitChecks(builder, op, rule, CheckForm::Assert);
  }
}
