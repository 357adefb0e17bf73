//===- ShadowFunction.cpp - A function in reblock's own ops ---------------===//

#include "ShadowFunction.h"

#include "Import/Builders/Windows.h"
#include "Target.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace mlir::reblock;

bool reblock::isReshapeOp(Operation *op) {
  return isa_and_present<tensor::CastOp, tensor::CollapseShapeOp,
                         tensor::ExpandShapeOp, tensor::ReshapeOp>(op);
}

ShadowFunction::ShadowFunction(func::FuncOp function)
    : module(ModuleOp::create(function.getLoc())),
      builder(module->getBodyRegion()) {
  // The readers look for attributes of the module, such as its opset.
  if (auto parent = function->getParentOfType<ModuleOp>())
    (*module)->setDiscardableAttrs(parent->getDiscardableAttrDictionary());
  Block *body = func::FuncOp::create(builder, function.getLoc(), "shadow",
                                     function.getFunctionType())
                    .addEntryBlock();
  builder.setInsertionPointToEnd(body);
  for (auto [original, image] :
       llvm::zip_equal(function.getArguments(), body->getArguments()))
    map(original, image);
  for (Operation &op : function.front())
    addOp(&op);
}

ShadowFunction::~ShadowFunction() { (*module)->dropAllReferences(); }

Value ShadowFunction::getImage(Value original) const {
  Value image = images.lookupOrNull(original);
  return image && isa<RankedTensorType>(image.getType()) ? image : Value();
}

void ShadowFunction::map(Value original, Value image) {
  images.map(original, image);
  originals.try_emplace(image, original);
}

void ShadowFunction::forget(Operation *op) {
  for (Value result : op->getResults()) {
    if (Value image = images.lookupOrNull(result);
        image && getOriginal(image) == result)
      originals.erase(image);
    images.erase(result);
  }
  if (auto it = originIndices.find(op); it != originIndices.end())
    origins[it->second].op = nullptr;
  originIndices.erase(op);
  writtenCounts.erase(op);
  dilatedOps.erase(op);
}

void ShadowFunction::setWrittenCount(Operation *op, ArrayRef<Expr> sizes) {
  constexpr int64_t kAssumedSize = 240;
  double count = 1;
  for (const Expr &size : sizes)
    count *= static_cast<double>(std::max<int64_t>(
        size.evaluate([](const Atom &) { return kAssumedSize; }), 1));
  writtenCounts[op] += count * getCostPerElement(op);
}

uint64_t ShadowFunction::addOrigin(Origin origin) {
  originIndices[origin.op] = origins.size();
  origins.push_back(std::move(origin));
  return origins.size() - 1;
}

void ShadowFunction::addOp(Operation *op) {
  Operation *copy = builder.clone(*op, images);
  // Messages about an image then name the framework's op.
  copy->setLoc(builder.getFusedLoc(
      op->getLoc(), FlatSymbolRefAttr::get(op->getName().getIdentifier())));
  const Framework *framework = findFramework(op);
  Role role = Role::Other;
  const OpEntry *entry =
      framework ? framework->findOp(op->getName().getStringRef(), &role)
                : nullptr;
  bool isReplaced = false;
  if (entry && op->getNumResults() != 0 &&
      llvm::all_of(op->getResultTypes(), llvm::IsaPred<TensorType>)) {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPoint(copy);
    isReplaced = role == Role::Movement
                     ? importMovement(op, copy, *entry)
                     : importComputation(op, copy, *entry, role);
  }
  if (isReplaced)
    copy->erase();
  for (Value result : op->getResults()) {
    Value image = getImage(result);
    if (!image)
      continue;
    SmallVector<Expr> sizes = scope.getSizes(image);
    Value source = image;
    while (!getOriginal(source) && isReshapeOp(source.getDefiningOp()))
      source = source.getDefiningOp()->getOperand(0);
    if (op->getNumOperands() != 0 && !getOriginal(source))
      setWrittenCount(op, sizes);
    map(result, image);
  }
}

/// A declared size may be stale, so the import must not rely on it.
static TensorType dropShape(Type type) {
  return UnrankedTensorType::get(getElementTypeOrSelf(type));
}

static Value dropUnrankedCast(Value image) {
  auto cast = image.getDefiningOp<tensor::CastOp>();
  return cast && !cast.getType().hasRank() ? cast.getSource() : image;
}

bool ShadowFunction::importMovement(Operation *op, Operation *copy,
                                    const OpEntry &entry) {
  SmallVector<Value> replacements;
  for (OpResult result : copy->getResults()) {
    Type declared = result.getType();
    result.setType(dropShape(declared));
    OpReader reader(result, builder, scope, /*checkForm=*/std::nullopt);
    Value replacement = entry.isVariadic || copy->getNumResults() == 1
                            ? importResult(reader, entry)
                            : Value();
    result.setType(declared);
    if (!replacement)
      return false;
    replacements.push_back(dropUnrankedCast(replacement));
  }
  images.map(op->getResults(), replacements);
  return true;
}

