//===- FoldDilatedConv.cpp - Folds space-to-batch into dilations ----------===//
//
//   batch_to_space(crops) . f . space_to_batch(pads) == crop . dilated f . pad
//
// The crop then moves up through `f` until it meets a pad, with which it
// merges.
//
//===----------------------------------------------------------------------===//

#include "../Optimize/Rewrites.h"
#include "BlockedLayout.h"
#include "Utils/DeadOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/ADT/MapVector.h"

using namespace mlir;
using namespace mlir::reblock;

using Kind = LayoutPropagation::Kind;

static std::optional<BlockedLayout>
getStaticLayout(ArrayRef<OpFoldResult> block) {
  std::optional<SmallVector<int64_t>> blocks = getConstantIntValues(block);
  if (!blocks || llvm::any_of(*blocks, [](int64_t size) { return size < 1; }))
    return std::nullopt;
  return BlockedLayout::get(*blocks);
}

/// The name of `op`, or that of the op that it stands for.
static StringRef getSourceOpName(Operation *op) {
  auto fused = dyn_cast<FusedLoc>(op->getLoc());
  auto name = fused
                  ? dyn_cast_if_present<FlatSymbolRefAttr>(fused.getMetadata())
                  : nullptr;
  return name ? name.getValue() : op->getName().getStringRef();
}

namespace {
/// An op inside the blocked region, or a `space_to_batch` that starts it.
struct Member {
  BlockedLayout layout;
  LayoutPropagation propagation;
  /// Whether every user wants the result cropped, and the op can give it so.
  bool isCropped = true;
  Value whole = {}, cropped = {};
};

class DilatedConvFolder {
public:
  DilatedConvFolder(BatchToSpaceOp end, const BlockedLayout &layout,
                    TensorBuilder &tensors,
                    function_ref<void(const Twine &)> report)
      : end(end), report(report), layout(layout), tensors(tensors),
        scope(tensors.scope), lowCrop(scope.getParameters(end.getMixedLow())),
        highCrop(scope.getParameters(end.getMixedHigh())) {}

  Value fold() {
    if (failed(collect()))
      return {};
    SmallVector<Operation *> ops =
        llvm::to_vector(llvm::make_first_range(members));
    llvm::sort(
        ops, [](Operation *a, Operation *b) { return a->isBeforeInBlock(b); });
    for (Operation *op : llvm::reverse(ops)) {
      Member &member = members[op];
      member.isCropped &= member.propagation.kind != Kind::Border;
      for (auto &[operand, unused] : member.propagation.operands)
        members[operand->get().getDefiningOp()].isCropped &= member.isCropped;
    }
    for (Operation *op : ops)
      unblock(op, members[op]);

    // Dimensions with a block of 1 may be cropped too.
    SmallVector<Expr> low(end.getType().getRank()), high = low;
    for (size_t i : llvm::seq(lowCrop.size()))
      if (layout.getBlock(i + 1) == 1)
        std::tie(low[i + 1], high[i + 1]) = {lowCrop[i], highCrop[i]};
    return createBorder<UnpadOp>(getUnblocked(end.getSource(), true), low,
                                 high);
  }

private:
  LogicalResult notifyMatchFailure(Operation *op, const Twine &reason) {
    report((op ? "'" + getSourceOpName(op).str() + "'"
               : std::string("an argument")) +
           " " + reason);
    return failure();
  }

  /// Whether `op` only moves the result of a `space_to_batch`. Doing that again
  /// for each of its users computes nothing twice.
  static bool isMovedStart(Operation *op) {
    while (getMovement(op) && !isa<SpaceToBatchOp>(op))
      op = op->getOperand(0).getDefiningOp();
    return isa_and_present<SpaceToBatchOp>(op);
  }

  /// Finds the ops between `space_to_batch` and `batch_to_space`.
  LogicalResult collect() {
    SmallVector<std::pair<OpOperand *, BlockedLayout>> worklist{
        {&end.getSourceMutable(), layout}};
    DenseSet<OpOperand *> innerUses;
    bool hasStart = false;
    while (!worklist.empty()) {
      auto [use, expected] = worklist.pop_back_val();
      innerUses.insert(use);
      Operation *op = use->get().getDefiningOp();
      if (!op || op->getBlock() != end->getBlock())
        return notifyMatchFailure(
            op, "does not come from a space_to_batch in this block");
      if (auto *it = members.find(op); it != members.end()) {
        if (!(it->second.layout == expected))
          return notifyMatchFailure(op, "is used in two layouts");
        continue;
      }
      LayoutPropagation propagation{Kind::Border};
      if (auto start = dyn_cast<SpaceToBatchOp>(op)) {
        if (!(getStaticLayout(start.getMixedBlock()) == expected))
          return notifyMatchFailure(op, "has other blocks");
        hasStart = true;
      } else {
        propagation = propagateLayout(op, expected, scope);
      }
      if (propagation.kind == Kind::Impossible)
        return notifyMatchFailure(op, propagation.reason);
      llvm::append_range(worklist, propagation.operands);
      members.insert({op, {expected, propagation}});
    }
    if (!hasStart)
      return failure();
    for (auto &[op, member] : members) {
      if (isMovedStart(op))
        continue;
      auto escapes = [&](OpOperand *use) {
        auto user = dyn_cast<DestinationStyleOpInterface>(use->getOwner());
        return !innerUses.contains(use) && isLive(use->getOwner()) &&
               !(user && members.contains(user) && user.isDpsInit(use));
      };
      if (!member.propagation.operands.empty() &&
          llvm::any_of(getElementUses(op->getResult(0)), escapes))
        return notifyMatchFailure(
            op, "is also used outside, and would be computed twice");
    }
    return success();
  }

