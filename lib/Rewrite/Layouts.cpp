//===- Layouts.cpp - Moves transposes through pointwise ops ---------------===//

#include "Rewrites.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Quant/IR/Quant.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::reblock;

namespace {
/// Another order of a region's dimensions. Each entry is one of those, or -1
/// for a new one of size 1. Those that it lacks have size 1.
using DimOrder = SmallVector<int64_t>;

class LayoutRegion {
public:
  /// Takes the ops that are connected to `seed`, and adds them to `visited`.
  LayoutRegion(RewriteContext &context, Operation *seed,
               DenseSet<Operation *> &visited)
      : context(context), shadow(context.shadow),
        rank(getRankOf(getImage(seed))) {
    auto visit = [&](Operation *op) {
      if (isMember(context, op) && getRankOf(getImage(op)) == rank &&
          visited.insert(op).second)
        members.insert(op);
    };
    visit(seed);
    for (size_t index = 0; index < members.size(); ++index) {
      for (Value operand : members[index]->getOperands())
        visit(operand.getDefiningOp());
      llvm::for_each(members[index]->getUsers(), visit);
    }
  }

  static bool isMember(RewriteContext &context, Operation *op) {
    Value image = op && op->getNumResults() == 1 &&
                          op->getBlock() == &context.function.front()
                      ? context.shadow.getImage(op->getResult(0))
                      : Value();
    if (!image || context.shadow.getOriginal(image) != op->getResult(0) ||
        op->use_empty())
      return false;
    // A stack is a concat of reshapes in the shadow.
    if (auto concat = image.getDefiningOp<tensor::ConcatOp>())
      return llvm::all_of(concat.getInputs(), [&](Value input) {
        return context.shadow.getOriginal(input);
      });
    return ShadowFunction::matchPointwise(image.getDefiningOp()) &&
           !findChannelDim(op, /*rank=*/0);
  }

  void choose() {
    constexpr size_t kMaxCandidateCount = 4;
    SmallVector<DimOrder> candidates;
    auto propose = [&](Operation *op, bool isInput) {
      std::optional<DimOrder> order =
          members.contains(op) || candidates.size() == kMaxCandidateCount
              ? std::nullopt
              : findOrder(op, isInput);
      if (order && !llvm::is_contained(candidates, *order))
        candidates.push_back(*order);
    };
    SmallVector<Operation *> ops = llvm::to_vector(members);
    llvm::sort(ops, std::mem_fn(&Operation::isBeforeInBlock));
    for (Operation *op : ops) {
      for (Value operand : op->getOperands())
        propose(operand.getDefiningOp(), /*isInput=*/true);
      for (Operation *user : op->getUsers())
        propose(user, /*isInput=*/false);
    }
    std::string reason;
    for (const DimOrder &order : candidates) {
      Transaction transaction(context);
      rebuild(transaction, ops, order);
      if (transaction.commit(ops.front(), "ChooseLayout"))
        return;
      reason = transaction.reason;
    }
    if (!reason.empty())
      context.decline(ops.front(), "ChooseLayout", reason);
  }

private:
  Value getImage(Operation *op) const {
    return shadow.getImage(op->getResult(0));
  }

  /// The image of `op`, if that is one chain on the image of its first operand.
  std::optional<Chain> getChain(Operation *op) {
    if (!op || op->getNumResults() != 1 || op->getNumOperands() == 0 ||
        op->getBlock() != &context.function.front() || !getImage(op))
      return std::nullopt;
    Chain chain = Chain::start(getImage(op), shadow.scope, factory);
    while (chain.source != shadow.getImage(op->getOperand(0)))
      if (MovementOpInterface step = getMovement(chain.source.getDefiningOp());
          !step || failed(chain.prepend(step, shadow.scope, factory)))
        return std::nullopt;
    return chain.ops.empty() ? std::nullopt : std::optional(chain);
  }

  /// The layout on the far side of `op`, if that only reorders dimensions.
  std::optional<DimOrder> findOrder(Operation *op, bool isInput) {
    std::optional<Chain> chain = getChain(op);
    if (!chain || !chain->rangeChecks.empty() ||
        std::ssize(isInput ? chain->sizes : chain->sourceSizes) != rank)
      return std::nullopt;
    DimOrder order(isInput ? chain->sourceSizes.size() : chain->sizes.size(),
                   -1);
    for (auto [sourceDim, coordinate, size] :
         llvm::enumerate(chain->coordinates, chain->sourceSizes)) {
      const auto *iv = llvm::find_if(chain->ivs, [&](const InductionVar &each) {
        return each.extent == size && each.getValue() == coordinate;
      });
      if (size == 1)
        continue;
      if (iv == chain->ivs.end())
        return std::nullopt;
      int64_t dim = iv - chain->ivs.begin();
      order[isInput ? sourceDim : dim] =
          isInput ? dim : static_cast<int64_t>(sourceDim);
    }
    // The dimensions of size 1 there may be larger elsewhere in the region.
    for (int64_t dim : llvm::seq(rank))
      if (int64_t *unit = llvm::find(order, -1);
          unit != order.end() && !llvm::is_contained(order, dim) &&
          hasLargerSize(dim))
        *unit = dim;
    // Some runtimes broadcast only up to rank 4.
    constexpr int64_t kMaxBroadcastRank = 4;
    bool keepsAll = llvm::all_of(llvm::seq(rank), [&](int64_t dim) {
      return llvm::is_contained(order, dim) || !hasLargerSize(dim);
    });
    if (!keepsAll ||
        std::ssize(order) >
            std::max(rank, std::min(kMaxBroadcastRank,
                                    context.target.limits.maxRank)))
      return std::nullopt;
    return order;
  }

