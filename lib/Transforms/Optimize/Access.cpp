//===- Access.cpp - An access as named movement ops -----------------------===//

#include "Access.h"

#include "Utils/AffineExprs.h"
#include "Utils/Elementwise.h"
#include "Utils/IndexReader.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "reblock/Algebra/IterationDomain.h"
#include "reblock/Dialect/Reblock.h"

using namespace mlir;
using namespace mlir::reblock;

LogicalResult reblock::readThroughGather(Access &access, SymbolScope &scope) {
  linalg::LinalgOp op = getPointwise(access.source.getDefiningOp());
  if (!op)
    return failure();
  Value element = op.getBlock()->getTerminator()->getOperand(0), source;
  IndexReader reader(op, access.coordinates, scope);
  SmallVector<Expr> coordinates;
  if (auto argument = dyn_cast<BlockArgument>(element);
      argument && argument.getOwner() == op.getBlock()) {
    OpOperand *operand = op.getMatchingOpOperand(argument);
    if (op.isScalar(operand) ||
        !hasPositiveDivisors(op.getMatchingIndexingMap(operand)))
      return failure();
    source = operand->get();
    for (AffineExpr index : op.getMatchingIndexingMap(operand).getResults())
      coordinates.push_back(convertAffineExpr(index, access.coordinates));
  } else if (auto extract = element.getDefiningOp<tensor::ExtractOp>();
             extract && !reader.isOutside(element) &&
             reader.isOutside(extract.getTensor())) {
    source = extract.getTensor();
    for (Value index : extract.getIndices()) {
      std::optional<Expr> coordinate = reader.read(index);
      if (!coordinate)
        return failure();
      coordinates.push_back(*coordinate);
    }
  }
  if (!source)
    return failure();
  access.source = source;
  access.coordinates = coordinates;
  return success();
}

namespace {
/// A coordinate as `offset` plus the sum of `terms`, whose strides fall in
/// magnitude.
struct LinearCoordinate {
  struct Term {
    /// Among the loops.
    size_t position;
    int64_t stride;
  };

  Expr offset;
  SmallVector<Term> terms;
};

class AccessBuilder {
public:
  AccessBuilder(TensorBuilder &tensors, const Access &access)
      : tensors(tensors), source(access.source), loops(access.loops) {}

  /// Fails unless each loop is linear in at most one coordinate.
  LogicalResult linearize(ArrayRef<Expr> expressions) {
    llvm::SmallBitVector isUsed(loops.size());
    for (const Expr &expression : expressions) {
      LinearCoordinate &coordinate = coordinates.emplace_back(expression);
      for (auto [position, loop] : llvm::enumerate(loops)) {
        std::optional<Expr> stride = expression.getStride(loop.id);
        if (stride == 0)
          continue;
        if (!stride || !stride->isConstant() ||
            !llvm::isInt<32>(stride->getConstantTerm()) || isUsed[position])
          return failure();
        isUsed.set(position);
        coordinate.terms.push_back({position, stride->getConstantTerm()});
        coordinate.offset = coordinate.offset.replaceInductionVar(loop.id, 0);
      }
      llvm::stable_sort(coordinate.terms, [](const auto &lhs, const auto &rhs) {
        return std::abs(lhs.stride) > std::abs(rhs.stride);
      });
    }
    return success();
  }

  /// Slices each dimension, splits it into its loops, and puts those in order.
  Value buildPermutation() {
    SmallVector<Expr> offsets, counts, strides, parts;
    SmallVector<unsigned> order;
    for (const auto &[offset, terms] : coordinates) {
      int64_t step = terms.empty() ? 1 : terms.back().stride;
      Expr count = 1;
      for (const auto &[position, stride] : llvm::reverse(terms)) {
        if (count * step != stride)
          return {};
        count = count * loops[position].extent;
      }
      // A reversal of no elements would start at -1.
      offsets.push_back(step < 0 ? max(offset, 0) : offset);
      counts.push_back(count);
      strides.push_back(step);
      for (const auto &[position, stride] : terms) {
        order.push_back(position);
        parts.push_back(loops[position].extent);
      }
    }
    if (!fitsSource(offsets, counts, strides))
      return {};
    Value split =
        tensors.reshape(tensors.slice(source, offsets, counts, strides), parts);
    AffineMap map = AffineMap::getMultiDimMapWithTargets(loops.size(), order,
                                                         source.getContext());
    if (map.isPermutation() && !loops.empty())
      return tensors.transpose(
          split, invertPermutationVector(llvm::to_vector_of<int64_t>(order)));
    if (loops.empty())
      return split;
    return tensors.generate(
        llvm::map_to_vector(loops, std::mem_fn(&InductionVar::extent)),
        getElementTypeOrSelf(source), split, map,
        [](ValueRange elements) { return elements[0]; });
  }

