//===- ExportMovement.cpp - A chain of movement in the fewest ops ---------===//

#include "Exporter.h"

#include "Permutation.h"
#include "Transforms/Optimize/Access.h"
#include "Transforms/Optimize/Rewrites.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::reblock;

/// One reshape of a framework may be three ops of the shadow.
static constexpr unsigned kMaxImageChainLength = 3 * kMaxChainLength;

std::vector<Chain> Exporter::collectChains(Value image) {
  std::vector<Chain> chains;
  Chain chain = Chain::start(image, scope, factory);
  if (llvm::is_contained(chain.sizes, 0) ||
      isa<quant::UniformQuantizedPerAxisType>(getElementTypeOrSelf(image)))
    return {};
  for (unsigned originalCount = 0; chain.ops.size() < kMaxImageChainLength &&
                                   originalCount < kMaxChainLength;) {
    MovementOpInterface producer = getMovement(chain.source.getDefiningOp());
    if (!producer || failed(chain.prepend(producer, scope, factory)))
      break;
    bool hasOriginal = shadow.getOriginal(chain.source) != nullptr;
    originalCount += hasOriginal;
    // No chain gains by a start inside a reshape.
    if (hasOriginal || !isReshapeOp(producer) ||
        !isReshapeOp(chain.source.getDefiningOp()))
      chains.push_back(chain);
  }
  std::reverse(chains.begin(), chains.end());
  return chains;
}

/// The ops, and then the elements that they write.
using MovementCost = std::pair<int64_t, double>;

Value Exporter::exportMovement(Value image) {
  std::vector<Chain> chains = collectChains(image);
  Value best;
  MovementCost leastCost, saving;
  bool isShared = false;
  // From the shortest on, each chain also saves the ops that only it would
  // need.
  for (const Chain &chain : llvm::reverse(chains)) {
    Value start = shadow.getOriginal(chain.source);
    if (!target.isAvailable(start))
      continue;
    if (SizedValue result = exportChain(chain, {start, chain.sourceSizes})) {
      MovementCost cost{-saving.first, -saving.second};
      for (Value step = result.value; step != start;
           step = step.getDefiningOp()->getOperand(0))
        cost = {cost.first + 1,
                cost.second + shadow.getWrittenCount(step.getDefiningOp())};
      if (!best || cost < leastCost)
        std::tie(best, leastCost) = std::pair(result.value, cost);
    }
    Operation *producer = start.getDefiningOp();
    isShared |= !producer ||
                llvm::hasNItemsOrMore(start.user_begin(), start.user_end(), 2,
                                      [&](Operation *user) {
                                        return !target.created.contains(user);
                                      });
    if (!isShared)
      saving = {saving.first + 1,
                saving.second + shadow.getWrittenCount(producer)};
  }
  if (best)
    return best;

  // No form covers a whole chain, so its start is exported first.
  for (const Chain &chain : chains) {
    if (target.isAvailable(shadow.getOriginal(chain.source)))
      continue;
    if (SizedValue source = getSized(chain.source))
      if (SizedValue result = exportChain(chain, source))
        return result.value;
  }
  TensorBuilder tensors = shadow.getBuilder(image.getLoc());
  Value decomposed =
      chains.empty()
          ? Value()
          : decomposeMovement(getMovement(image.getDefiningOp()), tensors);
  return decomposed ? getValue(decomposed) : decomposed;
}

bool Exporter::isEquivalent(const Chain &chain, Value image) {
  Chain other = chain.restart(image);
  while (other.source != chain.source)
    if (failed(other.prepend(getMovement(other.source.getDefiningOp()), scope,
                             factory)))
      return false;
  return readAlike(chain, other, factory);
}

