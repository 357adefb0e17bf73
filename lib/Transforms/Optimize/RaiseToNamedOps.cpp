//===- RaiseToNamedOps.cpp - Reads an op's parameters off a chain ---------===//

#include "Chain.h"

using namespace mlir;
using namespace mlir::reblock;

static std::optional<PadMode> getMode(const Atom *atom) {
  switch (atom ? atom->kind : AtomKind::Symbol) {
  case AtomKind::Reflect:
    return PadMode::Reflect;
  case AtomKind::Symmetric:
    return PadMode::Symmetric;
  case AtomKind::Clamp:
    return PadMode::Edge;
  case AtomKind::Wrap:
    return PadMode::Wrap;
  default:
    return std::nullopt;
  }
}

static std::optional<Expr> getRatio(const Expr &size, const Expr &part) {
  auto [quotient, rest] = divide(size, part);
  return rest == 0 ? std::optional(quotient) : std::nullopt;
}

static bool mayBeAmounts(ArrayRef<Expr> low, ArrayRef<Expr> high) {
  return llvm::none_of(llvm::concat<const Expr>(low, high),
                       [](const Expr &n) { return provablyLessEqual(n, -1); });
}

namespace {
class CandidateFinder {
public:
  CandidateFinder(const Chain &chain, SymbolScope &scope)
      : chain(chain), scope(scope), from(chain.sourceSizes), to(chain.sizes),
        rank(to.size()) {}

  SmallVector<CandidateBuilder> collectCandidates() {
    if (from.size() != rank || rank == 0)
      return {};
    for (const Expr &coordinate : chain.coordinates) {
      const Atom *atom = coordinate.getAtom();
      mode = getMode(atom).value_or(mode);
      unfolded.push_back(getMode(atom) ? atom->lhs : coordinate);
      origin.push_back(probe(unfolded.back(), std::nullopt));
    }
    addPaddingCandidates();
    if (mode != PadMode::Constant)
      return candidates;
    if (rank >= 3 && from[0] == to[0] && chain.rangeChecks.empty())
      for (Layout layout : {Layout::ChannelsLast, Layout::ChannelsFirst})
        addDepthCandidates(layout);
    if (from[0] != to[0]) {
      addSpaceToBatchCandidates();
      addBatchToSpaceCandidates();
    }
    for (Operation *op : chain.ops)
      if (auto patches = dyn_cast<ExtractPatchesOp>(op))
        addPatchCandidates(patches);
    return candidates;
  }

private:
  /// `coordinate` at the result's first element, or one step along `dim`.
  Expr probe(const Expr &coordinate, std::optional<size_t> dim) const {
    return coordinate.replace([&](const Atom &atom) -> std::optional<Expr> {
      if (atom.kind != AtomKind::InductionVar)
        return std::nullopt;
      return dim && atom.id == chain.ivs[*dim].id ? 1 : 0;
    });
  }

  /// The block along `dim`, if it is taken out of that dimension.
  Expr getSplitBlock(size_t dim) const {
    if (to[dim] != 1)
      return probe(unfolded[dim], dim) - origin[dim];
    return getOwnBlock<SpaceToBatchOp>(dim).value_or(from[dim]);
  }

  /// The block along `dim`, if it is put into that dimension.
  Expr getJoinedBlock(size_t dim) const {
    if (std::optional<Expr> block = getOwnBlock<BatchToSpaceOp>(dim))
      return *block;
    std::optional<Expr> divisor;
    unfolded[dim].walk([&](const Atom &atom) {
      if (atom.kind == AtomKind::FloorDiv && atom.hasInductionVars)
        divisor = atom.rhs;
    });
    return divisor ? *divisor : getRatio(to[dim], from[dim]).value_or(1);
  }

  template <typename OpTy>
  std::optional<Expr> getOwnBlock(size_t dim) const {
    for (Operation *op : chain.ops)
      if (auto own = dyn_cast<OpTy>(op))
        return dim > own.getStaticBlock().size()
                   ? 1
                   : scope.getParameter(own.getMixedBlock()[dim - 1]);
    return std::nullopt;
  }

  Value getFill() const {
    return chain.rangeChecks.empty() ? Value() : chain.fill;
  }

  /// Adds an `OpTy` whose builder takes `lists`, and then `rest`.
  template <typename OpTy, size_t N, typename... Rest>
  void add(std::array<SmallVector<Expr>, N> lists, Rest... rest) {
    candidates.push_back([=, source = chain.source](TensorBuilder &tensors) {
      std::array<SmallVector<OpFoldResult>, N> mixed;
      for (size_t i : llvm::seq(N))
        mixed[i] = tensors.emit(lists[i]);
      return std::apply(
          [&](auto &...list) {
            return OpTy::create(tensors.builder, tensors.loc, source, list...,
                                rest...);
          },
          mixed);
    });
  }