/// The sizes come from the import of a twin that has floats instead of
/// quantized values.
bool ShadowFunction::importComputation(Operation *op, Operation *copy,
                                       const OpEntry &entry, Role role) {
  Operation *twin = builder.cloneWithoutRegions(*copy);
  auto needsFloats = [&](Value value) {
    return isa<TensorType>(value.getType()) &&
           (role == Role::Window ||
            isa<quant::QuantizedType>(getElementTypeOrSelf(value)));
  };
  for (OpOperand &operand : twin->getOpOperands()) {
    auto type = dyn_cast<RankedTensorType>(operand.get().getType());
    if (!type || !needsFloats(operand.get()))
      continue;
    SmallVector<Expr> sizes = scope.getSizes(operand.get());
    Value floats = UnrealizedConversionCastOp::create(
                       builder, copy->getLoc(),
                       type.clone(builder.getF32Type()), operand.get())
                       .getResult(0);
    scope.define(floats, sizes);
    operand.set(floats);
  }
  OpResult result = twin->getResult(0);
  result.setType(
      dropShape(needsFloats(result) ? builder.getF32Type() : result.getType()));
  OpReader reader(result, builder, scope, /*checkForm=*/std::nullopt);
  Value imported = importResult(reader, entry);
  twin->erase();
  if (reader.window &&
      llvm::any_of(reader.window->dilations,
                   [](int64_t dilation) { return dilation > 1; }))
    dilatedOps.insert(op);
  if (!imported ||
      !cast<TensorType>((imported = dropUnrankedCast(imported)).getType())
           .hasRank())
    return false;

  Type elementType = getElementTypeOrSelf(op->getResult(0));
  SmallVector<Expr> sizes = scope.getSizes(imported);
  SmallVector<Value> operands;
  llvm::copy_if(
      copy->getOperands(), std::back_inserter(operands),
      [](Value operand) { return !isa<NoneType>(operand.getType()); });
  Value image;
  if (!op->getResults().drop_front().use_empty() ||
      isa<quant::UniformQuantizedPerAxisType>(elementType)) {
    image = nullptr;
  } else if (elementType == getElementTypeOrSelf(imported) &&
             elementType.isInteger() &&
             (imported.getDefiningOp<tensor::FromElementsOp>() ||
              matchPattern(imported, m_Constant()))) {
    image = imported;
  } else if (role == Role::Pointwise) {
    TensorBuilder tensors = getBuilder(copy->getLoc());
    image = createPointwise(tensors, addOrigin({op}), operands, sizes,
                            elementType, findChannelDim(op, std::ssize(sizes)));
  } else if (role == Role::Window && reader.window) {
    image = createWindow(op, operands.front(), *reader.window, sizes);
  }
  if (!image) {
    copy->getResult(0).setType(
        RankedTensorType::get(getStaticShape(sizes), elementType));
    scope.define(copy->getResult(0), sizes);
    return false;
  }
  for (Value other : op->getResults().drop_front())
    images.erase(other);
  images.map(op->getResult(0), image);
  return true;
}

std::optional<uint64_t> ShadowFunction::matchPointwise(Operation *op) {
  auto generic = dyn_cast_if_present<linalg::GenericOp>(op);
  if (generic)
    for (auto element : generic.getBody()->getOps<placeholder::ElementOp>())
      return element.getOrigin();
  return std::nullopt;
}

Value ShadowFunction::createPointwise(TensorBuilder &tensors, uint64_t origin,
                                      ValueRange operands, ArrayRef<Expr> sizes,
                                      Type elementType,
                                      std::optional<int64_t> channelDim) {
  OpBuilder &builder = tensors.builder;
  SmallVector<AffineMap> maps;
  for (Value operand : operands) {
    if (!isa<RankedTensorType>(operand.getType()) ||
        getRankOf(operand) > std::ssize(sizes))
      return {};
    SmallVector<AffineExpr> indices;
    int64_t dim = channelDim && !maps.empty()
                      ? *channelDim
                      : std::ssize(sizes) - getRankOf(operand);
    for (const Expr &size : tensors.getSizes(operand)) {
      if (size != 1 && size != sizes[dim])
        return {};
      indices.push_back(size == sizes[dim] ? builder.getAffineDimExpr(dim)
                                           : builder.getAffineConstantExpr(0));
      ++dim;
    }
    maps.push_back(
        AffineMap::get(sizes.size(), 0, indices, builder.getContext()));
  }
  Value result = tensors.generate(
      sizes, elementType, operands, maps, [&](ValueRange elements) {
        return placeholder::ElementOp::create(builder, tensors.loc,
                                              getArithmeticType(elementType),
                                              elements, origin);
      });
  tensors.scope.define(result, sizes);
  return result;
}

Value ShadowFunction::createWindow(Operation *op, Value input,
                                   const WindowSummary &window,
                                   ArrayRef<Expr> sizes) {
  // Such a convolution quantizes each batch item by its own range.
  bool isHybrid = !window.pooling &&
                  isa<FloatType>(getElementTypeOrSelf(input)) &&
                  !isa<FloatType>(getElementTypeOrSelf(op->getOperand(1)));
  bool pads = llvm::any_of(llvm::concat<const Expr>(window.low, window.high),
                           [](const Expr &amount) { return amount != 0; });
  if (isHybrid || !isa<RankedTensorType>(input.getType()) ||
      window.keepsPartialWindow || (pads && window.pooling))
    return {};
  TensorBuilder tensors = getBuilder(builder.getInsertionPoint()->getLoc());
  if (pads) {
    SmallVector<OpFoldResult> low = tensors.emit(window.low);
    input = PadOp::create(builder, tensors.loc, input, low,
                          tensors.emit(window.high));
  }
  auto type = RankedTensorType::get(getStaticShape(sizes),
                                    getElementTypeOrSelf(op->getResult(0)));
  Value result = placeholder::WindowOp::create(
      builder, tensors.loc, type, input, addOrigin({op, window}), window.dims,
      window.strides, window.dilations);
  scope.define(result, sizes);
  return result;
}