SizedValue Exporter::exportChain(const Chain &chain, const SizedValue &source) {
  if (chain.rangeChecks.empty() &&
      provablyEqual(product(chain.sizes), product(chain.sourceSizes)) &&
      (llvm::all_of(chain.ops, isReshapeOp) ||
       readAlike(chain, chain.restart(chain.source), factory)))
    return exportReshape(source, chain.sizes);
  SizedValue result = exportShuffledDepth(chain, source);
  if (result)
    return result;
  if (chain.rangeChecks.empty())
    for (bool isFlat : {false, true})
      result = result ? result : exportAccess(chain, source, isFlat);
  if (result && result.value.getDefiningOp()->getOperand(0) == source.value)
    return result;

  TensorBuilder tensors = shadow.getBuilder(chain.ops.front()->getLoc());
  SizedValue named;
  if (chain.ops.size() == 1)
    named = exportNamedOp(chain.ops.front(), source);
  // A target may lack the first op that is found, yet have an equal one.
  DenseSet<size_t> refused;
  while (!named) {
    size_t index = 0;
    MovementOpInterface op = buildNamedOp(
        chain, tensors, factory, discarded, [&](MovementOpInterface) {
          return refused.contains(++index) ? CandidateVerdict::Skip
                                           : CandidateVerdict::Try;
        });
    if (!op)
      break;
    named = exportNamedOp(op, source);
    refused.insert(index);
  }
  if (named || result)
    return named ? named : result;
  std::optional<PaddedView> view = matchPaddedView(chain);
  return view ? exportReshape(exportPad(source, view->sourceLow,
                                        view->sourceHigh, view->mode,
                                        chain.fill),
                              chain.sizes)
              : SizedValue();
}

std::optional<Exporter::PaddedView>
Exporter::matchPaddedView(const Chain &chain) {
  PaddedView view{{},
                  {},
                  SmallVector<Expr>(chain.sizes.size()),
                  SmallVector<Expr>(chain.sizes.size())};
  for (Operation *op : chain.ops)
    if (auto pad = dyn_cast<PadOp>(op))
      view.mode = std::max(view.mode, pad.getMode());
  if (llvm::none_of(chain.ops, llvm::IsaPred<PadOp, SpaceToBatchOp>))
    return std::nullopt;
  SmallVector<Expr> padded;
  for (auto [coordinate, size] :
       llvm::zip_equal(chain.coordinates, chain.sourceSizes)) {
    const Atom *atom = coordinate.getAtom();
    Expr position = atom && atom->isBoundary() ? atom->lhs : coordinate, low,
         high;
    const auto *iv = llvm::find_if(chain.ivs, [&](const InductionVar &each) {
      return position.dependsOn(each.id);
    });
    if (iv != chain.ivs.end()) {
      low = iv->getValue() - position;
      high = iv->extent - size - low;
      std::tie(view.low[iv - chain.ivs.begin()],
               view.high[iv - chain.ivs.begin()]) = {low, high};
    }
    if (low.hasInductionVars() || !provablyLessEqual(0, low) ||
        !provablyLessEqual(0, high))
      return std::nullopt;
    view.sourceLow.push_back(low);
    view.sourceHigh.push_back(high);
    padded.push_back(low + size + high);
  }
  auto dropUnits = [](ArrayRef<Expr> sizes) {
    return llvm::filter_to_vector(sizes,
                                  [](const Expr &size) { return size != 1; });
  };
  if (dropUnits(padded) != dropUnits(chain.sizes))
    return std::nullopt;
  TensorBuilder tensors = shadow.getBuilder(chain.ops.front()->getLoc());
  SmallVector<OpFoldResult> low = tensors.emit(view.sourceLow);
  auto pad = PadOp::create(tensors.builder, tensors.loc, chain.source, low,
                           tensors.emit(view.sourceHigh), view.mode);
  if (findViolation(pad) || scope.getSizes(pad) != padded ||
      !isEquivalent(chain, tensors.reshape(pad, chain.sizes)))
    return std::nullopt;
  return view;
}

/// A space-to-depth with channels first, and then a gather for any other order
/// of its channels. That is much faster than the transpose that does both.
SizedValue Exporter::exportShuffledDepth(const Chain &chain,
                                         const SizedValue &source) {
  constexpr int64_t kMaxChannelCount = 1024;
  const SmallVector<Expr> &sizes = chain.sizes;
  if (!chain.rangeChecks.empty() || source.getRank() != 4 || sizes.size() != 4)
    return {};
  int64_t sourceCount = source.sizes[1].getConstant().value_or(0),
          count = sizes[1].getConstant().value_or(0), block = 2;
  if (sourceCount == 0 || count > kMaxChannelCount)
    return {};
  while (sourceCount * block * block < count)
    ++block;
  if (sourceCount * block * block != count || source.sizes[0] != sizes[0] ||
      source.sizes[2] != sizes[2] * block ||
      source.sizes[3] != sizes[3] * block)
    return {};
  SmallVector<Expr> position = getValues(chain.ivs);
  SmallVector<int64_t> indices;
  for (int64_t channel : llvm::seq(count)) {
    auto getOffset = [&](size_t dim, const Expr &start) {
      return (chain.coordinates[dim] - start)
          .replaceInductionVar(chain.ivs[1].id, channel)
          .getConstant()
          .value_or(-1);
    };
    int64_t from = getOffset(1, 0), row = getOffset(2, position[2] * block),
            column = getOffset(3, position[3] * block);
    if (getOffset(0, position[0]) != 0 || std::min({from, row, column}) < 0 ||
        std::max(row, column) >= block)
      return {};
    indices.push_back((row * block + column) * sourceCount + from);
  }
  SizedValue result = track(target.createDepthOp(source, Direction::FromSpace,
                                                 block, Layout::ChannelsFirst,
                                                 ChannelOrder::DCR, sizes),
                            sizes);
  return !result || llvm::equal(indices, llvm::seq(count))
             ? result
             : track(target.createGather(result, 1, indices), sizes);
}