  template <typename OpTy, typename... Fill>
  Value createBorder(Value source, ArrayRef<Expr> low, ArrayRef<Expr> high,
                     Fill... fill) {
    auto isZero = [](const Expr &amount) { return amount == 0; };
    if (llvm::all_of(low, isZero) && llvm::all_of(high, isZero))
      return source;
    SmallVector<OpFoldResult> before = tensors.emit(low);
    return OpTy::create(tensors.builder, tensors.loc, source, before,
                        tensors.emit(high), PadMode::Constant, fill...);
  }

  /// The final crops, in the dimensions where a tensor with `own` has them.
  std::pair<SmallVector<Expr>, SmallVector<Expr>>
  getCrops(const BlockedLayout &own, size_t rank) const {
    SmallVector<Expr> low(rank), high(rank);
    for (auto [here, last] : llvm::zip_equal(own.dims, layout.dims)) {
      low[here.dim] = lowCrop[last.dim - 1];
      high[here.dim] = highCrop[last.dim - 1];
    }
    return {low, high};
  }

  Value getUnblocked(Value blocked, bool isCropped) {
    Member &member = members[blocked.getDefiningOp()];
    if (isCropped && !member.cropped) {
      auto [low, high] =
          getCrops(member.layout, scope.getSizes(blocked).size());
      member.cropped = createBorder<UnpadOp>(member.whole, low, high);
    }
    return isCropped ? member.cropped : member.whole;
  }

  /// The pad of a `space_to_batch`, or a pad or crop with its amounts scaled.
  Value unblockBorder(MovementOpInterface op, const Member &member) {
    IndexMap map = op.getIndexMap(scope);
    bool isStart = isa<SpaceToBatchOp>(op);
    SmallVector<Expr> low, high;
    for (unsigned dim : llvm::seq<unsigned>(map.source.size())) {
      const Axis &from = map.source[dim], &to = map.dest[dim];
      int64_t block = member.layout.getBlock(dim);
      int64_t scale = isStart ? 1 : block;
      low.push_back((to.offset - from.offset) * scale);
      high.push_back(dim == member.layout.batch
                         ? 0
                         : to.size * block - from.size * scale - low.back());
    }
    Value source =
        isStart ? op.getSource() : getUnblocked(op.getSource(), false);
    if (!isa<UnpadOp, tensor::ExtractSliceOp>(op))
      return createBorder<PadOp>(source, low, high, op.getFill());
    for (Expr &amount : llvm::concat<Expr>(low, high))
      amount = -amount;
    return createBorder<UnpadOp>(source, low, high);
  }

  void unblock(Operation *op, Member &member) {
    if (member.propagation.kind == Kind::Border) {
      member.whole = unblockBorder(cast<MovementOpInterface>(op), member);
      return;
    }
    SmallVector<Expr> sizes = scope.getSizes(op->getResult(0));
    auto [low, high] = getCrops(member.layout, sizes.size());
    Expr &batch = sizes[member.layout.batch];
    batch = exactDiv(batch, layout.getVolume());
    for (auto [dim, block] : member.layout.dims)
      sizes[dim] =
          sizes[dim] * block - (member.isCropped ? low[dim] + high[dim] : 0);
    SmallVector<Value> operands;
    for (auto &[operand, unused] : member.propagation.operands)
      operands.push_back(getUnblocked(operand->get(), member.isCropped));
    (member.isCropped ? member.cropped : member.whole) =
        rebuild(tensors, op, member.propagation, operands, sizes,
                [&](const WindowAxis &axis) {
                  return axis.dilation * member.layout.getBlock(axis.dim);
                });
  }

  BatchToSpaceOp end;
  function_ref<void(const Twine &)> report;
  const BlockedLayout &layout;
  TensorBuilder &tensors;
  SymbolScope &scope;
  SmallVector<Expr> lowCrop, highCrop;
  llvm::MapVector<Operation *, Member> members;
};
} // namespace

Value reblock::foldDilatedConv(BatchToSpaceOp op, TensorBuilder &tensors) {
  return tryFoldDilatedConv(op, tensors, [&](const Twine &reason) {
    remarkMissed(op->getLoc(), "FoldDilation", reason);
  });
}

Value reblock::tryFoldDilatedConv(BatchToSpaceOp op, TensorBuilder &tensors,
                                  function_ref<void(const Twine &)> report) {
  std::optional<BlockedLayout> layout = getStaticLayout(op.getMixedBlock());
  if (!layout)
    report("its blocks are not constants");
  ShapeRule rule(tensors.scope);
  applyAllRules(op, rule);
  // The verifier of linalg cannot tell that an empty loop reads nothing.
  if (!layout || layout->dims.empty() || rule.getViolation() ||
      llvm::is_contained(tensors.getSizes(op), 0))
    return {};
  return DilatedConvFolder(op, *layout, tensors, report).fold();
}
