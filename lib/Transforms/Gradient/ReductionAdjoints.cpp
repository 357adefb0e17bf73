//===- ReductionAdjoints.cpp - Gradients of reductions --------------------===//
//
// There is one rule for all of them, from their indexing maps. An operand that
// is read through windows is treated as its patches, whose gradient is then
// summed by the adjoint of the windows' index map.
//
//===----------------------------------------------------------------------===//

#include "Adjoints.h"

#include "Utils/Gather.h"
#include "Utils/Scalar.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/TypeUtilities.h"
#include "reblock/Dialect/ElementTypes.h"

using namespace mlir;
using namespace mlir::reblock;

namespace {
class ReductionDifferentiator {
public:
  ReductionDifferentiator(TensorBuilder &tensors, linalg::LinalgOp op,
                          Value cotangent)
      : tensors(tensors), builder(tensors.builder), loc(tensors.loc), op(op),
        cotangent(cotangent), inputs(op.getDpsInputs()),
        maps(op.getIndexingMapsArray()), resultMap(maps.pop_back_val()),
        extents(op.getNumLoops()),
        combiner(
            op.getBlock()->getTerminator()->getOperand(0).getDefiningOp()) {
    for (OpOperand &operand : op->getOpOperands())
      for (auto [dim, index] :
           llvm::enumerate(op.getMatchingIndexingMap(&operand).getResults()))
        if (auto loop = dyn_cast<AffineDimExpr>(index))
          extents[loop.getPosition()] = tensors.getSizes(operand.get())[dim];
  }

  Value differentiate(OpOperand &operand) {
    Value accumulator = op.getRegionOutputArgs().front();
    bool isSum = isa_and_present<arith::AddFOp, arith::AddIOp>(combiner);
    bool isExtremum =
        isa_and_present<arith::MaximumFOp, arith::MinimumFOp, arith::MaxNumFOp,
                        arith::MinNumFOp>(combiner) &&
        llvm::is_contained(combiner->getOperands(),
                           op.getBlock()->getArgument(0));
    if ((!isSum && !isExtremum) || !accumulator.hasOneUse() ||
        *accumulator.user_begin() != combiner ||
        !resultMap.isProjectedPermutation() || op.isScalar(&operand) ||
        (op.isDpsInit(&operand) && !isSum) ||
        llvm::any_of(*op.getBlock(), [](Operation &nested) {
          return nested.getNumRegions() != 0;
        }))
      return reportMissingGradient(op);
    if (op.isDpsInit(&operand))
      return cotangent;
    if (failed(unfoldWindows(operand)))
      return reportMissingGradient(
          op, " for an operand whose indices are not loops or windows");
    Value unfolded =
        isSum ? differentiateSum(operand)
              : differentiateExtremum(getElementTypeOrSelf(operand.get()));
    if (!unfolded || op.getMatchingIndexingMap(&operand) == unfoldedMap)
      return unfolded;
    return buildGather(tensors, windows.getAdjoint(), unfolded);
  }

private:
  /// Finds `windows`, the map from `operand` to a tensor with a dimension for
  /// each loop that it reads by.
  LogicalResult unfoldWindows(OpOperand &operand) {
    AffineMap map = op.getMatchingIndexingMap(&operand);
    SmallVector<unsigned> loops;
    for (auto [dim, size] : llvm::enumerate(tensors.getSizes(operand.get()))) {
      auto evaluate = [&](std::optional<unsigned> loop) {
        SmallVector<int64_t> at(map.getNumDims());
        if (loop)
          at[*loop] = 1;
        return map.compose(at)[dim];
      };
      // Another operand may have the same size in a form that is not provably
      // equal.
      if (auto loop = dyn_cast<AffineDimExpr>(map.getResult(dim)))
        extents[loop.getPosition()] = size;
      Axis axis{size, {}, evaluate(std::nullopt)};
      AffineExpr linear = builder.getAffineConstantExpr(evaluate(std::nullopt));
      for (unsigned loop : llvm::seq(map.getNumDims())) {
        if (!map.getResult(dim).isFunctionOfDim(loop))
          continue;
        int64_t weight = evaluate(loop) - evaluate(std::nullopt);
        if (llvm::is_contained(loops, loop))
          return failure();
        linear = linear + builder.getAffineDimExpr(loop) * weight;
        loops.push_back(loop);
        axis.terms.push_back({windows.addInductionVar(extents[loop]), weight});
        windows.dest.push_back(windows.getRadixAxis(axis.terms.back().iv));
      }
      if (simplifyAffineExpr(linear - map.getResult(dim), map.getNumDims(),
                             0) != 0)
        return failure();
      axis.isWindow = axis.terms.size() == 2;
      windows.source.push_back(axis);
    }
    unfoldedMap = AffineMap::getMultiDimMapWithTargets(map.getNumDims(), loops,
                                                       map.getContext());
    return failure(windows.getAdjoint().findDefect().has_value());
  }

