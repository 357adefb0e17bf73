//===- ShapeValues.cpp - Builds constants and shape values ----------------===//

#include "ShapeValues.h"

#include "mlir/Dialect/Quant/IR/Quant.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Traits.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/DialectResourceBlobManager.h"

using namespace mlir;
using namespace mlir::reblock;

Value reblock::buildConstant(Importer &importer, Attribute value) {
  if (auto resource = dyn_cast_if_present<DenseResourceElementsAttr>(value)) {
    ArrayRef<char> data = resource.getData();
    bool isSplat = false;
    if (!resource.getRawHandle().getBlob() ||
        !DenseElementsAttr::isValidRawBuffer(resource.getType(), data, isSplat))
      return importer.reportUnsupportedOp(
          "its data was elided when the model was printed; print the model "
          "with its constants, or pass them as arguments");
    value = DenseElementsAttr::getFromRawBuffer(resource.getType(), data);
  }
  auto dense = dyn_cast_if_present<DenseIntOrFPElementsAttr>(value);
  if (!dense || !isa<RankedTensorType>(dense.getType()))
    return importer.reportUnsupportedOp(
        "its value is not a dense tensor of numbers");

  Type elementType = importer.getResultType().getElementType();
  Type storage = getArithmeticType(elementType);
  if (!isa<quant::QuantizedType>(elementType) ||
      getArithmeticType(dense.getElementType()) != storage)
    return arith::ConstantOp::create(importer.builder, importer.loc, dense);
  Value integers = arith::ConstantOp::create(importer.builder, importer.loc,
                                             dense.bitcast(storage));
  return quant::StorageCastOp::create(importer.builder, importer.loc,
                                      dense.getType().clone(elementType),
                                      integers);
}

Value reblock::buildShape(Importer &importer, Value source) {
  if (!source)
    return {};
  SmallVector<Expr> sizes = importer.getSizes(source);
  return importer.createIntegerTensor(
      {{static_cast<int64_t>(sizes.size())}, sizes});
}

Value reblock::buildElementCount(Importer &importer, Value source) {
  if (!source)
    return {};
  return importer.createIntegerTensor(
      {{}, {product(importer.getSizes(source))}});
}

Value reblock::foldJoin(Importer &importer, ValueRange operands, int64_t axis,
                        bool isNewAxis) {
  if (!llvm::all_of(operands, isSmallIntegerTensor))
    return {};
  SmallVector<IntegerTensor, 2> parts;
  for (Value operand : operands)
    parts.push_back(*importer.readIntegerTensor(operand));
  axis = importer.getAxis(axis, static_cast<int64_t>(parts[0].shape.size()) +
                                    isNewAxis);
  if (importer.hasFailed())
    return {};

  IntegerTensor result;
  int64_t joinedSize = 0;
  for (IntegerTensor &part : parts) {
    SmallVector<int64_t> others = part.shape;
    bool fits = others.size() == parts[0].shape.size();
    if (fits) {
      joinedSize += isNewAxis ? 1 : others[axis];
      if (!isNewAxis)
        others.erase(others.begin() + axis);
    }
    if (!fits || (&part != &parts[0] && others != result.shape))
      return importer.reportInvalidOp(
          {"expected the shapes to agree apart from axis {}", {axis}});
    result.shape = others;
  }
  int64_t numRows = computeProduct(ArrayRef(result.shape).take_front(axis));
  for (int64_t row : llvm::seq(numRows)) {
    for (const IntegerTensor &part : parts) {
      size_t length = part.elements.size() / numRows;
      llvm::append_range(result.elements,
                         ArrayRef(part.elements).slice(row * length, length));
    }
  }
  result.shape.insert(result.shape.begin() + axis, joinedSize);
  return importer.createIntegerTensor(result,
                                      getElementTypeOrSelf(operands.front()));
}

