//===- Constants.cpp - Evaluates ops on constants -------------------------===//

#include "Utils/Constants.h"

#include "Utils/Elementwise.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/Matchers.h"
#include "reblock/Dialect/ElementTypes.h"
#include "reblock/Dialect/Reblock.h"

using namespace mlir;
using namespace mlir::reblock;

/// The fill as an element of `type`, or null if it is not a constant.
static Attribute getFillElement(MovementOpInterface op, Type type) {
  Builder builder(op->getContext());
  Attribute fill;
  if (Value value = op.getFill()) {
    matchPattern(value, m_Constant(&fill));
    auto integer = dyn_cast_if_present<IntegerAttr>(fill);
    if (integer)
      return builder.getIntegerAttr(type, integer.getValue());
    return isa_and_present<FloatAttr, ArrayAttr>(fill) ? fill : nullptr;
  }
  auto complex = dyn_cast<ComplexType>(type);
  fill = builder.getZeroAttr(complex ? complex.getElementType() : type);
  return complex ? builder.getArrayAttr({fill, fill}) : fill;
}

static bool isReshape(Operation *op) {
  return isa<tensor::CastOp, tensor::CollapseShapeOp, tensor::ExpandShapeOp,
             tensor::ReshapeOp>(op);
}

static DenseElementsAttr transposeBytes(DenseElementsAttr source,
                                        RankedTensorType type,
                                        ArrayRef<int64_t> permutation) {
  ArrayRef<char> from = source.getRawData();
  std::vector<char> to(from.size());
  int64_t elementBytes = getElementBytes(type.getElementType());
  SmallVector<int64_t> strides = applyPermutation(
      computeStrides(source.getType().getShape()), permutation);
  SmallVector<int64_t> at(type.getRank());
  int64_t position = 0;
  for (auto it = to.begin(); it != to.end();) {
    it = std::copy_n(&from[position * elementBytes], elementBytes, it);
    for (int64_t dim : llvm::reverse(llvm::seq(type.getRank()))) {
      position += strides[dim];
      if (++at[dim] != type.getDimSize(dim))
        break;
      position -= std::exchange(at[dim], 0) * strides[dim];
    }
  }
  return DenseElementsAttr::getFromRawBuffer(type, to);
}

static DenseElementsAttr evaluateMovement(MovementOpInterface op,
                                          DenseElementsAttr source,
                                          SymbolScope &scope,
                                          int64_t maxElements) {
  ShapeRule rule(scope);
  applyAllRules(op, rule);
  if (rule.getViolation() || !rule.getUndecided().empty())
    return {};
  IndexMap map = op.getIndexMap(scope);
  SmallVector<int64_t> shape = getStaticShape(map.getDestSizes());
  InductionVarFactory factory;
  SourceIndexing indexing = map.computeSourceIndexing(
      getValues(factory.create(map.getDestSizes())), factory);
  Expr address = linearize(indexing.coordinates, map.getSourceSizes());
  bool isStatic = ShapedType::isStaticShape(shape);
  for (const Axis &axis : llvm::concat<Axis>(map.source, map.dest))
    isStatic &= axis.offset.isConstant();
  Attribute fill = getFillElement(op, source.getElementType());
  if (!isStatic || !ShapedType::isStaticShape(getStaticShape(map.extents)) ||
      !indexing.reductions.empty() || (!fill && !indexing.rangeChecks.empty()))
    return {};

  auto type = RankedTensorType::get(shape, source.getElementType());
  if (source.isSplat() && !source.empty() && indexing.rangeChecks.empty())
    return source.resizeSplat(type);
  if (isReshape(op) && type.getNumElements() == source.getNumElements())
    return source.reshape(type);
  if (auto transpose = dyn_cast<linalg::TransposeOp>(*op);
      transpose && !type.getElementType().isInteger(1))
    return transposeBytes(source, type, transpose.getPermutation());
  if (type.getNumElements() > maxElements)
    return {};

  SmallVector<int64_t> at(shape.size());
  auto valueOf = [&](const Atom &iv) { return at[iv.id]; };
  auto holds = [&](const RangeCheck &rangeCheck) {
    int64_t value = rangeCheck.value.evaluate(valueOf);
    return value >= 0 && value < rangeCheck.size.evaluate(valueOf);
  };
  SmallVector<Attribute> elements;
  for (int64_t position : llvm::seq(type.getNumElements())) {
    for (size_t dim : llvm::reverse(llvm::seq(shape.size()))) {
      at[dim] = position % shape[dim];
      position /= shape[dim];
    }
    elements.push_back(
        llvm::all_of(indexing.rangeChecks, holds)
            ? source.getValues<Attribute>()[address.evaluate(valueOf)]
            : fill);
  }
  return DenseElementsAttr::get(type, elements);
}

/// The element that `body` yields for `known`, which has its arguments.
static Attribute evaluateBody(Block &body, DenseMap<Value, Attribute> &known) {
  auto lookup = [&](Value value) {
    Attribute constant = known.lookup(value);
    if (!constant)
      matchPattern(value, m_Constant(&constant));
    return constant;
  };
  for (Operation &op : body.without_terminator()) {
    SmallVector<Attribute> operands =
        llvm::map_to_vector(op.getOperands(), lookup);
    SmallVector<OpFoldResult> results;
    // A folder may change its op in place, which must not depend on one
    // element.
    OwningOpRef<Operation *> copy = op.clone();
    if (op.getNumResults() != 1 || llvm::is_contained(operands, nullptr) ||
        failed((*copy)->fold(operands, results)) || results.empty())
      return {};
    auto value = dyn_cast<Value>(results.front());
    known[op.getResult(0)] =
        value ? lookup(value) : cast<Attribute>(results.front());
  }
  Attribute result = lookup(body.getTerminator()->getOperand(0));
  return isa_and_present<IntegerAttr, FloatAttr>(result) ? result : nullptr;
}

