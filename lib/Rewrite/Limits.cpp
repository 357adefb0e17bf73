//===- Limits.cpp - Replaces what a target cannot run ---------------------===//

#include "Rewrites.h"

#include "Transforms/Optimize/Rewrites.h"

using namespace mlir;
using namespace mlir::reblock;

static bool exceedsRank(RewriteContext &context, Value value) {
  Value image = context.shadow.getImage(value);
  return image && getRankOf(image) > context.target.limits.maxRank;
}

bool reblock::isMovementOp(Operation *op) {
  const Framework *framework = findFramework(op);
  Role role = Role::Other;
  return framework && framework->findOp(op->getName().getStringRef(), &role) &&
         role == Role::Movement && op->getNumOperands() != 0;
}

static bool isDilated(RewriteContext &context, Operation *op) {
  return context.target.limits.excludes("dilation") &&
         context.shadow.isDilated(op);
}

/// How `op` breaks the limits, if it does.
static std::optional<std::string> findBreach(RewriteContext &context,
                                             Operation *op) {
  const TargetLimits &limits = context.target.limits;
  if (limits.excludes(op->getName().getStringRef()))
    return "is excluded";
  if (isDilated(context, op))
    return "has a dilation";
  auto isTooHigh = [&](Value value) { return exceedsRank(context, value); };
  if (isMovementOp(op) && (llvm::any_of(op->getOperands(), isTooHigh) ||
                           llvm::any_of(op->getResults(), isTooHigh)))
    return ("has a rank above " + Twine(limits.maxRank)).str();
  return std::nullopt;
}

void reblock::replaceExcludedOps(RewriteContext &context) {
  context.forEachOp([&](Operation *op) {
    // A value of too high a rank goes with the ops that use it.
    if (!findBreach(context, op) ||
        llvm::any_of(op->getResults(), [&](Value result) {
          return exceedsRank(context, result);
        }))
      return;
    Transaction transaction(context);
    context.exporter.setAnchor(op);
    for (Value result : op->getResults()) {
      Value image = context.shadow.getImage(result);
      if (result.use_empty())
        continue;
      if (auto window =
              image ? image.getDefiningOp<WindowOpInterface>() : nullptr) {
        TensorBuilder tensors = context.shadow.getBuilder(image.getLoc());
        image =
            isDilated(context, op) ? expandDilatedOp(window, tensors) : Value();
      } else if (!isMovementOp(op)) {
        image = nullptr;
      }
      transaction.replace(result,
                          image ? context.exporter.createValue(image) : image);
    }
    if (!transaction.commit(op, "ApplyLimits", Transaction::Policy::Always))
      context.decline(op, "ApplyLimits", transaction.reason);
  });
}

LogicalResult reblock::verifyLimits(RewriteContext &context) {
  for (Operation &op : llvm::reverse(context.function.front())) {
    std::optional<std::string> breach = findBreach(context, &op);
    if (!breach)
      continue;
    InFlightDiagnostic error = op.emitOpError(*breach)
                               << ", and cannot be replaced";
    for (const RewriteContext::Declined &declined : context.declined)
      if (declined.loc == op.getLoc() && declined.rewrite == "ApplyLimits" &&
          !declined.reason.empty())
        return error << ": " << declined.reason;
    return error;
  }
  return success();
}