Value reblock::foldShapeGather(Importer &importer, Value vector,
                               Value indices) {
  std::optional<IntegerTensor> source = importer.matchIntegerTensor(vector),
                               result = importer.matchIntegerTensor(indices);
  if (!source || !result || source->shape.size() != 1)
    return {};
  for (Expr &element : result->elements) {
    int64_t length = source->shape.front(),
            index = element.getConstant().value_or(length);
    if (index < -length || index >= length)
      return {};
    element = source->elements[index < 0 ? index + length : index];
  }
  return importer.createIntegerTensor(*result, getElementTypeOrSelf(vector));
}

Value reblock::mapShapeValue(Importer &importer, Value tensor,
                             function_ref<Expr(const Expr &)> map) {
  std::optional<IntegerTensor> integers = importer.matchIntegerTensor(tensor);
  if (!integers)
    return {};
  llvm::transform(integers->elements, integers->elements.begin(), map);
  return importer.createIntegerTensor(*integers, getElementTypeOrSelf(tensor));
}

static Expr applyToExprs(Arithmetic kind, const Expr &lhs, const Expr &rhs) {
  switch (kind) {
  case Arithmetic::Add:
    return lhs + rhs;
  case Arithmetic::Sub:
    return lhs - rhs;
  case Arithmetic::Mul:
    return lhs * rhs;
  case Arithmetic::Min:
    return min(lhs, rhs);
  case Arithmetic::Max:
    return max(lhs, rhs);
  case Arithmetic::Div:
  case Arithmetic::FloorDiv:
    return floorDiv(lhs, rhs);
  case Arithmetic::Rem:
  case Arithmetic::FloorMod:
    return mod(lhs, rhs);
  }
  llvm_unreachable("unknown arithmetic");
}

/// An `Expr` divides only by positive numbers.
static Expr applyDivision(Importer &importer, Arithmetic kind, const Expr &lhs,
                          const Expr &rhs) {
  importer.rule.requireEqual(outside(rhs, 1), 1,
                             {"expected a non-zero divisor, but got 0"});
  bool truncates = kind == Arithmetic::Div || kind == Arithmetic::Rem;
  if ((provablyLessEqual(0, rhs) &&
       (!truncates || provablyLessEqual(0, lhs))) ||
      !importer.emitChecks())
    return applyToExprs(kind, lhs, rhs);
  Expr quotient;
  if (!truncates && provablyLessEqual(rhs, -1) && provablyLessEqual(0, lhs)) {
    quotient = floorDiv(-lhs, -rhs);
  } else {
    SmallVector<Value> operands = importer.emitter.emit({lhs, rhs});
    quotient = importer.scope.getIndex(
        truncates ? importer.builder.createOrFold<arith::DivSIOp>(
                        importer.loc, operands[0], operands[1])
                  : importer.builder.createOrFold<arith::FloorDivSIOp>(
                        importer.loc, operands[0], operands[1]));
  }
  return kind == Arithmetic::Div || kind == Arithmetic::FloorDiv
             ? quotient
             : lhs - quotient * rhs;
}

Value reblock::foldShapeReduction(Importer &importer, Arithmetic kind,
                                  Value vector, bool keepsDim) {
  std::optional<IntegerTensor> source = importer.matchIntegerTensor(vector);
  if (!source || source->shape.size() != 1 || source->elements.empty())
    return {};
  Expr total = source->elements.front();
  for (const Expr &element : llvm::drop_begin(source->elements))
    total = applyToExprs(kind, total, element);
  return importer.createIntegerTensor(
      {SmallVector<int64_t>(keepsDim, 1), {total}},
      getElementTypeOrSelf(vector));
}