/// A slice and then a permutation. A flat source may allow one where its own
/// dimensions do not.
SizedValue Exporter::exportAccess(const Chain &chain, const SizedValue &source,
                                  bool isFlat) {
  TensorBuilder tensors = shadow.getBuilder(chain.ops.front()->getLoc());
  Access access{chain.source, chain.ivs, chain.coordinates};
  if (isFlat)
    access = {tensors.reshape(chain.source, product(chain.sourceSizes)),
              chain.ivs,
              {linearize(chain.coordinates, chain.sourceSizes)}};
  Value step = buildAccess(tensors, access, chain.sizes, factory);
  auto skipReshapes = [&] {
    while (step != access.source && isReshapeOp(step.getDefiningOp()))
      step = step.getDefiningOp()->getOperand(0);
  };
  if (!step)
    return {};
  skipReshapes();
  SmallVector<Expr> factors;
  SmallVector<int64_t> order;
  if (auto transpose = step.getDefiningOp<linalg::TransposeOp>();
      transpose && step != access.source) {
    step = transpose.getInput();
    factors = scope.getSizes(step);
    order.assign(transpose.getPermutation().begin(),
                 transpose.getPermutation().end());
    skipReshapes();
  }
  SizedValue sliced = source;
  if (step != access.source) {
    auto slice = step.getDefiningOp<tensor::ExtractSliceOp>();
    if (!slice)
      return {};
    sliced =
        exportNamedOp(getMovement(slice),
                      exportReshape(source, scope.getSizes(access.source)));
  }
  if (!sliced)
    return {};
  auto reshape = [&](const SizedValue &value, ArrayRef<Expr> sizes) {
    return exportReshape(value, sizes);
  };
  auto transpose = [&](const SizedValue &value, ArrayRef<int64_t> permutation) {
    if (!value)
      return value;
    SmallVector<Expr> sizes = applyPermutation(value.sizes, permutation);
    return track(target.createTranspose(value, permutation, sizes), sizes);
  };
  return buildPermutation({reshape, transpose, target.limits.maxRank}, sliced,
                          factors, order, chain.sizes);
}

SizedValue Exporter::exportReshape(const SizedValue &source,
                                   ArrayRef<Expr> sizes) {
  if (!source || llvm::equal(source.sizes, sizes, provablyEqual))
    return source;
  return {target.createReshape(source, sizes), llvm::to_vector(sizes)};
}

/// A bound must be a constant, from either end of its dimension.
SizedValue Exporter::exportSlice(const SizedValue &source,
                                 ArrayRef<Expr> offsets, ArrayRef<Expr> sizes,
                                 ArrayRef<Expr> strides) {
  SmallVector<Subscript, 0> ranges;
  for (auto [offset, count, stride, size] :
       llvm::zip_equal(offsets, sizes, strides, source.sizes)) {
    Subscript &range =
        ranges.emplace_back(Subscript::Kind::Range, std::nullopt, std::nullopt,
                            count == 1 ? 1 : stride);
    bool isForward = range.stride.getConstant() > 0,
         isValid = range.stride.isConstant();
    auto getBound = [&](const Expr &position) {
      Expr bound = position.isConstant() ? position : position - size;
      isValid &= bound.isConstant() &&
                 llvm::isInt<32>(bound.getConstantTerm()) &&
                 position.isConstant() == (bound.getConstantTerm() >= 0);
      return bound;
    };
    // The rest of the dimension has as many steps as the slice.
    Expr end = isForward ? size : -1;
    if (!provablyEqual(offset, isForward ? 0 : size - 1))
      range.begin = getBound(offset);
    if (isValid &&
        !provablyEqual(count, countSteps(offset, end, range.stride)) &&
        !provablyEqual(offset + count * range.stride, end))
      range.end =
          getBound(offset + (count - 1) * range.stride + (isForward ? 1 : -1));
    if (!isValid) {
      target.failureReason =
          "it would need a slice whose bounds are not constants";
      return {};
    }
  }
  return track(target.createSlice(source, ranges, sizes), sizes);
}

