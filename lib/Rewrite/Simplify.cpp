//===- Simplify.cpp - The rewrites that only ever gain --------------------===//

#include "Rewrites.h"

#include "Transforms/Optimize/Rewrites.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::reblock;

/// The image of the only result of `op`, if that is used.
static Value getUsedImage(RewriteContext &context, Operation *op) {
  return op->getNumResults() == 1 && op->getNumOperands() != 0 &&
                 !op->use_empty()
             ? context.shadow.getImage(op->getResult(0))
             : Value();
}

/// Builds a replacement for the image of `op` before it, and exports that.
static void replaceByProposal(RewriteContext &context, Operation *op,
                              StringRef rewrite, Transaction::Policy policy,
                              function_ref<Value(TensorBuilder &)> propose) {
  Value image = context.shadow.getImage(op->getResult(0));
  OpBuilder builder(image.getDefiningOp());
  TensorBuilder tensors(builder, image.getLoc(), context.shadow.scope);
  Value proposal = propose(tensors);
  if (!proposal)
    return;
  Transaction transaction(context);
  context.exporter.setAnchor(op);
  transaction.replace(op->getResult(0), context.exporter.getValue(proposal));
  transaction.replaceImage(image, proposal);
  if (!transaction.commit(op, rewrite, policy))
    context.decline(op, rewrite, transaction.reason);
}

void reblock::foldDilations(RewriteContext &context) {
  context.forEachOp([&](Operation *op) {
    Value image = getUsedImage(context, op);
    auto end = image ? image.getDefiningOp<BatchToSpaceOp>() : nullptr;
    if (!end || context.shadow.getOriginal(image) != op->getResult(0))
      return;
    auto decline = [&](const Twine &reason) {
      context.decline(op, "FoldDilation", reason);
    };
    if (context.target.limits.excludes("dilation"))
      return decline("dilation is excluded");
    // A start that several ends share is saved only with the last of them.
    replaceByProposal(context, op, "FoldDilation", Transaction::Policy::Always,
                      [&](TensorBuilder &tensors) {
                        return tryFoldDilatedConv(end, tensors, decline);
                      });
  });
}

/// Gives a reshape a constant instead of a computed shape, which may have
/// a -1.
static void foldShapeOperand(RewriteContext &context, Operation *op) {
  ShadowFunction &shadow = context.shadow;
  if (!context.target.isReshape(op) || op->getNumOperands() != 2)
    return;
  Value source = shadow.getImage(op->getOperand(0)),
        shape = shadow.getImage(op->getOperand(1));
  auto elements =
      source && shape ? shape.getDefiningOp<tensor::FromElementsOp>() : nullptr;
  if (!elements)
    return;
  SmallVector<Expr> sizes;
  for (Value element : elements.getElements()) {
    auto cast = element.getDefiningOp<arith::IndexCastOp>();
    if (!cast && !matchPattern(element, m_Constant()))
      return;
    sizes.push_back(shadow.scope.getIndex(cast ? cast.getIn() : element));
  }
  std::optional<SmallVector<int64_t>> constants =
      context.target.getConstantShape(shadow.scope.getSizes(source), sizes);
  if (!constants)
    return;
  Transaction transaction(context);
  context.exporter.setAnchor(op);
  transaction.replaceUse(
      op->getOpOperand(1),
      context.target.createIntegers(*constants, getElementTypeOrSelf(shape)));
  transaction.commit(op, "FoldShape");
}

/// Exports the results of `ops` anew. Returns why that does not gain, if it
/// does not.
static std::string exportAgain(RewriteContext &context,
                               ArrayRef<Operation *> ops, StringRef rewrite) {
  Transaction transaction(context);
  for (Operation *op : ops) {
    context.exporter.setAnchor(op);
    for (Value result : op->getResults()) {
      Value image = context.shadow.getImage(result);
      if (result.use_empty() || !image)
        continue;
      // An op that does nothing has the image of its operand.
      Value earlier = context.shadow.getOriginal(image);
      transaction.replace(result, context.target.isAvailable(earlier)
                                      ? earlier
                                      : context.exporter.createValue(image));
    }
  }
  transaction.commit(ops.front(), rewrite);
  return transaction.reason;
}

