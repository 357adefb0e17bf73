//===- ExpandDilation.cpp - Turns dilations into space-to-batch -----------===//
//
// A blocked tensor has ceil(size / block) positions, so its last one may stand
// for cells past the end. Those only ever reach results that are cropped,
// unless a later layer pads there: then they are reset to that layer's fill.
//
//===----------------------------------------------------------------------===//

#include "../Optimize/Rewrites.h"
#include "BlockedLayout.h"
#include "Utils/DeadOps.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "reblock/Dialect/Reblock.h"
#include "reblock/Transforms/Passes.h"
#include "reblock/Transforms/WindowOpInterface.h"

namespace mlir::reblock {
#define GEN_PASS_DEF_EXPANDDILATIONPASS
#include "reblock/Transforms/Passes.h.inc"
} // namespace mlir::reblock

using namespace mlir;
using namespace mlir::reblock;

using Kind = LayoutPropagation::Kind;

static SmallVector<Expr> getBlockedSizes(SmallVector<Expr> sizes,
                                         const BlockedLayout &layout) {
  sizes[layout.batch] = sizes[layout.batch] * layout.getVolume();
  for (auto [dim, block] : layout.dims)
    sizes[dim] = ceilDiv(sizes[dim], block);
  return sizes;
}

static BlockedLayout getDilatedLayout(WindowOpInterface op) {
  BlockedLayout layout;
  for (const WindowAxis &axis : op.getWindowAxes())
    if (axis.dilation > 1)
      layout.dims.push_back({axis.dim, axis.dilation});
  return layout;
}

/// Whether `space_to_batch` can give this blocking.
static bool isDirect(const BlockedLayout &layout) {
  return layout.batch == 0 &&
         llvm::is_sorted(layout.dims, [](auto &lhs, auto &rhs) {
           return lhs.dim < rhs.dim;
         });
}

namespace {
/// The amounts of a constant pad.
struct Padding {
  SmallVector<Expr> low, high;
  Value fill = {};
};

struct Blocked {
  BlockedLayout layout;
  Value value;
};

/// Expands one window op. `known` has the blocked forms of earlier results.
class Expander {
public:
  Expander(TensorBuilder &tensors, DenseMap<Value, Blocked> &known)
      : tensors(tensors), scope(tensors.scope), known(known) {}

  Value expand(WindowOpInterface op, const BlockedLayout &layout,
               const LayoutPropagation &propagation) {
    Value blocked = rebuildBlocked(op, layout, propagation);
    SmallVector<Expr> sizes = scope.getSizes(op->getResult(0));
    auto [block, low, high] =
        getLists(sizes, layout, getNoPadding(sizes.size()));
    Value result =
        tensors.cast(BatchToSpaceOp::create(tensors.builder, tensors.loc,
                                            blocked, block, low, high),
                     op->getResult(0).getType());
    scope.define(result, sizes);
    known.insert({result, {layout, blocked}});
    return result;
  }

private:
  static Padding getNoPadding(size_t rank) {
    return {SmallVector<Expr>(rank), SmallVector<Expr>(rank)};
  }

  std::optional<Padding> getPadding(Operation *op,
                                    const LayoutPropagation &propagation) {
    if (propagation.kind != Kind::Border || !isa<PadOp, tensor::PadOp>(op))
      return std::nullopt;
    auto pad = cast<MovementOpInterface>(op);
    IndexMap map = pad.getIndexMap(scope);
    Padding padding{{}, {}, pad.getFill()};
    for (auto [from, to] : llvm::zip_equal(map.source, map.dest)) {
      padding.low.push_back(-from.offset);
      padding.high.push_back(to.size - from.size + from.offset);
    }
    return padding;
  }