  void addPaddingCandidates() {
    SmallVector<Expr> low, high, lowCrop, highCrop;
    for (size_t dim : llvm::seq(rank)) {
      lowCrop.push_back(origin[dim]);
      highCrop.push_back(from[dim] - to[dim] - origin[dim]);
      low.push_back(-lowCrop.back());
      high.push_back(-highCrop.back());
    }
    if (mayBeAmounts(low, high))
      add<PadOp, 2>({low, high}, mode, getFill());
    if (mayBeAmounts(lowCrop, highCrop))
      add<UnpadOp, 2>({lowCrop, highCrop});
  }

  void addDepthCandidates(Layout layout) {
    size_t first = getFirstSpatialDim(layout);
    size_t channel = layout == Layout::ChannelsFirst ? 1 : rank - 1;
    SmallVector<Expr> split, joined;
    for (size_t dim : llvm::seq(first, first + rank - 2)) {
      split.push_back(getSplitBlock(dim));
      joined.push_back(getRatio(to[dim], from[dim]).value_or(0));
    }
    for (ChannelOrder order : {ChannelOrder::DCR, ChannelOrder::CRD}) {
      if (from[channel] * product(split) == to[channel])
        add<SpaceToDepthOp, 1>({split}, layout, order);
      if (to[channel] * product(joined) == from[channel])
        add<DepthToSpaceOp, 1>({joined}, layout, order);
    }
  }

  /// Drops the trailing dimensions that pass through.
  static std::array<SmallVector<Expr>, 3>
  trim(SmallVector<Expr> block, SmallVector<Expr> low, SmallVector<Expr> high) {
    while (!block.empty() && block.back() == 1 && low.back() == 0 &&
           high.back() == 0)
      for (SmallVector<Expr> *list : {&block, &low, &high})
        list->pop_back();
    return {block, low, high};
  }

  void addSpaceToBatchCandidates() {
    SmallVector<Expr> block, low, high;
    for (size_t dim : llvm::seq(size_t{1}, rank)) {
      block.push_back(getSplitBlock(dim));
      low.push_back(-origin[dim]);
      high.push_back(to[dim] * block.back() - from[dim] - low.back());
    }
    if (from[0] * product(block) == to[0] && mayBeAmounts(low, high))
      add<SpaceToBatchOp, 3>(trim(block, low, high), getFill());
  }

  void addBatchToSpaceCandidates() {
    SmallVector<Expr> block(rank - 1), low(rank - 1), high(rank - 1);
    // The first element's batch item holds the crops' remainders.
    Expr phase = floorDiv(origin[0], to[0]);
    for (size_t i : llvm::reverse(llvm::seq(rank - 1))) {
      block[i] = getJoinedBlock(i + 1);
      low[i] = origin[i + 1] * block[i] + mod(phase, block[i]);
      high[i] = from[i + 1] * block[i] - to[i + 1] - low[i];
      phase = floorDiv(phase, block[i]);
    }
    if (to[0] * product(block) == from[0] && mayBeAmounts(low, high))
      add<BatchToSpaceOp, 3>(trim(block, low, high));
  }

  void addPatchCandidates(ExtractPatchesOp op) {
    WindowGeometry window = getWindow(op);
    if (window.sizes.size() + 2 != rank)
      return;
    SmallVector<Expr> low, high;
    SmallVector<Expr> inner = scope.getSizes(op.getSource());
    SmallVector<Expr> ownLow = scope.getParameters(op.getMixedLow());
    SmallVector<Expr> ownHigh = scope.getParameters(op.getMixedHigh());
    for (size_t i : llvm::seq(rank - 2)) {
      size_t dim = getFirstSpatialDim(op.getLayout()) + i;
      // The padded size is what the windows need, or else what the op had.
      Expr padded = (to[dim] - 1) * window.strides[i] +
                    (window.sizes[i] - 1) * window.dilations[i] + 1;
      if (!padded.isConstant() && op.getPadding() != WindowPadding::Same)
        padded = inner[dim] + (ownLow.empty() ? 0 : ownLow[i] + ownHigh[i]);
      low.push_back(-origin[dim]);
      high.push_back(max(padded - from[dim] - low.back(), 0));
    }
    candidates.push_back([=, source = chain.source, fill = getFill(),
                          layout = op.getLayout(),
                          order = op.getOrder()](TensorBuilder &tensors) {
      SmallVector<OpFoldResult> before = tensors.emit(low);
      return ExtractPatchesOp::create(tensors.builder, tensors.loc, source,
                                      window, WindowPadding::Explicit, before,
                                      tensors.emit(high), fill, layout, order);
    });
  }

  const Chain &chain;
  SymbolScope &scope;
  ArrayRef<Expr> from, to;
  size_t rank;
  PadMode mode = PadMode::Constant;
  /// The source coordinates before any boundary mode, and their first values.
  SmallVector<Expr> unfolded, origin;
  SmallVector<CandidateBuilder> candidates;
};
} // namespace

SmallVector<CandidateBuilder> reblock::findCandidateOps(const Chain &chain,
                                                        SymbolScope &scope) {
  return CandidateFinder(chain, scope).collectCandidates();
}
