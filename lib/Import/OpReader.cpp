//===- OpReader.cpp - Reads one framework op ------------------------------===//

#include "OpReader.h"

#include "mlir/Dialect/Quant/IR/Quant.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InterleavedRange.h"
#include "llvm/Support/ScopedPrinter.h"

using namespace mlir;
using namespace mlir::reblock;

//===----------------------------------------------------------------------===//
// Operands
//===----------------------------------------------------------------------===//

bool OpReader::hasOperand(unsigned index) const {
  return index < op->getNumOperands() &&
         !isa<NoneType>(op->getOperand(index).getType());
}

Value OpReader::getOperand(unsigned index) {
  if (!hasOperand(index) || !isa<TensorType>(op->getOperand(index).getType()))
    return reportInvalidOp({"expected a tensor as operand {}", {index}});
  Value operand = op->getOperand(index);
  while (auto castOp = operand.getDefiningOp<tensor::CastOp>()) {
    if (operand.getType() != castOp.getSource().getType() &&
        llvm::cast<TensorType>(operand.getType()).hasRank() &&
        !tensor::canFoldIntoConsumerOp(castOp))
      break;
    operand = castOp.getSource();
  }
  return operand;
}

std::optional<int64_t> OpReader::getRank(unsigned index) {
  Value operand = getOperand(index);
  auto type = operand ? dyn_cast<RankedTensorType>(operand.getType()) : nullptr;
  return type ? std::optional(type.getRank()) : std::nullopt;
}

std::optional<int64_t> OpReader::getSharedRank() {
  if (std::optional<int64_t> rank = getRank(0))
    return rank;
  TensorType result = getResultType();
  return result.hasRank() ? std::optional(result.getRank()) : std::nullopt;
}

std::optional<int64_t> OpReader::getStaticSize(unsigned index, int64_t dim) {
  if (getRank(index).value_or(0) <= dim)
    return std::nullopt;
  return getSizes(getOperand(index))[dim].getConstant();
}

Value OpReader::getTensor(unsigned index, std::optional<int64_t> rank) {
  std::optional<int64_t> known = getRank(index);
  if (hasFailed())
    return {};
  if (known && rank && known != rank)
    return reportInvalidOp(
        {"expected operand {} to have rank {}, but got rank {}",
         {index, *rank, *known}});
  rank = known ? known : rank;
  if (!rank)
    return reportUnsupportedOp("the rank of operand " + Twine(index) +
                               " is unknown; give it a ranked type");
  if (*rank > kMaxRank)
    return reportInvalidOp(
        {"expected a rank of at most {}, but got {}", {kMaxRank, *rank}});
  Value operand = getOperand(index);
  auto type = llvm::cast<TensorType>(operand.getType());
  if (known && llvm::cast<RankedTensorType>(type).getEncoding())
    return reportUnsupportedOp("tensor encodings are not supported");
  if (!isSupportedElementType(type.getElementType()))
    return reportUnsupportedOp("elements of type " +
                               llvm::to_string(type.getElementType()) +
                               " are not supported");
  if (!known)
    return cast(operand,
                type.clone(SmallVector<int64_t>(*rank, ShapedType::kDynamic)));
  if (type.hasStaticShape())
    rule.requireAddressable(getSizes(operand),
                            getElementBytes(type.getElementType()));
  return hasFailed() ? Value() : operand;
}

SmallVector<Value> OpReader::getTensors(std::optional<unsigned> count) {
  return llvm::map_to_vector(
      llvm::seq(count.value_or(std::max(op->getNumOperands(), 1U))),
      [&](unsigned index) { return getTensor(index); });
}

Value OpReader::getOptionalTensor(unsigned index, std::optional<int64_t> rank) {
  return hasOperand(index) ? getTensor(index, rank) : Value();
}

Value OpReader::getScalar(unsigned index, Type elementType) {
  Value tensor = getTensor(index, getRank(index).value_or(0));
  if (!tensor)
    return {};
  if (Type type = getElementTypeOrSelf(tensor); type != elementType)
    return reportInvalidOp({"expected a value of type " +
                            llvm::to_string(elementType) + ", but got " +
                            llvm::to_string(type)});
  SmallVector<Expr> sizes = getSizes(tensor);
  rule.requireEqual(product(sizes), 1,
                    {"expected one value, but got {}", {product(sizes)}});
  if (!emitChecks())
    return {};
  Type scalarType = getArithmeticType(elementType);
  if (isa<quant::QuantizedType>(elementType))
    tensor = builder.createOrFold<quant::StorageCastOp>(
        loc, llvm::cast<TensorType>(tensor.getType()).clone(scalarType),
        tensor);
  if (DenseIntElementsAttr constant;
      matchPattern(tensor, m_Constant(&constant)))
    return arith::ConstantOp::create(
        builder, loc, builder.getIntegerAttr(scalarType, *constant.begin()));
  Value element = builder.createOrFold<tensor::ExtractOp>(
      loc, tensor, emitter.emit(SmallVector<Expr>(sizes.size())));
  return castSignedness(builder, loc, element, scalarType);
}

SmallVector<Expr> OpReader::getIntegers(unsigned index, StringRef name,
                                        ArrayRef<int64_t> shape) {
  Value tensor = getOperand(index);
  if (hasFailed())
    return {};
  auto type = llvm::cast<TensorType>(tensor.getType());
  std::string expected =
      llvm::formatv("expected {0} of shape {1}", name,
                    llvm::to_string(llvm::interleaved_array(shape)));
  if (!isParameterType(type.getElementType()) ||
      (type.hasRank() && failed(verifyCompatibleShape(type.getShape(), shape))))
    reportInvalidOp(
        {expected + " and type i32 or i64, but got " + llvm::to_string(type)});
  else if (!isSmallShape(shape))
    reportInvalidOp({"expected at most {} entries in " + name + ", but got " +
                         llvm::to_string(type),
                     {kMaxIntegerTensorSize}});
  tensor = getTensor(index, static_cast<int64_t>(shape.size()));
  if (!tensor)
    return {};
  for (auto [size, expectedSize] : llvm::zip_equal(getSizes(tensor), shape))
    rule.requireEqual(size, expectedSize,
                      {expected + ", but got a size of {}", {size}});
  if (!emitChecks())
    return {};
  return readElements(cast(tensor, type.clone(shape)));
}

