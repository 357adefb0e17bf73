//===- ConvToScalarExpr.cpp - Converts a light convolution ----------------===//

#include "ConvToScalarExpr.h"

#include "../MachineModel/Numerics.h"
#include "LinalgToScalarExpr.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "reblock/Dialect/ElementTypes.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::reblock;

namespace {
class ConvolutionConverter {
public:
  ConvolutionConverter(linalg::LinalgOp op, ArrayRef<Expr> coordinates,
                       SymbolScope &scope, InductionVarFactory &factory)
      : op(op), init(op.getDpsInits().front()), coordinates(coordinates),
        scope(scope), factory(factory) {
    op.getReductionDims(tapLoops);
    SmallVector<int64_t> ranges = op.getStaticLoopRanges();
    for (unsigned loop : tapLoops)
      window.push_back(ranges[loop]);
  }

  ScalarExprOrReason read() {

    if (ShapedType::isDynamicShape(window) || llvm::is_contained(window, 0) ||
        coordinates.empty())
      return std::unexpected("its window is dynamic or empty");
    if (!getElementTypeOrSelf(init).isSignlessIntOrFloat())
      return std::unexpected(
          "its elements are not floats or signless integers");
    int64_t numTaps = computeProduct(window);
    if (isSumFromZero() && (numTaps <= Numerics::kMaxFusedTapCount ||
                            isNarrow() || skipsElements()))
      return convertToReduction();
    bool isPooling = !op.payloadUsesValueFromOperand(op.getDpsInputOperand(1));
    if (isPooling && numTaps <= Numerics::kMaxUnrolledTapCount)
      return convertUnrolled();
    return std::unexpected(llvm::formatv(
        "its window has {0} taps, but the limit is {1} for a sum from 0, and "
        "{2} for other pooling",
        numTaps, Numerics::kMaxFusedTapCount, Numerics::kMaxUnrolledTapCount));
  }

private:
  bool isNarrow() {

    return llvm::all_of(ValueRange{op->getOperand(0), init}, [&](Value image) {
      return provablyLessEqual(scope.getSizes(image).back(),
                               Numerics::kMaxFusedChannelCount);
    });
  }

  /// Whether there is a stride along the last dimension.
  bool skipsElements() {
    SmallVector<AffineMap> maps = op.getIndexingMapsArray();
    SmallVector<int64_t> step(op.getNumLoops());
    step[maps.back().getDimPosition(coordinates.size() - 1)] = 1;
    return maps.front().compose(step).back() > 1;
  }

  /// A `Reduction` would not round a narrow float after each addition.
  bool isSumFromZero() {
    auto fill = init.getDefiningOp<linalg::FillOp>();
    Value sum = op.getRegionOutputArgs().front();
    Operation *step =
        op.getBlock()->getTerminator()->getOperand(0).getDefiningOp();
    return fill &&
           ScalarExpr::getScalar(fill.value(), fill.value().getType(), 0)
               .isZero() &&
           getAccumulatorType(sum.getType()) == sum.getType() &&
           isa_and_present<arith::AddFOp, arith::AddIOp>(step) &&
           sum.hasOneUse() && step->getOperand(0) == sum;
  }

  /// The body at `taps`, applied to `accumulator`.
  ScalarExprOrReason convertTap(ArrayRef<Expr> taps,
                                const ScalarExpr &accumulator) {
    SmallVector<Expr> loops(op.getNumLoops());
    for (auto [loop, tap] : llvm::zip_equal(tapLoops, taps))
      loops[loop] = tap;
    AffineMap output = op.getIndexingMapsArray().back();
    for (auto [dim, coordinate] : llvm::enumerate(coordinates))
      loops[output.getDimPosition(dim)] = coordinate;
    return convertPayload(op, loops, /*part=*/0, scope, factory, &accumulator);
  }

  ScalarExprOrReason convertToReduction() {
    SmallVector<InductionVar> taps =
        factory.create(llvm::to_vector_of<Expr>(window));
    ScalarExprOrReason step =
        convertTap(getValues(taps), ScalarExpr::getLoad(init, coordinates));
    if (!step)
      return step;
    return ScalarExpr::getReduction(taps, std::move(step->operands.back()));
  }

  ScalarExprOrReason convertUnrolled() {
    ScalarExprOrReason result = ScalarExpr::getLoad(init, coordinates);
    for (int64_t tap = 0; result && tap < computeProduct(window); ++tap)
      result = convertTap(
          llvm::to_vector_of<Expr>(delinearize(tap, computeStrides(window))),
          *result);
    return result;
  }

  linalg::LinalgOp op;
  Value init;
  ArrayRef<Expr> coordinates;
  SymbolScope &scope;
  InductionVarFactory &factory;
  /// The loops that the result lacks, and their extents.
  SmallVector<unsigned> tapLoops;
  SmallVector<int64_t> window;
};
} // namespace

ScalarExprOrReason reblock::convertConvolution(Operation *op,
                                               ArrayRef<Expr> coordinates,
                                               SymbolScope &scope,
                                               InductionVarFactory &factory) {
  auto window = dyn_cast<linalg::LinalgOp>(op);
  if (!isa<linalg::ConvolutionOpInterface>(op) ||
      !window.hasPureTensorSemantics())
    return std::unexpected("it has no index map, and is not pointwise, a "
                           "convolution or a pooling");
  return ConvolutionConverter(window, coordinates, scope, factory).read();
}