  /// The blocks, and `padding` rounded up to them.
  std::array<SmallVector<OpFoldResult>, 3> getLists(ArrayRef<Expr> sizes,
                                                    const BlockedLayout &layout,
                                                    const Padding &padding) {
    size_t last = layout.dims.back().dim;
    for (size_t dim : llvm::seq(last, sizes.size()))
      if (padding.low[dim] != 0 || padding.high[dim] != 0)
        last = dim;
    std::array<SmallVector<OpFoldResult>, 3> lists;
    for (size_t dim : llvm::seq_inclusive(size_t{1}, last)) {
      int64_t block = layout.getBlock(dim);
      Expr padded = padding.low[dim] + sizes[dim] + padding.high[dim];
      Expr spare = ceilDiv(padded, block) * block - padded;
      lists[0].push_back(tensors.emit(block));
      lists[1].push_back(tensors.emit(padding.low[dim]));
      lists[2].push_back(tensors.emit(padding.high[dim] + spare));
    }
    return lists;
  }

  /// Whether `value` can be computed, blocked, from an earlier blocked region's
  /// result.
  bool continuesBlockedRegion(Value value, const BlockedLayout &layout,
                              unsigned depth = 0) {
    if (auto it = known.find(value); it != known.end())
      return it->second.layout == layout;
    if (auto it = answers.find(value); it != answers.end())
      return it->second;
    constexpr unsigned kMaxDepth = 16;
    Operation *op = value.getDefiningOp();
    LayoutPropagation propagation = propagateLayout(op, layout, scope);
    bool canPass = propagation.kind == Kind::Pointwise;
    if (std::optional<Padding> padding = getPadding(op, propagation))
      canPass = getStorageType(getElementTypeOrSelf(value)) ==
                    getElementTypeOrSelf(value) &&
                llvm::all_of(layout.dims, [&](const BlockedLayout::Dim &dim) {
                  return mod(padding->low[dim.dim], dim.block) == 0 &&
                         mod(padding->high[dim.dim], dim.block) == 0;
                });
    canPass &= depth < kMaxDepth;
    bool continues = false;
    for (auto &[operand, own] : propagation.operands) {
      bool does =
          canPass && continuesBlockedRegion(operand->get(), own, depth + 1);
      continues |= does;
      canPass &= does || isDirect(own);
    }
    return answers[value] = canPass && continues;
  }

  Value getBlocked(Value value, const BlockedLayout &layout) {
    if (auto it = known.find(value);
        it != known.end() && it->second.layout == layout)
      return it->second.value;
    Operation *op = value.getDefiningOp();
    LayoutPropagation propagation = propagateLayout(op, layout, scope);
    std::optional<Padding> padding = getPadding(op, propagation);
    bool isUniform =
        propagation.kind == Kind::Pointwise && propagation.operands.empty();
    if (isUniform || continuesBlockedRegion(value, layout)) {
      Value blocked = padding ? padBlocked(op->getOperand(0), layout, *padding)
                              : rebuildBlocked(op, layout, propagation);
      known.insert({value, {layout, blocked}});
      return blocked;
    }
    Value source = padding ? op->getOperand(0) : value;
    SmallVector<Expr> sizes = scope.getSizes(source);
    Padding amounts = padding.value_or(getNoPadding(sizes.size()));
    auto [block, low, high] = getLists(sizes, layout, amounts);
    return SpaceToBatchOp::create(tensors.builder, tensors.loc, source, block,
                                  low, high, amounts.fill);
  }

  Value rebuildBlocked(Operation *op, const BlockedLayout &layout,
                       const LayoutPropagation &propagation) {
    SmallVector<Value> operands;
    for (auto &[operand, own] : propagation.operands)
      operands.push_back(getBlocked(operand->get(), own));
    return rebuild(tensors, op, propagation, operands,
                   getBlockedSizes(scope.getSizes(op->getResult(0)), layout),
                   [](const WindowAxis &) { return 1; });
  }