  bool hasLargerSize(int64_t dim) {
    return llvm::any_of(members, [&](Operation *op) {
      return shadow.scope.getSizes(getImage(op))[dim] != 1;
    });
  }

  static SmallVector<Expr> reorder(ArrayRef<Expr> sizes,
                                   const DimOrder &order) {
    return llvm::map_to_vector(
        order, [&](int64_t dim) { return dim < 0 ? Expr(1) : sizes[dim]; });
  }

  /// Gives an image of `sizes` the layout `order`.
  static Value applyOrder(TensorBuilder &tensors, Value image,
                          ArrayRef<Expr> sizes, const DimOrder &order) {
    auto kept =
        llvm::filter_to_vector(order, [](int64_t dim) { return dim >= 0; });
    DimOrder sorted(kept.begin(), kept.end());
    llvm::sort(sorted);
    auto permutation = llvm::map_to_vector(kept, [&](int64_t dim) -> int64_t {
      return llvm::find(sorted, dim) - sorted.begin();
    });
    return tensors.reshape(
        tensors.transpose(tensors.reshape(image, reorder(sizes, sorted)),
                          permutation),
        reorder(sizes, order));
  }

  Value convertInput(TensorBuilder &tensors, Value image,
                     const DimOrder &order) {
    SmallVector<Expr> sizes = tensors.getSizes(image);
    if (product(sizes) == 1 &&
        sizes.size() <= std::min<size_t>(order.size(), rank - 1))
      return image;
    sizes.insert(sizes.begin(), rank - sizes.size(), 1);
    SmallVector<Expr> expected = reorder(sizes, order);
    auto quantized = image.getDefiningOp<quant::StorageCastOp>();
    if (!quantized ||
        isa<quant::UniformQuantizedPerAxisType>(getElementTypeOrSelf(image)))
      return applyOrder(tensors, image, sizes, order);
    auto type = RankedTensorType::get(getStaticShape(expected),
                                      getElementTypeOrSelf(image));
    return quant::StorageCastOp::create(
        tensors.builder, tensors.loc, type,
        applyOrder(tensors, quantized.getInput(), sizes, order));
  }

  /// Returns null if the op cannot have that layout.
  Value convertMember(TensorBuilder &tensors, Value image,
                      const DimOrder &order,
                      DenseMap<Value, Value> &converted) {
    auto concat = image.getDefiningOp<tensor::ConcatOp>();
    Operation *op = image.getDefiningOp();
    SmallVector<Value> inputs;
    for (Value input : op->getOperands().drop_back(concat ? 0 : 1)) {
      if (!converted.contains(input))
        converted[input] = convertInput(tensors, input, order);
      inputs.push_back(converted[input]);
    }
    // Inputs of one element keep their rank, but one must give the result's.
    if (llvm::all_of(inputs, [&](Value input) {
          return getRankOf(input) < std::ssize(order);
        }))
      inputs.front() =
          tensors.reshape(inputs.front(), SmallVector<Expr>(order.size(), 1));
    if (!concat)
      return ShadowFunction::createPointwise(
          tensors, *ShadowFunction::matchPointwise(op), inputs,
          reorder(tensors.getSizes(image), order), getElementTypeOrSelf(image));
    const int64_t *axis = llvm::find(order, concat.getDim());
    return axis == order.end()
               ? Value()
               : tensor::ConcatOp::create(tensors.builder, tensors.loc,
                                          axis - order.begin(), inputs);
  }

  void rebuild(Transaction &transaction, ArrayRef<Operation *> ops,
               const DimOrder &order) {
    Exporter &exporter = context.exporter;
    DimOrder inverse =
        llvm::map_to_vector(llvm::seq(rank), [&](int64_t dim) -> int64_t {
          return llvm::is_contained(order, dim)
                     ? llvm::find(order, dim) - order.begin()
                     : -1;
        });
    DenseMap<Value, Value> converted;
    SmallVector<std::pair<Operation *, Value>> restored;
    for (Operation *op : ops) {
      Value image = getImage(op);
      TensorBuilder tensors = shadow.getBuilder(image.getLoc());
      Value result = convertMember(tensors, image, order, converted);
      exporter.setAnchor(op);
      if (!result || !exporter.getValue(result))
        return transaction.replace(op->getResult(0), nullptr);
      converted[image] = result;
      restored.emplace_back(
          op, applyOrder(tensors, result, tensors.getSizes(result), inverse));
    }
    for (auto [op, image] : restored) {
      // Movement after the region merges with the way back.
      SmallVector<Operation *> movers;
      bool hasOtherUser = false;
      for (Operation *user : op->getUsers()) {
        if (members.contains(user))
          continue;
        if (getChain(user) && user->getOperand(0) == op->getResult(0))
          movers.push_back(user);
        else
          hasOtherUser = true;
      }
      transaction.replaceImage(getImage(op), image);
      if (hasOtherUser) {
        exporter.setAnchor(op);
        transaction.replace(op->getResult(0), exporter.getValue(image));
      }
      for (Operation *mover : movers) {
        exporter.setAnchor(mover);
        transaction.replace(mover->getResult(0),
                            exporter.createValue(getImage(mover)));
      }
    }
  }

  RewriteContext &context;
  ShadowFunction &shadow;
  int64_t rank;
  SetVector<Operation *> members;
  InductionVarFactory factory;
};
} // namespace

void reblock::chooseLayouts(RewriteContext &context) {
  DenseSet<Operation *> visited;
  context.forEachOp([&](Operation *op) {
    if (!visited.contains(op) && LayoutRegion::isMember(context, op))
      LayoutRegion(context, op, visited).choose();
  });
}