/// Gives `operands` one shape, as NumPy would. Returns false if there is none.
static bool
broadcastElements(ArrayRef<std::optional<IntegerTensor> *> operands) {
  SmallVector<int64_t> shape;
  for (std::optional<IntegerTensor> *operand : operands)
    if (!*operand || !OpTrait::util::getBroadcastedShape(
                         SmallVector<int64_t>(shape), (*operand)->shape, shape))
      return false;
  if (!isSmallShape(shape))
    return false;
  for (std::optional<IntegerTensor> *operand : operands) {
    IntegerTensor source = std::exchange(**operand, {shape, {}});
    for (int64_t i : llvm::seq(computeProduct(shape))) {
      SmallVector<int64_t> at = delinearize(i, computeStrides(shape));
      int64_t position = 0;
      for (auto [size, index] : llvm::zip_equal(
               source.shape, ArrayRef(at).take_back(source.shape.size())))
        position = position * size + index % size;
      (*operand)->elements.push_back(source.elements[position]);
    }
  }
  return true;
}

Value reblock::foldShapeArithmetic(Importer &importer, Arithmetic kind,
                                   Value lhsTensor, Value rhsTensor) {
  bool divides = kind >= Arithmetic::Div;
  auto isShapeValue = [](Value operand) {
    return operand.getDefiningOp<tensor::FromElementsOp>();
  };
  auto isKnown = [&](Value operand) {
    return importer.matchIntegerTensor(operand).has_value();
  };
  // An argument with a constant is data, whose arithmetic wraps in its own
  // type.
  if (!isSmallIntegerTensor(lhsTensor) || !isSmallIntegerTensor(rhsTensor) ||
      (kind < Arithmetic::FloorDiv && !isShapeValue(lhsTensor) &&
       !isShapeValue(rhsTensor) && !(isKnown(lhsTensor) && isKnown(rhsTensor))))
    return {};
  std::optional<IntegerTensor> lhs = importer.readIntegerTensor(lhsTensor);
  std::optional<IntegerTensor> rhs = importer.readIntegerTensor(rhsTensor);
  if (!broadcastElements({&lhs, &rhs}))
    return {};
  for (auto [left, right] : llvm::zip_equal(lhs->elements, rhs->elements))
    left = divides ? applyDivision(importer, kind, left, right)
                   : applyToExprs(kind, left, right);
  return importer.createIntegerTensor(*lhs, getElementTypeOrSelf(lhsTensor));
}

Value reblock::foldShapeComparison(Importer &importer,
                                   Scalar::Comparison comparison,
                                   Value lhsTensor, Value rhsTensor) {
  std::optional<IntegerTensor> lhs = importer.matchIntegerTensor(lhsTensor),
                               rhs = importer.matchIntegerTensor(rhsTensor);
  if (comparison != Scalar::Comparison::Equal ||
      !broadcastElements({&lhs, &rhs}))
    return {};
  SmallVector<bool> results;
  for (auto [left, right] : llvm::zip_equal(lhs->elements, rhs->elements)) {
    if (left != right && !provablyLess(left, right) &&
        !provablyLess(right, left))
      return {};
    results.push_back(left == right);
  }
  return arith::ConstantOp::create(
      importer.builder, importer.loc,
      DenseElementsAttr::get(
          RankedTensorType::get(lhs->shape, importer.builder.getI1Type()),
          results));
}

Value reblock::foldShapeSelect(Importer &importer, Value condition,
                               Value whenTrue, Value whenFalse) {
  std::optional<IntegerTensor> first = importer.matchIntegerTensor(whenTrue),
                               second = importer.matchIntegerTensor(whenFalse);
  DenseElementsAttr constant =
      first && second ? importer.matchConstant(condition) : nullptr;
  if (!constant)
    return {};
  std::optional<IntegerTensor> flags(
      std::in_place, llvm::to_vector(constant.getType().getShape()));
  for (bool flag : constant.getValues<bool>())
    flags->elements.emplace_back(flag ? 1 : 0);
  if (!broadcastElements({&flags, &first, &second}))
    return {};
  for (auto [flag, chosen, other] :
       llvm::zip_equal(flags->elements, first->elements, second->elements))
    chosen = flag == 1 ? chosen : other;
  return importer.createIntegerTensor(*first, getElementTypeOrSelf(whenTrue));
}