SmallVector<Expr> OpReader::getIntegers(unsigned index, StringRef name) {
  if (getRank(index) == 0)
    return getIntegers(index, name, {});
  if (std::optional<int64_t> length = getStaticSize(index, 0))
    return getIntegers(index, name, *length);
  reportUnsupportedOp("the length of " + name +
                      " is unknown; give it a static shape");
  return {};
}

SmallVector<int64_t> OpReader::getConstants(unsigned index, StringRef name) {
  return llvm::map_to_vector(getIntegers(index, name), [&](const Expr &value) {
    if (!value.isConstant())
      reportUnsupportedOp(name + " must be a constant");
    return value.getConstantTerm();
  });
}

int64_t OpReader::getConstant(unsigned index, StringRef name) {
  SmallVector<int64_t> values = getConstants(index, name);
  if (values.size() == 1)
    return values.front();
  reportInvalidOp(
      {"expected one value as " + name + ", but got {}", {std::ssize(values)}});
  return 0;
}

//===----------------------------------------------------------------------===//
// Attributes
//===----------------------------------------------------------------------===//

static std::optional<int64_t> readInteger(Attribute attribute) {
  auto integer = dyn_cast_if_present<IntegerAttr>(attribute);
  return integer ? integer.getValue().trySExtValue() : std::nullopt;
}

int64_t OpReader::getInteger(StringRef name, std::optional<int64_t> fallback) {
  Attribute attribute = op->getAttr(name);
  std::optional<int64_t> value = attribute ? readInteger(attribute) : fallback;
  if (!value)
    reportInvalidOp({"expected an integer attribute '" + name + "'"});
  return value.value_or(1);
}

SmallVector<int64_t>
OpReader::getIntegerList(StringRef name,
                         std::optional<ArrayRef<int64_t>> fallback) {
  Attribute attribute = op->getAttr(name);
  if (!attribute && fallback)
    return llvm::to_vector(*fallback);
  if (auto dense = dyn_cast_if_present<DenseI64ArrayAttr>(attribute))
    return llvm::to_vector(dense.asArrayRef());
  if (auto dense = dyn_cast_if_present<DenseI32ArrayAttr>(attribute))
    return llvm::to_vector_of<int64_t>(dense.asArrayRef());
  if (auto flags = dyn_cast_if_present<DenseBoolArrayAttr>(attribute))
    return llvm::to_vector_of<int64_t>(flags.asArrayRef());
  if (auto dense = dyn_cast_if_present<DenseIntElementsAttr>(attribute);
      dense && dense.size() <= kMaxIntegerTensorSize &&
      dense.getElementType().isInteger(64))
    return llvm::map_to_vector(dense, std::mem_fn(&APInt::getSExtValue));
  auto list = dyn_cast_if_present<ArrayAttr>(attribute);
  if (!list || !llvm::all_of(list, readInteger)) {
    reportInvalidOp(
        {"expected a list of integers as attribute '" + name + "'"});
    return {};
  }
  return llvm::map_to_vector(
      list, [](Attribute entry) { return readInteger(entry).value_or(0); });
}

SmallVector<int64_t> OpReader::getSizedList(StringRef name, int64_t count,
                                            std::optional<int64_t> fallback) {
  SmallVector<int64_t> defaults(count, fallback.value_or(1));
  SmallVector<int64_t> list = getIntegerList(
      name, fallback ? std::optional(ArrayRef(defaults)) : std::nullopt);
  if (std::ssize(list) == count)
    return list;
  reportInvalidOp({"expected {} entries in '" + name + "', but got {}",
                   {count, std::ssize(list)}});
  return defaults;
}

double OpReader::getFloat(StringRef name, std::optional<double> fallback) {
  Attribute attribute = op->getAttr(name);
  if (auto real = dyn_cast_if_present<FloatAttr>(attribute))
    return real.getValueAsDouble();
  if (attribute || !fallback)
    reportInvalidOp({"expected a float attribute '" + name + "'"});
  return fallback.value_or(0);
}

StringRef OpReader::getString(StringRef name) {
  auto text = op->getAttrOfType<StringAttr>(name);
  if (!text)
    reportInvalidOp({"expected a string attribute '" + name + "'"});
  return text ? text.getValue() : "";
}

bool OpReader::hasFlag(StringRef name, bool fallback) {
  return getInteger(name, fallback) != 0;
}

size_t OpReader::getChoice(StringRef name, ArrayRef<StringRef> choices,
                           std::optional<size_t> fallback) {
  Attribute attribute = op->getAttr(name);
  if (!attribute && fallback)
    return *fallback;
  std::string text = attribute ? llvm::to_string(attribute) : "nothing";
  // A string prints as "NAME", and an enum as #dialect<kind NAME>.
  StringRef word = StringRef(text).trim("\">");
  word = word.substr(word.find_last_of(" <") + 1);
  if (const auto *it = llvm::find(choices, word); it != choices.end())
    return it - choices.begin();
  reportInvalidOp({"expected '" + name + "' to be one of " +
                   llvm::join(choices, ", ") + ", but got " + text});
  return 0;
}