static DenseElementsAttr evaluateElementwise(linalg::LinalgOp op,
                                             ArrayRef<DenseElementsAttr> inputs,
                                             int64_t maxElements) {
  auto type = cast<RankedTensorType>(op->getResultTypes()[0]);
  auto real = dyn_cast<FloatType>(type.getElementType());
  Block &body = *op.getBlock();
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  if (auto widening = dyn_cast<arith::ExtFOp>(body.front());
      widening && inputs.size() == 1 && maps.front().isIdentity() &&
      widening.getIn() == body.getArgument(0) &&
      widening.getOut() == body.getTerminator()->getOperand(0))
    return inputs.front().mapValues(real, [&](APFloat value) {
      bool isInexact = false;
      value.convert(real.getFloatSemantics(), APFloat::rmNearestTiesToEven,
                    &isInexact);
      return value.bitcastToAPInt();
    });
  if (type.getNumElements() > maxElements)
    return {};
  SmallVector<Attribute> elements;
  DenseMap<Value, Attribute> known;
  for (int64_t position : llvm::seq(type.getNumElements())) {
    SmallVector<int64_t> at =
        delinearize(position, computeStrides(type.getShape()));
    for (auto [argument, input, map] :
         llvm::zip(body.getArguments(), inputs, maps))
      known[argument] =
          input.getValues<Attribute>()[llvm::to_vector_of<uint64_t>(
              map.compose(at))];
    elements.push_back(evaluateBody(body, known));
    if (!elements.back())
      return {};
  }
  return DenseElementsAttr::get(type, elements);
}

namespace {
class ConstantEvaluator {
public:
  ConstantEvaluator(SymbolScope &scope, int64_t maxElementCount)
      : scope(scope), maxElementCount(maxElementCount) {}

  DenseElementsAttr evaluate(Value value) {
    Attribute constant;
    if (matchPattern(value, m_Constant(&constant))) {
      if (isa<IntegerAttr, FloatAttr>(constant))
        return DenseElementsAttr::get(
            RankedTensorType::get({}, value.getType()), constant);
      return dyn_cast<DenseIntOrFPElementsAttr>(constant);
    }
    Operation *op = value.getDefiningOp();
    auto type = dyn_cast<RankedTensorType>(value.getType());
    if (!op || !type || type.getEncoding() ||
        !isSupportedElementType(type.getElementType()) ||
        ++opCount > kMaxOpCount)
      return {};
    if (MovementOpInterface movement = getMovement(op)) {
      DenseElementsAttr source = evaluate(movement.getSource());
      return source ? evaluateMovement(movement, source, scope, maxElementCount)
                    : nullptr;
    }
    linalg::LinalgOp elementwise = getElementwise(op);
    bool isVectorConcat = isa<tensor::ConcatOp>(op) && type.getRank() == 1;
    if (!type.hasStaticShape() || type.getNumElements() == 0 ||
        (!elementwise && !isVectorConcat))
      return {};
    SmallVector<DenseElementsAttr> inputs;
    for (Value input : op->getOperands().drop_back(elementwise ? 1 : 0))
      if (!inputs.emplace_back(evaluate(input)))
        return {};
    if (elementwise)
      return evaluateElementwise(
          elementwise, inputs,
          std::min(maxElementCount, kMaxComputedElementCount));
    if (type.getNumElements() > maxElementCount)
      return {};
    SmallVector<Attribute> elements;
    for (DenseElementsAttr input : inputs)
      llvm::append_range(elements, input.getValues<Attribute>());
    return DenseElementsAttr::get(type, elements);
  }

private:
  static constexpr unsigned kMaxOpCount = 32;
  /// Each takes about a microsecond. This covers a value for each channel.
  static constexpr int64_t kMaxComputedElementCount = 4096;

  SymbolScope &scope;
  int64_t maxElementCount;
  unsigned opCount = 0;
};
} // namespace

DenseElementsAttr reblock::evaluateConstant(Value tensor, SymbolScope &scope,
                                            int64_t maxElementCount) {
  return ConstantEvaluator(scope, maxElementCount).evaluate(tensor);
}

Value reblock::foldConstant(Operation *op, TensorBuilder &tensors,
                            int64_t maxElementCount) {
  auto type = dyn_cast<RankedTensorType>(op->getResultTypes()[0]);
  // A reshape of weights costs nothing, and a fill is the init of other ops.
  if (!type || isa<tensor::CastOp, linalg::FillOp>(op) ||
      matchPattern(op, m_Constant()) ||
      (isReshape(op) && type.hasStaticShape() &&
       type.getNumElements() > maxElementCount))
    return {};
  DenseElementsAttr value =
      evaluateConstant(op->getResult(0), tensors.scope, maxElementCount);
  return value ? arith::ConstantOp::create(tensors.builder, tensors.loc, value)
               : Value();
}