  Value createFilled(AffineMap map, TypedAttr value) {
    return tensors.fill(applyPermutationMap(map, ArrayRef(extents)),
                        value.getType(),
                        arith::ConstantOp::create(builder, loc, value));
  }

  /// Accumulates onto `init`. `body` gets the op's inputs, then `others`, which
  /// have the result's map, and then the accumulator.
  Value accumulate(ValueRange others, Value init, AffineMap initMap,
                   TensorBuilder::BodyFn body) {
    SmallVector<Value> operands = inputs;
    SmallVector<AffineMap> allMaps = maps;
    llvm::append_range(operands, others);
    allMaps.append(others.size(), resultMap);
    allMaps.push_back(initMap);
    return tensors.accumulate(operands, init, allMaps, body);
  }

  /// For a contraction, this is the contraction of the cotangent with the other
  /// operand.
  Value differentiateSum(OpOperand &operand) {
    Type type = getElementTypeOrSelf(operand.get()),
         wide = getAccumulatorType(type);
    bool hasGradientRules = true;
    Value sums = accumulate(
        cotangent, createFilled(unfoldedMap, builder.getZeroAttr(wide)),
        unfoldedMap, [&](ValueRange scalars) {
          // The body's own accumulator does not matter, so the cotangent stands
          // in.
          Value part =
              differentiateBody(tensors, op, operand, scalars.drop_back(),
                                scalars.drop_back().back());
          hasGradientRules = part != nullptr;
          return part ? createAdd(builder, loc, scalars.back(),
                                  convertFloat(builder, loc, part, wide))
                      : scalars.back();
        });
    return hasGradientRules ? tensors.convertFloats(sums, type) : Value();
  }

  /// As in TensorFlow and PyTorch, the first of equal elements in a window gets
  /// the gradient, and those of any other reduction share it.
  Value differentiateExtremum(Type type) {
    bool isPooling = llvm::any_of(windows.source, std::mem_fn(&Axis::isWindow));
    IntegerType integer = builder.getI32Type();
    auto wrap = [&](Value value) { return Scalar(builder, loc, value); };
    auto isExtremum = [&](ValueRange scalars) {
      return wrap(scalars[0]) == wrap(scalars[inputs.size()]);
    };
    auto getTap = [&] {
      SmallVector<unsigned> loops;
      op.getReductionDims(loops);
      Scalar tap = wrap(tensors.emitter.emit(0));
      for (unsigned loop : loops) {
        tap = tap * wrap(tensors.emitter.emit(extents[loop]));
        tap = tap + wrap(linalg::IndexOp::create(builder, loc, loop));
      }
      return tap.convert<arith::IndexCastOp>(integer);
    };
    // The first tap that has the extremum, or the number of those.
    Value result = op->getResult(0);
    Value summary = accumulate(
        result,
        createFilled(resultMap, builder.getIntegerAttr(
                                    integer, isPooling ? INT32_MAX : 0)),
        resultMap, [&](ValueRange scalars) {
          Scalar known = wrap(scalars.back()),
                 updated = isPooling ? known.apply<arith::MinSIOp>(getTap())
                                     : known + 1;
          return isExtremum(scalars).select(updated, known).getValue();
        });
    return accumulate(
        {result, summary, cotangent},
        createFilled(unfoldedMap, builder.getZeroAttr(type)), unfoldedMap,
        [&](ValueRange scalars) {
          Scalar known = wrap(scalars[inputs.size() + 1]),
                 gradient = wrap(scalars[inputs.size() + 2]);
          Scalar part = isPooling
                            ? (getTap() == known).select(gradient, 0)
                            : gradient / known.convert<arith::SIToFPOp>(type);
          return (wrap(scalars.back()) + isExtremum(scalars).select(part, 0))
              .getValue();
        });
  }

  TensorBuilder &tensors;
  OpBuilder &builder;
  Location loc;
  linalg::LinalgOp op;
  Value cotangent;
  SmallVector<Value> inputs;
  SmallVector<AffineMap> maps;
  AffineMap resultMap, unfoldedMap;
  SmallVector<Expr> extents;
  /// The op of the body that updates the accumulator.
  Operation *combiner;
  IndexMap windows;
};
} // namespace

Value reblock::getReductionAdjoint(TensorBuilder &tensors, linalg::LinalgOp op,
                                   OpOperand &operand, Value cotangent) {
  return ReductionDifferentiator(tensors, op, cotangent).differentiate(operand);
}
