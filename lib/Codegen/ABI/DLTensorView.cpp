//===- DLTensorView.cpp - Reads and checks a caller's DLTensor ------------===//

#include "DLTensorView.h"

#include "../Checks/CheckOps.h"
#include "../Memory/Buffers.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "reblock/Codegen/DLPack.h"
#include "reblock/Dialect/ElementTypes.h"
#include "llvm/Support/ScopedPrinter.h"

#include <dlpack/dlpack.h>

using namespace mlir;
using namespace mlir::reblock;

static Type getPointerType(Builder &builder) {
  return LLVM::LLVMPointerType::get(builder.getContext());
}

/// `DLTensor`, with its nested structs flattened.
static LLVM::LLVMStructType getStructType(Builder &builder) {
  Type pointer = getPointerType(builder), i32 = builder.getI32Type();
  Type i8 = builder.getI8Type();
  return LLVM::LLVMStructType::getLiteral(builder.getContext(),
                                          {pointer, i32, i32, i32, i8, i8,
                                           builder.getI16Type(), pointer,
                                           pointer, builder.getI64Type()});
}

static Value toInteger(ExprEmitter &emitter, Value index, Type type) {
  return emitter.getBuilder().createOrFold<arith::IndexCastOp>(emitter.getLoc(),
                                                               type, index);
}

DLTensorView::DLTensorView(ExprEmitter &emitter, SymbolScope &scope,
                           Value array, const Expr &index,
                           RankedTensorType type, StringRef noun)
    : emitter(emitter), builder(emitter.getBuilder()), loc(emitter.getLoc()),
      scope(scope), array(array), index(index), type(type), noun(noun) {}

Value DLTensorView::allocate(ExprEmitter &emitter, ArrayRef<int64_t> ranks) {
  OpBuilder &builder = emitter.getBuilder();
  Location loc = emitter.getLoc();
  Type pointer = getPointerType(builder), i64 = builder.getI64Type();
  auto reserve = [&](Type element, size_t count) -> Value {
    Value size =
        toInteger(emitter, emitter.emit(static_cast<int64_t>(count) + 1), i64);
    return LLVM::AllocaOp::create(builder, loc, pointer, element, size);
  };
  Value array = reserve(getStructType(builder), ranks.size());
  Value sizes = reserve(i64, llvm::sum_of(ranks));
  int32_t offset = 0;
  for (auto [index, rank] : llvm::enumerate(ranks)) {
    Value field = LLVM::GEPOp::create(
        builder, loc, pointer, getStructType(builder), array,
        ArrayRef<LLVM::GEPArg>{static_cast<int32_t>(index), Shape});
    Value shape = LLVM::GEPOp::create(builder, loc, pointer, i64, sizes,
                                      ArrayRef<LLVM::GEPArg>{offset});
    LLVM::StoreOp::create(builder, loc, shape, field);
    offset += static_cast<int32_t>(rank);
  }
  return array;
}

Value DLTensorView::getAddress(Field field) {
  return LLVM::GEPOp::create(
      builder, loc, getPointerType(builder), getStructType(builder), array,
      ArrayRef<LLVM::GEPArg>{
          toInteger(emitter, emitter.emit(index), builder.getI64Type()),
          field});
}

Value DLTensorView::load(Field field) {
  return LLVM::LoadOp::create(
      builder, loc, getStructType(builder).getBody()[field], getAddress(field));
}

Expr DLTensorView::toExpr(Value value, bool isSigned) {
  if (isa<LLVM::LLVMPointerType>(value.getType()))
    value = LLVM::PtrToIntOp::create(builder, loc, builder.getI64Type(), value);
  Type indexType = builder.getIndexType();
  return scope.getIndex(
      isSigned
          ? builder.createOrFold<arith::IndexCastOp>(loc, indexType, value)
          : builder.createOrFold<arith::IndexCastUIOp>(loc, indexType, value));
}