  Value padBlocked(Value source, const BlockedLayout &layout, Padding padding) {
    Value blocked = resetTail(getBlocked(source, layout),
                              scope.getSizes(source), layout, padding);
    for (auto [dim, block] : layout.dims) {
      padding.low[dim] = floorDiv(padding.low[dim], block);
      padding.high[dim] = floorDiv(padding.high[dim], block);
    }
    SmallVector<OpFoldResult> low = tensors.emit(padding.low);
    return PadOp::create(tensors.builder, tensors.loc, blocked, low,
                         tensors.emit(padding.high), PadMode::Constant,
                         padding.fill);
  }

  /// Sets the cells of `blocked` past `sizes` to the fill, where `padding` is.
  Value resetTail(Value blocked, ArrayRef<Expr> sizes,
                  const BlockedLayout &layout, const Padding &padding) {
    SmallVector<InductionVar> ivs = factory.create(scope.getSizes(blocked));
    SmallVector<RangeCheck> rangeChecks;
    Expr phase = floorDiv(ivs[layout.batch].getValue(), sizes[layout.batch]);
    for (auto [dim, block] : llvm::reverse(layout.dims)) {
      if (mod(sizes[dim], block) != 0 && padding.high[dim] != 0)
        rangeChecks.push_back(
            {ivs[dim].getValue() * block + mod(phase, block), sizes[dim]});
      phase = floorDiv(phase, block);
    }
    if (rangeChecks.empty())
      return blocked;
    OpBuilder &builder = tensors.builder;
    Location loc = tensors.loc;
    Type type = getElementTypeOrSelf(blocked);
    Value fill = padding.fill ? castSignedness(builder, loc, padding.fill,
                                               getArithmeticType(type))
                              : createZero(builder, loc, type);
    return tensors.map(blocked, type, [&](ValueRange elements) {
      for (auto [dim, iv] : llvm::enumerate(ivs))
        tensors.emitter.bind(iv, linalg::IndexOp::create(builder, loc, dim));
      return arith::SelectOp::create(
          builder, loc, tensors.emitter.emit(rangeChecks), elements[0], fill);
    });
  }

  TensorBuilder &tensors;
  SymbolScope &scope;
  DenseMap<Value, Blocked> &known;
  DenseMap<Value, bool> answers;
  InductionVarFactory factory;
};

struct ExpandDilationPass
    : reblock::impl::ExpandDilationPassBase<ExpandDilationPass> {
  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    registerLinalgWindowModels(registry);
  }

  void runOnOperation() override {
    SmallVector<Operation *> ops = getOpsWithin(getOperation()), touched;
    SymbolScope scope(SymbolScope::Reach::Producers, SymbolScope::Rules::Hold);
    DenseMap<Block *, DenseMap<Value, Blocked>> known;
    for (Operation *op : ops) {
      scope.visit(op);
      auto window = dyn_cast<WindowOpInterface>(op);
      if (!window || op->getNumResults() != 1 ||
          !isSupportedElementType(getElementTypeOrSelf(op->getOperand(0))) ||
          !isSupportedElementType(getElementTypeOrSelf(op->getResult(0))))
        continue;
      BlockedLayout layout = getDilatedLayout(window);
      if (layout.dims.empty())
        continue;
      LayoutPropagation propagation = propagateLayout(op, layout, scope);
      if (propagation.kind != Kind::Window) {
        remarkMissed(op->getLoc(), "ExpandDilation",
                     "it " + propagation.reason);
        continue;
      }
      replaceWithin(op, scope, touched, [&](TensorBuilder &tensors) {
        return Expander(tensors, known[op->getBlock()])
            .expand(window, layout, propagation);
      });
    }
    if (!touched.empty())
      keepChecksOfDeadOps(ops);
    eraseDeadOps(touched);
  }
};
} // namespace

Value reblock::expandDilatedOp(WindowOpInterface op, TensorBuilder &tensors) {
  BlockedLayout layout = getDilatedLayout(op);
  LayoutPropagation propagation = propagateLayout(op, layout, tensors.scope);
  DenseMap<Value, Blocked> known;
  return propagation.kind == Kind::Window
             ? Expander(tensors, known).expand(op, layout, propagation)
             : Value();
}