SizedValue Exporter::exportPad(const SizedValue &source, ArrayRef<Expr> low,
                               ArrayRef<Expr> high, PadMode mode, Value fill) {
  std::optional<ConstantPadding> amounts = ConstantPadding::get(low, high);
  Type type = source.getElementType(), storage = getStorageType(type);
  FailureOr<TypedAttr> constant = matchFill(fill, type);
  if (!amounts)
    target.failureReason =
        "it would need a pad whose amounts are not constants";
  if (!amounts || failed(constant))
    return {};
  SmallVector<Expr> sizes = source.sizes;
  for (auto [size, before, after] : llvm::zip_equal(sizes, low, high))
    size = before + size + after;
  Value value;
  if (*constant) {
    auto element = DenseElementsAttr::get(
        RankedTensorType::get({}, constant->getType()), Attribute(*constant));
    value = target.getConstant(element.getElementType() == storage
                                   ? element
                                   : element.bitcast(storage),
                               type);
  }
  return track(target.createPad(source, *amounts, mode, value, sizes), sizes);
}

SizedValue Exporter::exportNamedOp(MovementOpInterface op,
                                   const SizedValue &source) {
  if (!source)
    return {};
  SmallVector<Expr> sizes = scope.getSizes(op.getResult());
  auto getList = [&](ArrayRef<OpFoldResult> list) {
    return scope.getParameters(list);
  };
  auto exportDepth = [&](auto depth, Direction direction) -> SizedValue {
    SmallVector<Expr> block = getList(depth.getMixedBlock());
    if (block.size() != 2 || block[0] != block[1] || !block[0].isConstant())
      return {};
    return track(
        target.createDepthOp(source, direction, block[0].getConstantTerm(),
                             depth.getLayout(), depth.getOrder(), sizes),
        sizes);
  };
  auto exportBatch = [&](auto batch, Direction direction) -> SizedValue {
    SmallVector<int64_t> block = getStaticShape(getList(batch.getMixedBlock()));
    std::optional<ConstantPadding> amounts = ConstantPadding::get(
        getList(batch.getMixedLow()), getList(batch.getMixedHigh()));
    FailureOr<TypedAttr> fill =
        matchFill(op.getFill(), source.getElementType());
    if (!amounts || ShapedType::isDynamicShape(block) || failed(fill) || *fill)
      return {};
    return track(
        target.createBatchOp(source, direction, block, *amounts, sizes), sizes);
  };
  return TypeSwitch<Operation *, SizedValue>(op)
      .Case([&](PadOp pad) {
        return exportPad(source, getList(pad.getMixedLow()),
                         getList(pad.getMixedHigh()), pad.getMode(),
                         pad.getValue());
      })
      .Case([&](UnpadOp crop) {
        return crop.getMode() == PadMode::Constant
                   ? exportSlice(source, getList(crop.getMixedLow()), sizes,
                                 SmallVector<Expr>(sizes.size(), 1))
                   : SizedValue();
      })
      .Case([&](tensor::ExtractSliceOp slice) {
        return exportSlice(source, getList(slice.getMixedOffsets()), sizes,
                           llvm::map_to_vector(slice.getMixedStrides(),
                                               [&](OpFoldResult stride) {
                                                 return scope.getIndex(stride);
                                               }));
      })
      .Case([&](SpaceToDepthOp depth) {
        return exportDepth(depth, Direction::FromSpace);
      })
      .Case([&](DepthToSpaceOp depth) {
        return exportDepth(depth, Direction::ToSpace);
      })
      .Case([&](SpaceToBatchOp batch) {
        return exportBatch(batch, Direction::FromSpace);
      })
      .Case([&](BatchToSpaceOp batch) {
        return exportBatch(batch, Direction::ToSpace);
      })
      .Default(SizedValue());
}