Value DLTensorView::getEntry(Value entries, int64_t dim) {
  return LLVM::GEPOp::create(builder, loc, getPointerType(builder),
                             builder.getI64Type(), entries,
                             ArrayRef<LLVM::GEPArg>{static_cast<int32_t>(dim)});
}

Expr DLTensorView::loadEntry(Value entries, int64_t dim) {
  return toExpr(LLVM::LoadOp::create(builder, loc, builder.getI64Type(),
                                     getEntry(entries, dim)));
}

void DLTensorView::require(function_ref<void(ShapeRule &)> state) {
  ShapeRule rule(scope);
  state(rule);
  forEachCheck(emitter, rule,
               [&](Value condition, const CheckMessage &message) {
                 CheckMessage whole{" {}: " + message.format, index};
                 llvm::append_range(whole.numbers, message.numbers);
                 emitCheck(emitter, condition, noun, whole);
               });
}

/// 1 if `value` is 0, and otherwise 0.
static Expr isZero(const Expr &value) { return 1 - outside(value, 1); }

void DLTensorView::requireShape() {
  if (type.getRank() != 0)
    require([&](ShapeRule &rule) {
      rule.requireEqual(isZero(toExpr(load(Shape))), 0, {"its shape is null"});
    });
}

void DLTensorView::checkType(bool isSigned) {
  Type element = type.getElementType();
  int64_t code = getDLPackTypeCode(element).value_or(0);
  int64_t bits = 8 * getElementBytes(element);
  require([&](ShapeRule &rule) {
    Expr rank = toExpr(load(Rank));
    rule.requireEqual(rank, type.getRank(),
                      {"expected rank {}, but got {}", {type.getRank(), rank}});
    Expr givenCode = toExpr(load(Code), false);
    Expr givenBits = toExpr(load(Bits), false);
    Expr lanes = toExpr(load(Lanes), false);
    static_assert(kDLInt == 0 && kDLUInt == 1);
    bool takesUnsigned =
        code == kDLInt && element.isSignlessInteger() && !isSigned;
    rule.requireEqual(
        (takesUnsigned ? max(givenCode - 1, 0) : givenCode) + givenBits * 256 +
            lanes * 65536,
        code + bits * 256 + 65536,
        {"expected elements of type " + llvm::to_string(element) +
             " (code {}, {} bits, 1 lane), but got code {}, {} bits, {} lanes",
         {code, bits, givenCode, givenBits, lanes}});
  });
  requireShape();
}

void DLTensorView::readSizes() {
  Value shape = load(Shape);
  for (auto [dim, size] : llvm::enumerate(type.getShape()))
    sizes.push_back(ShapedType::isStatic(size)
                        ? size
                        : loadEntry(shape, static_cast<int64_t>(dim)));
}

void DLTensorView::checkSizes(ArrayRef<Expr> expected) {
  Value shape = load(Shape);
  require([&](ShapeRule &rule) {
    for (int64_t dim : llvm::seq(type.getRank())) {
      Expr size = type.isDynamicDim(dim) ? sizes[dim] : loadEntry(shape, dim);
      if (size == expected[dim])
        rule.requireNonNegative(size, "size", dim);
      rule.requireEqual(size, expected[dim],
                        {"expected size {} in dimension {}, but got {}",
                         {expected[dim], dim, size}});
    }
    rule.requireAddressable(sizes, getElementBytes(type.getElementType()));
  });
}

Expr DLTensorView::getStart() {
  Expr data = toExpr(load(Data));
  return data + toExpr(load(ByteOffset));
}

Expr DLTensorView::getDevice() {
  Expr isOnGpu = isZero(toExpr(load(DeviceType)) - int64_t{kDLCUDA});
  return isOnGpu * (toExpr(load(DeviceId)) + 1) - 1;
}

