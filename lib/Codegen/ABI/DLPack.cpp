//===- DLPack.cpp - What callers of the C interface must know -------------===//

#include "reblock/Codegen/DLPack.h"

#include "Utils/DeadOps.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "reblock/Dialect/ElementTypes.h"
#include "llvm/ADT/TypeSwitch.h"

#include <dlpack/dlpack.h>

using namespace mlir;
using namespace mlir::reblock;

std::optional<uint8_t> reblock::getDLPackTypeCode(Type type) {
  if (!isSupportedElementType(type))
    return std::nullopt;
  return TypeSwitch<Type, std::optional<uint8_t>>(getStorageType(type))
      .Case([](IntegerType integer) -> uint8_t {
        constexpr uint8_t kBool = 6;
        if (integer.getWidth() == 1)
          return kBool;
        return integer.isUnsigned() ? kDLUInt : kDLInt;
      })
      .Case<Float16Type, Float32Type, Float64Type>(
          [](Type) { return kDLFloat; })
      .Case([](BFloat16Type) { return kDLBfloat; })
      .Case([](ComplexType) { return kDLComplex; })
      .Case([](Float8E3M4Type) { return 7; })
      .Case([](Float8E4M3Type) { return 8; })
      .Case([](Float8E4M3B11FNUZType) { return 9; })
      .Case([](Float8E4M3FNType) { return 10; })
      .Case([](Float8E4M3FNUZType) { return 11; })
      .Case([](Float8E5M2Type) { return 12; })
      .Case([](Float8E5M2FNUZType) { return 13; })
      .Case([](Float8E8M0FNUType) { return 14; })
      .Default(std::nullopt);
}

Type reblock::getInterfaceType(Type type) {
  Type element = getElementTypeOrSelf(type);
  if (element.isIndex())
    element = IntegerType::get(type.getContext(), 64);
  if (auto tensor = dyn_cast<TensorType>(type))
    return tensor.clone(element);
  return isa<ShapedType>(type) || !isSupportedElementType(element)
             ? type
             : RankedTensorType::get({}, element);
}

/// Converts between a type and its interface type, in either direction.
static Value convertValue(OpBuilder &builder, Value value, Type type) {
  Location loc = value.getLoc();
  SymbolScope scope(SymbolScope::Reach::Local, SymbolScope::Rules::Hold);
  TensorBuilder tensors(builder, loc, scope);
  Type element = getElementTypeOrSelf(type);
  auto convertScalar = [&](Value scalar) {
    return getValueOrCreateCastToIndexLike(builder, loc, element, scalar);
  };
  if (!isa<TensorType>(value.getType()))
    return tensors.fill({}, element, convertScalar(value));
  if (!isa<TensorType>(type))
    return convertScalar(
        tensor::ExtractOp::create(builder, loc, value, ValueRange()));
  return tensors.cast(tensors.map(value, element,
                                  [&](ValueRange elements) {
                                    return convertScalar(elements[0]);
                                  }),
                      type);
}

void reblock::convertToInterfaceTypes(func::FuncOp function) {
  auto needsConversion = [](Type type) {
    return !isa<UnrankedTensorType>(type) && getInterfaceType(type) != type;
  };
  auto builder = OpBuilder::atBlockBegin(&function.front());
  for (BlockArgument argument : function.getArguments()) {
    Type type = argument.getType();
    if (!needsConversion(type))
      continue;
    auto uses = llvm::to_vector(llvm::make_pointer_range(argument.getUses()));
    argument.setType(getInterfaceType(type));
    Value original = convertValue(builder, argument, type);
    for (OpOperand *use : uses)
      use->set(original);
  }
  Operation *terminator = function.front().getTerminator();
  builder.setInsertionPoint(terminator);
  for (OpOperand &result : terminator->getOpOperands())
    if (Type type = result.get().getType(); needsConversion(type))
      result.set(convertValue(builder, result.get(), getInterfaceType(type)));
  function.setType(builder.getFunctionType(function.front().getArgumentTypes(),
                                           terminator->getOperandTypes()));
}

bool reblock::isReadByHost(Value tensor) {
  return llvm::any_of(getElementUses(tensor), [](OpOperand *use) {
    Operation *user = use->getOwner();
    if (isa<tensor::CastOp>(user))
      return isReadByHost(user->getResult(0));
    return isa<tensor::ExtractOp>(user) &&
           isa<func::FuncOp>(user->getParentOp());
  });
}
