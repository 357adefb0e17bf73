//===- Target.cpp - Creates the ops of a framework ------------------------===//

#include "Target.h"

#include "Import/Builders/Windows.h"
#include "reblock/Rewrite/Passes.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::reblock;

static std::string normalizeName(StringRef name) {
  std::string normal = name.substr(name.rfind('.') + 1).lower();
  llvm::erase(normal, '_');
  return normal;
}

bool TargetLimits::excludes(StringRef name) const {
  return llvm::any_of(excluded, [&](StringRef each) {
    return normalizeName(each) == normalizeName(name);
  });
}

std::optional<ConstantPadding> ConstantPadding::get(ArrayRef<Expr> low,
                                                    ArrayRef<Expr> high) {
  ConstantPadding padding{getStaticShape(low), getStaticShape(high)};
  if (llvm::all_of(llvm::concat<int64_t>(padding.low, padding.high),
                   llvm::isUInt<31>))
    return padding;
  return std::nullopt;
}

bool WindowChange::hasNeutralFill() const {
  auto real = dyn_cast_if_present<FloatAttr>(fill);
  return original.pooling == Pooling::Max
             ? real && real.getValue().isNegInfinity()
             : !fill;
}

std::optional<int64_t> reblock::findChannelDim(Operation *op, int64_t rank) {
  StringRef name = op->getName().getStringRef();
  if (name == "onnx.BatchNormalization")
    return 1;
  if (name != "tf.BiasAdd" && !name.starts_with("tf.FusedBatchNorm"))
    return std::nullopt;
  auto format = op->getAttrOfType<StringAttr>("data_format");
  return format && format.getValue().starts_with("NC") ? 1 : rank - 1;
}

/// ONNX Runtime transposes one element at a time, unless the last axis stays or
/// only one axis moves.
double reblock::getCostPerElement(Operation *op) {
  constexpr double kElementwiseTransposeCost = 8;
  auto attribute = op->getAttrOfType<ArrayAttr>("perm");
  if (op->getName().getStringRef() != "onnx.Transpose" || !attribute)
    return 1;
  SmallVector<int64_t> order;
  for (Attribute axis : attribute)
    if (auto integer = dyn_cast<IntegerAttr>(axis))
      order.push_back(integer.getValue().getSExtValue());
  auto movesAlone = [&](int64_t moved) {
    return llvm::is_sorted(llvm::filter_to_vector(
        order, [&](int64_t axis) { return axis != moved; }));
  };
  return order.empty() || order.back() + 1 == std::ssize(order) ||
                 llvm::any_of(order, movesAlone)
             ? 1
             : kElementwiseTransposeCost;
}

std::optional<SmallVector<int64_t>>
reblock::findUnitDims(ArrayRef<Expr> longer, ArrayRef<Expr> shorter) {
  SmallVector<int64_t> dims;
  for (auto [dim, size] : llvm::enumerate(longer)) {
    if (!shorter.empty() && shorter.front() == size)
      shorter = shorter.drop_front();
    else if (size == 1)
      dims.push_back(static_cast<int64_t>(dim));
    else
      return std::nullopt;
  }
  return shorter.empty() ? std::optional(dims) : std::nullopt;
}

std::unique_ptr<Target> Target::get(Operation *op, const TargetLimits &limits) {
  StringRef dialect = op->getName().getDialectNamespace();
  if (dialect == "onnx")
    return createOnnxTarget(op, limits);
  if (dialect == "tf" || dialect == "tfl")
    return createTensorFlowTarget(op->getContext(), limits,
                                  /*isLite=*/dialect == "tfl");
  return nullptr;
}

/// A -1 beside a size that may be 0 would be ambiguous.
std::optional<SmallVector<int64_t>>
Target::getConstantShape(ArrayRef<Expr> from, ArrayRef<Expr> sizes) const {
  SmallVector<int64_t> shape = llvm::map_to_vector(
      sizes, [](const Expr &size) { return size.getConstant().value_or(-1); });
  if (llvm::count(shape, -1) > 1 || llvm::is_contained(shape, 0) ||
      !llvm::all_of(shape, llvm::isInt<32>))
    return std::nullopt;
  return shape;
}

void Target::setAnchor(Operation *op) {
  anchor = op;
  builder.setInsertionPoint(op);
}

bool Target::isAvailable(Value value) const {
  return value && (isa<BlockArgument>(value) ||
                   value.getDefiningOp()->isBeforeInBlock(anchor));
}

void Target::forget(Operation *op) {
  if (auto it = constantKeys.find(op); it != constantKeys.end()) {
    if (constants.lookup(it->second) == op->getResult(0))
      constants.erase(it->second);
    constantKeys.erase(it);
  }
}

Value Target::refuse(const Twine &reason) {
  failureReason = reason.str();
  return {};
}

Value Target::insertOp(StringRef name, ValueRange operands, Type type,
                       ArrayRef<NamedAttribute> attributes) {
  Operation *op = builder.create(anchor->getLoc(), builder.getStringAttr(name),
                                 operands, type, attributes);
  created.insert(op);
  return op->getResult(0);
}

Value Target::createOp(StringRef name, ValueRange operands,
                       ArrayRef<Expr> sizes,
                       ArrayRef<NamedAttribute> attributes) {
  if (limits.excludes(name))
    return refuse("it would need '" + name + "'");
  auto source = dyn_cast<RankedTensorType>(operands.front().getType());
  if (int64_t rank =
          std::max<int64_t>(std::ssize(sizes), source ? source.getRank() : 0);
      rank > limits.maxRank)
    return refuse("it would need '" + name + "' of rank " + Twine(rank));
  return insertOp(name, operands,
                  RankedTensorType::get(getStaticShape(sizes),
                                        getElementTypeOrSelf(operands.front())),
                  attributes);
}

Operation *Target::createCopy(Operation *op, ValueRange operands,
                              ArrayRef<Expr> sizes) {
  Operation *copy = builder.clone(*op);
  copy->setOperands(operands);
  if (copy->hasAttr(kFileIndexAttr))
    copy->setAttr(kIsCopyAttr, builder.getBoolAttr(true));
  copy->getResult(0).setType(RankedTensorType::get(
      getStaticShape(sizes), getElementTypeOrSelf(op->getResult(0))));
  created.insert(copy);
  return copy;
}

Value Target::getConstant(DenseElementsAttr value, Type elementType) {
  std::pair<Attribute, Type> key{value, elementType};
  Value &constant = constants[key];
  if (!isAvailable(constant)) {
    constant = createConstant(
        value, RankedTensorType::get(value.getType().getShape(), elementType));
    constantKeys[constant.getDefiningOp()] = key;
  }
  return constant;
}

Value Target::createIntegers(ArrayRef<int64_t> values, Type elementType,
                             std::optional<ArrayRef<int64_t>> shape) {
  int64_t length = std::ssize(values);
  auto type = RankedTensorType::get(shape.value_or(length), elementType);
  auto elements = llvm::map_to_vector(values, [&](int64_t value) {
    return APInt(elementType.getIntOrFloatBitWidth(), value, /*isSigned=*/true);
  });
  return getConstant(DenseElementsAttr::get(type, elements), elementType);
}