void DLTensorView::checkDevice(const Expr &expected) {
  Expr isOnGpu = isZero(toExpr(load(DeviceType)) - int64_t{kDLCUDA});
  Expr id = toExpr(load(DeviceId));
  require([&](ShapeRule &rule) {
    rule.requireLessEqual(
        0, isOnGpu * id,
        {"expected a device id of at least 0, but got {}", {id}});
    rule.requireEqual(
        isOnGpu * (id - expected), 0,
        {"expected device {}, like the other tensors, but got device {}",
         {expected, id}});
  });
}

Expr DLTensorView::getBytes() const {
  return product(sizes) * getElementBytes(type.getElementType());
}

void DLTensorView::checkData(bool isOnGpu) {
  Expr hasElements = min(getBytes(), 1);
  require([&](ShapeRule &rule) {
    Expr device = toExpr(load(DeviceType));
    // Both sides can reach pinned memory.
    int64_t expected = isOnGpu ? kDLCUDA : kDLCPU;
    Expr matches =
        isZero(device - expected) + isZero(device - int64_t{kDLCUDAHost});
    if (isOnGpu)
      matches = matches + isZero(device - int64_t{kDLCUDAManaged});
    rule.requireEqual(matches, 1,
                      {Twine("expected ") + (isOnGpu ? "CUDA" : "CPU") +
                           " memory (device type {}), but got device type {}",
                       {expected, device}});
    rule.requireEqual(hasElements * isZero(toExpr(load(Data))), 0,
                      {"its data is null"});
    auto complex = dyn_cast<ComplexType>(type.getElementType());
    int64_t alignment = getElementBytes(complex ? complex.getElementType()
                                                : type.getElementType());
    rule.requireEqual(hasElements * mod(getStart(), alignment), 0,
                      {"expected data aligned to {} bytes", {alignment}});
  });

  // Without strides, the shape stands in for them and the answer is ignored.
  Value given = load(Strides);
  Expr hasStrides = 1 - isZero(toExpr(given));
  Value strides = LLVM::SelectOp::create(
      builder, loc, emitter.emit(RangeCheck{hasStrides, 1}), load(Shape),
      given);
  require([&](ShapeRule &rule) {
    for (int64_t dim : llvm::seq(type.getRank())) {
      Expr stride = loadEntry(strides, dim);
      Expr compact = product(ArrayRef(sizes).drop_front(dim + 1));
      Expr matters =
          min(min(hasStrides, hasElements), 1 - isZero(sizes[dim] - 1));
      rule.requireEqual(matters * outside(stride - compact, 1), 0,
                        {"expected the compact stride {} in dimension {}, but "
                         "got {}",
                         {compact, dim, stride}});
    }
  });
}

void DLTensorView::describe(ValueRange values, bool isOnGpu,
                            DLTensorView *peer) {
  requireShape();
  Type element = type.getElementType();
  for (auto [field, value] : {std::pair<Field, int64_t>{Rank, type.getRank()},
                              {Code, getDLPackTypeCode(element).value_or(0)},
                              {Bits, 8 * getElementBytes(element)},
                              {Lanes, 1},
                              {DeviceType, isOnGpu ? kDLCUDA : kDLCPU}})
    LLVM::StoreOp::create(builder, loc,
                          toInteger(emitter, emitter.emit(value),
                                    getStructType(builder).getBody()[field]),
                          getAddress(field));
  Value deviceId =
      peer ? peer->load(DeviceId)
           : toInteger(emitter, emitter.emit(0), builder.getI32Type());
  LLVM::StoreOp::create(builder, loc, deviceId, getAddress(DeviceId));
  Value shape = load(Shape);
  for (auto [dim, size] : llvm::enumerate(values))
    LLVM::StoreOp::create(builder, loc,
                          toInteger(emitter, size, builder.getI64Type()),
                          getEntry(shape, static_cast<int64_t>(dim)));
}

Value DLTensorView::getBuffer() {
  Value data =
      LLVM::GEPOp::create(builder, loc, getPointerType(builder),
                          builder.getI8Type(), load(Data), load(ByteOffset));
  return createBuffer(emitter, data, sizes,
                      MemRefType::get(type.getShape(), type.getElementType()));
}
