//===- Importer.cpp - The state of one import -----------------------------===//

#include "Importer.h"

#include "Utils/Constants.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/Support/ScopedPrinter.h"

using namespace mlir;
using namespace mlir::reblock;

Value Importer::reportInvalidOp(const CheckMessage &message) {
  // For an unsupported op, the getters' placeholder values would give false
  // reasons.
  if (!unsupportedReason)
    rule.require(false, message);
  return {};
}

Value Importer::reportUnsupportedOp(const Twine &reason) {
  if (!hasFailed())
    unsupportedReason = reason.str();
  return {};
}

bool Importer::emitChecks() {
  if (hasFailed())
    return false;
  if (checkForm)
    reblock::emitChecks(builder, result.getOwner(), rule, *checkForm);
  rule.dropUndecided([](const Constraint &) { return true; });
  return true;
}

Value Importer::verifyCreatedOp(Operation *created) {
  if (std::optional<std::string> violation =
          findViolation(llvm::cast<MovementOpInterface>(created)))
    return reportInvalidOp({*violation});
  return created->getResult(0);
}

bool reblock::isParameterType(Type type) {
  return type.isSignlessInteger(32) || type.isSignlessInteger(64);
}

bool reblock::isSmallShape(ArrayRef<int64_t> shape) {
  int64_t count = 1;
  for (int64_t size : shape)
    if (size > kMaxIntegerTensorSize ||
        (count *= std::max<int64_t>(size, 1)) > kMaxIntegerTensorSize)
      return false;
  return static_cast<int64_t>(shape.size()) < kMaxRank;
}

bool reblock::isSmallIntegerTensor(Value tensor) {
  auto type = cast<TensorType>(tensor.getType());
  return isParameterType(type.getElementType()) && type.hasStaticShape() &&
         !cast<RankedTensorType>(type).getEncoding() &&
         isSmallShape(type.getShape());
}

DenseElementsAttr Importer::matchConstant(Value tensor) {
  return tensor ? evaluateConstant(tensor, scope, kMaxIntegerTensorSize)
                : nullptr;
}

Value Importer::reportUnsupportedType(Type type) {
  return reportUnsupportedOp("it is not supported on elements of type " +
                             llvm::to_string(type));
}

Scalar Importer::wrapScalar(Value value, Type elementType) {
  return {builder, loc, value,
          elementType &&
              (elementType.isUnsignedInteger() || elementType.isInteger(1))};
}

SmallVector<int64_t> Importer::getAxes(ArrayRef<int64_t> axes, int64_t rank) {
  SmallVector<int64_t> dims;
  for (int64_t axis : axes) {
    int64_t dim = getAxis(axis, rank);
    if (llvm::is_contained(dims, dim))
      reportInvalidOp({"expected axis {} only once", {dim}});
    dims.push_back(dim);
  }
  return dims;
}

SmallVector<Expr> Importer::readElements(Value tensor) {
  auto type = llvm::cast<RankedTensorType>(tensor.getType());
  auto fromElements = tensor.getDefiningOp<tensor::FromElementsOp>();
  DenseElementsAttr constant = matchConstant(tensor);
  return llvm::map_to_vector(llvm::seq(type.getNumElements()), [&](int64_t i) {
    if (constant)
      return Expr(constant.getValues<APInt>()[i].getSExtValue());
    Value element = fromElements
                        ? fromElements.getElements()[i]
                        : tensor::ExtractOp::create(
                              builder, loc, tensor,
                              emitter.emit(llvm::to_vector_of<Expr>(delinearize(
                                  i, computeStrides(type.getShape())))));
    if (auto indexCast = element.getDefiningOp<arith::IndexCastOp>())
      return scope.getIndex(indexCast.getIn());
    return scope.getIndex(builder.createOrFold<arith::IndexCastOp>(
        loc, builder.getIndexType(), element));
  });
}

std::optional<IntegerTensor> Importer::matchIntegerTensor(Value tensor) {
  if (!tensor || !isSmallIntegerTensor(tensor) ||
      !(tensor.getDefiningOp<tensor::FromElementsOp>() ||
        matchConstant(tensor)))
    return std::nullopt;
  return readIntegerTensor(tensor);
}

std::optional<IntegerTensor> Importer::readIntegerTensor(Value tensor) {
  if (!tensor || !isSmallIntegerTensor(tensor))
    return std::nullopt;
  auto type = llvm::cast<TensorType>(tensor.getType());
  return IntegerTensor{llvm::to_vector(type.getShape()), readElements(tensor)};
}

/// Only arithmetic on sizes stays an expression for later ops. Any other wraps
/// in its own type, and is read back as a new symbol.
Value Importer::createElement(const Expr &element, Type type) {
  if (scope.isMadeOfSizes(element))
    return builder.createOrFold<arith::IndexCastOp>(
        loc, type,
        getValueOrCreateConstantIndexOp(builder, loc, emit(element)));
  Value index = emitter.emit(element);
  if (auto widening = index.getDefiningOp<arith::IndexCastOp>();
      type.isInteger(64) || (widening && widening.getIn().getType() == type))
    return arith::IndexCastOp::create(builder, loc, type, index);
  return arith::TruncIOp::create(
      builder, loc, type,
      arith::IndexCastOp::create(builder, loc, builder.getI64Type(), index));
}

Value Importer::createIntegerTensor(const IntegerTensor &integers,
                                    Type elementType) {
  if (!elementType)
    elementType = getResultType().getElementType();
  if (!isParameterType(elementType))
    return reportInvalidOp({"expected a result of type i32 or i64, but got " +
                            llvm::to_string(elementType)});
  if (!emitChecks())
    return {};
  auto type = RankedTensorType::get(integers.shape, elementType);
  if (integers.elements.empty())
    return arith::ConstantOp::create(builder, loc, builder.getZeroAttr(type));
  SmallVector<Value> elements =
      llvm::map_to_vector(integers.elements, [&](const Expr &element) {
        return createElement(element, elementType);
      });
  return builder.createOrFold<tensor::FromElementsOp>(loc, type, elements);
}

Expr Importer::toIndex(Scalar real) {
  constexpr double kLimit = 0x1p62;
  real = real.apply<arith::MinNumFOp>(kLimit).apply<arith::MaxNumFOp>(-kLimit);
  return scope.getIndex(real.convert<arith::FPToSIOp>(builder.getI64Type())
                            .convert<arith::IndexCastOp>(builder.getIndexType())
                            .getValue());
}

TensorType Importer::getResultType() {
  return llvm::cast<TensorType>(result.getType());
}

int64_t Importer::getAxis(int64_t axis, int64_t rank) {
  if (axis >= -rank && axis < rank)
    return axis < 0 ? axis + rank : axis;
  reportInvalidOp(
      {"expected an axis in [{}, {}), but got {}", {-rank, rank, axis}});
  return 0;
}