static bool isWindow(RewriteContext &context, Operation *op) {
  Value image = getUsedImage(context, op);
  return image && image.getDefiningOp<placeholder::WindowOp>() &&
         context.shadow.getOriginal(image) == op->getResult(0);
}

/// A pad is saved only if all its users absorb it.
static void absorbPad(RewriteContext &context, Operation *op) {
  constexpr unsigned kMaxUserCount = 16;
  Value input = op->getOperand(0), image = context.shadow.getImage(input);
  if (!image || !getMovement(image.getDefiningOp()) ||
      input.hasNUsesOrMore(kMaxUserCount + 1))
    return;
  SmallVector<Operation *> users = llvm::to_vector(input.getUsers());
  if (!llvm::all_of(users, [&](Operation *user) {
        return isWindow(context, user) && user->getOperand(0) == input;
      }))
    return;
  llvm::sort(users, std::mem_fn(&Operation::isBeforeInBlock));
  users.erase(llvm::unique(users), users.end());
  if (users.front() != op)
    return;
  if (std::string reason = exportAgain(context, users, "AbsorbPad");
      !reason.empty() && image.getDefiningOp<PadOp>())
    context.decline(op, "AbsorbPad",
                    "the op's own padding cannot stand for the pad before it");
}

void reblock::simplifyMovement(RewriteContext &context) {
  context.forEachOp([&](Operation *op) {
    if (isWindow(context, op))
      return absorbPad(context, op);
    Value image = getUsedImage(context, op);
    if (!image)
      return;
    Operation *producer = image.getDefiningOp();
    bool isIdentity = context.shadow.getOriginal(image) != op->getResult(0);
    if (auto concat = dyn_cast_if_present<tensor::ConcatOp>(producer);
        concat && !isIdentity && concat.getInputs().size() > 1)
      return replaceByProposal(context, op, "RejoinConcat",
                               Transaction::Policy::Gain,
                               [&](TensorBuilder &tensors) {
                                 return rejoinConcat(concat, tensors);
                               });
    if (!isIdentity && (ShadowFunction::matchPointwise(producer) || !producer ||
                        findFramework(producer)))
      return;
    StringRef rewrite =
        getMovement(producer) || isIdentity ? "SimplifyChain" : "FoldShape";
    std::string reason = exportAgain(context, op, rewrite);
    if (reason.empty())
      return;
    if (Value source = context.shadow.getImage(op->getOperand(0));
        source && getMovement(producer) && getMovement(source.getDefiningOp()))
      context.decline(op, rewrite, reason);
    foldShapeOperand(context, op);
  });
}

void reblock::mergeEqualOps(RewriteContext &context) {
  // An operand is known by its constant value if it has one.
  using Key = std::tuple<const void *, const void *, SmallVector<const void *>>;
  std::map<Key, Operation *> firstOps;
  context.forEachOp([&](Operation *op) {
    if (!isMovementOp(op) || !getUsedImage(context, op))
      return;
    NamedAttrList attributes = op->getAttrDictionary();
    attributes.erase(kFileIndexAttr);
    attributes.set("properties", op->getPropertiesAsAttribute()
                                     ? op->getPropertiesAsAttribute()
                                     : UnitAttr::get(op->getContext()));
    Key key{op->getName().getAsOpaquePointer(),
            attributes.getDictionary(op->getContext()).getAsOpaquePointer(),
            {op->getResultTypes()[0].getAsOpaquePointer()}};
    for (Value operand : op->getOperands()) {
      Attribute constant;
      if (Value image = context.shadow.getImage(operand))
        matchPattern(image, m_Constant(&constant));
      std::get<2>(key).push_back(constant ? constant.getAsOpaquePointer()
                                 : isa<NoneType>(operand.getType())
                                     ? nullptr
                                     : operand.getAsOpaquePointer());
    }
    auto [it, isFirst] = firstOps.try_emplace(key, op);
    if (isFirst || it->second->getBlock() != op->getBlock())
      return;
    Transaction transaction(context);
    transaction.replace(op->getResult(0), it->second->getResult(0));
    transaction.commit(op, "MergeEqualOps");
  });
}
