//===- Transaction.cpp - A change that is kept only if it gains -----------===//

#include "Transaction.h"

#include "mlir/IR/Remarks.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::reblock;

/// Whether `op` is known to do nothing but give its results.
static bool isRemovable(Operation *op) {
  const Framework *framework = op ? findFramework(op) : nullptr;
  StringRef name = framework ? op->getName().getStringRef() : "";
  return framework && (framework->findOp(name) ||
                       llvm::is_contained(framework->markers, name));
}

void RewriteContext::forEachOp(function_ref<void(Operation *)> visit) {
  for (Operation *op : llvm::to_vector(
           llvm::make_pointer_range(function.front().without_terminator())))
    if (op->getBlock() != &erased)
      visit(op);
}

void RewriteContext::erase(Operation *op) {
  SmallVector<Value> operands = op->getOperands();
  shadow.forget(op);
  target.forget(op);
  op->dropAllReferences();
  op->moveBefore(&erased, erased.end());
  for (Value operand : operands)
    if (Operation *source = operand.getDefiningOp();
        source && source->getBlock() != &erased &&
        source->getNumOperands() == 0 && source->use_empty() &&
        isRemovable(source))
      erase(source);
}

void Transaction::replaceUse(OpOperand &use, Value replacement) {
  formerUses.emplace_back(&use, use.get());
  replaced.push_back(use.get());
  use.set(replacement);
}

void Transaction::replace(Value original, Value replacement) {
  if (!replacement) {
    reason = context.target.failureReason.empty()
                 ? "the dialect has no ops for its simpler form"
                 : context.target.failureReason;
    return;
  }
  if (replacement == original)
    return;
  auto isReturn = llvm::IsaPred<func::ReturnOp>;
  Operation *producer = replacement.getDefiningOp();
  bool isNew = context.target.created.contains(producer) &&
               producer->getNumOperands() != 0;
  // Later ops were verified against the declared type, and a result keeps its
  // name.
  if (isNew && replacement.use_empty())
    replacement.setType(original.getType());
  if (llvm::any_of(original.getUsers(), isReturn) &&
      (replacement.getType() != original.getType() || !producer ||
       producer->getNumOperands() == 0 ||
       llvm::any_of(replacement.getUsers(), isReturn))) {
    reason = "a result of the function needs an op of its own";
    return;
  }
  if (Value image = context.shadow.getImage(original);
      image && !context.shadow.getImage(replacement))
    context.shadow.map(replacement, image);
  for (OpOperand &use : llvm::make_early_inc_range(original.getUses()))
    if (!context.target.created.contains(use.getOwner()))
      replaceUse(use, replacement);
}

void Transaction::replaceImage(Value image, Value replacement) {
  for (OpOperand &use : llvm::make_early_inc_range(image.getUses())) {
    formerImageUses.emplace_back(&use, image);
    use.set(replacement);
  }
}

void Transaction::eraseUnusedNewOps() {
  SetVector<Operation *> &created = context.target.created;
  for (Operation *op : llvm::reverse(created))
    if (op->getBlock() == &context.function.front() && op->use_empty())
      context.erase(op);
  created.remove_if([&](Operation *op) {
    return op->getBlock() != &context.function.front();
  });
}

/// Users come before their producers. Constants are left out.
SetVector<Operation *> Transaction::findDeadOps() const {
  SetVector<Operation *> dead;
  SmallVector<Value> worklist = replaced;
  while (!worklist.empty()) {
    Operation *op = worklist.pop_back_val().getDefiningOp();
    if (isRemovable(op) && op->getNumOperands() != 0 &&
        llvm::all_of(op->getUsers(),
                     [&](Operation *user) { return dead.contains(user); }) &&
        dead.insert(op))
      llvm::append_range(worklist, op->getOperands());
  }
  return dead;
}

static std::string describeOps(ArrayRef<Operation *> ops) {
  llvm::MapVector<StringRef, unsigned> counts;
  for (Operation *op : ops)
    ++counts[op->getName().getStringRef()];
  std::string text;
  llvm::raw_string_ostream os(text);
  llvm::interleaveComma(counts, os, [&](const auto &entry) {
    os << entry.second << ' ' << entry.first;
  });
  return text.empty() ? "no op" : text;
}

bool Transaction::commit(Operation *op, StringRef rewrite, Policy policy) {
  if (!reason.empty() || replaced.empty())
    return false;
  eraseUnusedNewOps();
  SetVector<Operation *> dead = findDeadOps();
  SmallVector<Operation *> added, removed;
  llvm::copy_if(context.target.created, std::back_inserter(added),
                [&](Operation *each) {
                  return each->getNumOperands() != 0 && !dead.contains(each);
                });
  llvm::copy_if(
      llvm::reverse(dead), std::back_inserter(removed),
      [&](Operation *each) { return !context.target.created.contains(each); });
  auto countWritten = [&](ArrayRef<Operation *> ops) {
    return llvm::sum_of(llvm::map_range(ops, [&](Operation *each) {
      return context.shadow.getWrittenCount(each);
    }));
  };
  double extraCount = countWritten(added) - countWritten(removed);
  bool gains =
      extraCount <= 0 && (extraCount < 0 || added.size() < removed.size());
  if (policy != Policy::Always &&
      (added.size() > removed.size() || (policy == Policy::Gain && !gains))) {
    reason = describeOps(added) + " would be no cheaper than " +
             describeOps(removed);
    return false;
  }
  remark::passed(op->getLoc(),
                 remark::RemarkOpts::name(rewrite).category("reblock"))
      << remark::reason("{0} instead of {1}", describeOps(added),
                        describeOps(removed));
  context.target.created.clear();
  for (Operation *each : dead)
    context.erase(each);
  for (Value value : replaced)
    if (Operation *source = value.getDefiningOp();
        isRemovable(source) &&
        source->getBlock() == &context.function.front() && source->use_empty())
      context.erase(source);
  // An image whose first value is gone now has its replacement.
  for (auto [use, former] : formerUses)
    if (Value value = use->get(); value && context.shadow.getImage(value))
      context.shadow.map(value, context.shadow.getImage(value));
  formerUses.clear();
  formerImageUses.clear();
  return context.hasChanged = true;
}

Transaction::~Transaction() {
  for (auto [use, former] : llvm::reverse(
           llvm::to_vector(llvm::concat<std::pair<OpOperand *, Value>>(
               formerUses, formerImageUses))))
    use->set(former);
  eraseUnusedNewOps();
  context.target.created.clear();
  context.target.failureReason.clear();
}