  /// Succeeds if the loops are those of `extract_patches`, in its order.
  Value buildPatches(Layout layout, ChannelOrder order) {
    if (coordinates.size() < 3)
      return {};
    size_t channelDim =
        layout == Layout::ChannelsFirst ? 1 : coordinates.size() - 1;
    SmallVector<Expr> offsets, spans;
    SmallVector<size_t> batch, channel, positions, taps;
    WindowGeometry window;
    for (auto [dim, coordinate] : llvm::enumerate(coordinates)) {
      SmallVector<LinearCoordinate::Term> terms = coordinate.terms;
      offsets.push_back(coordinate.offset);
      spans.push_back(1);
      for (const auto &[position, stride] : terms) {
        if (stride < 0)
          return {};
        spans.back() = spans.back() + (loops[position].extent - 1) * stride;
      }
      if (dim == 0 || dim == channelDim) {
        if (terms.size() > 1 || (!terms.empty() && terms[0].stride != 1))
          return {};
        for (const auto &[position, stride] : terms)
          (dim == 0 ? batch : channel).push_back(position);
        continue;
      }
      // With the channels first, a tap's loop is outside its position's.
      llvm::sort(terms, [&](const auto &lhs, const auto &rhs) {
        return layout == Layout::ChannelsFirst ? lhs.position > rhs.position
                                               : lhs.position < rhs.position;
      });
      bool hasTaps = terms.size() == 2;
      std::optional<int64_t> tapCount =
          hasTaps ? loops[terms[1].position].extent.getConstant() : 1;
      // With a dynamic count of 0, the span would be too short for `valid`.
      if (terms.empty() || terms.size() > 2 || !tapCount ||
          !llvm::isInt<32>(*tapCount) ||
          !provablyLessEqual(1, loops[terms[0].position].extent))
        return {};
      positions.push_back(terms[0].position);
      if (hasTaps)
        taps.push_back(terms[1].position);
      window.sizes.push_back(*tapCount);
      window.strides.push_back(terms[0].stride);
      window.dilations.push_back(hasTaps ? terms[1].stride : 1);
    }
    taps.insert(order == ChannelOrder::DCR ? taps.end() : taps.begin(),
                channel.begin(), channel.end());
    positions.insert(layout == Layout::ChannelsFirst ? positions.begin()
                                                     : positions.end(),
                     taps.begin(), taps.end());
    llvm::append_range(batch, positions);
    if (!llvm::equal(batch, llvm::seq(loops.size())) ||
        !fitsSource(offsets, spans, SmallVector<Expr>(spans.size(), 1)))
      return {};
    return ExtractPatchesOp::create(
        tensors.builder, tensors.loc, tensors.slice(source, offsets, spans),
        window, WindowPadding::Valid,
        /*low=*/{}, /*high=*/{}, /*value=*/Value(), layout, order);
  }

private:
  /// False if a slice is known to leave the source, and so would not verify.
  bool fitsSource(ArrayRef<Expr> offsets, ArrayRef<Expr> counts,
                  ArrayRef<Expr> strides) {
    for (auto [offset, count, stride, size] :
         llvm::zip_equal(offsets, counts, strides, tensors.getSizes(source)))
      for (const Expr &end : {offset, offset + (count - 1) * stride})
        if (outside(end, size) == 1)
          return false;
    return true;
  }

  TensorBuilder &tensors;
  Value source;
  ArrayRef<InductionVar> loops;
  SmallVector<LinearCoordinate, 4> coordinates;
};
} // namespace

Value reblock::buildAccess(TensorBuilder &tensors, Access access,
                           ArrayRef<Expr> sizes, InductionVarFactory &factory) {
  IterationDomain domain{access.loops, {}};
  Assumptions assumptions;
  domain.simplify(llvm::to_vector(llvm::make_pointer_range(access.coordinates)),
                  assumptions, factory);
  access.loops = domain.ivs;
  AccessBuilder builder(tensors, access);
  if (llvm::is_contained(sizes, 0) || !domain.rangeChecks.empty() ||
      std::ssize(access.loops) > kMaxRank ||
      !isSupportedElementType(getElementTypeOrSelf(access.source)) ||
      failed(builder.linearize(access.coordinates)))
    return {};
  Value result = builder.buildPermutation();
  for (Layout layout : {Layout::ChannelsLast, Layout::ChannelsFirst})
    for (ChannelOrder order : {ChannelOrder::DCR, ChannelOrder::CRD})
      if (!result)
        result = builder.buildPatches(layout, order);
  return result ? tensors.reshape(result, sizes) : Value();
}
