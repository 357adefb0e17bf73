//===- BufferLayout.cpp - Where the elements of a buffer are --------------===//

#include "BufferLayout.h"

#include "Utils/DeadOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/LoopLikeInterface.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::reblock;

static bool isKernelBuffer(Type type) {
  auto buffer = dyn_cast<MemRefType>(type);
  return buffer && buffer.isStrided();
}

bool reblock::canWriteDirectly(bufferization::MaterializeInDestinationOp copy) {
  return isKernelBuffer(copy.getDest().getType()) && copy.getRestrict();
}

TypedValue<MemRefType> reblock::getStridedBuffer(Value tensor) {
  auto view = tensor.getDefiningOp<bufferization::ToTensorOp>();
  if (!view || !isKernelBuffer(view.getBuffer().getType()))
    return nullptr;
  auto buffer = cast<TypedValue<MemRefType>>(Value(view.getBuffer()));
  return buffer.getType().getLayout().isIdentity() ? nullptr : buffer;
}

/// The tensor in whose buffer `tensor` is likely to be, or null.
static Value getAliasedTensor(Value tensor) {
  if (auto argument = dyn_cast<BlockArgument>(tensor)) {
    auto loop =
        dyn_cast<LoopLikeOpInterface>(argument.getOwner()->getParentOp());
    OpOperand *init = loop ? loop.getTiedLoopInit(argument) : nullptr;
    return init ? init->get() : Value();
  }
  auto result = cast<OpResult>(tensor);
  return TypeSwitch<Operation *, Value>(result.getOwner())
      .Case<tensor::CastOp, tensor::CollapseShapeOp, tensor::ExpandShapeOp,
            tensor::ExtractSliceOp, tensor::PadOp, tensor::ReshapeOp>(
          [](Operation *op) { return op->getOperand(0); })
      .Case([&](DestinationStyleOpInterface op) {
        return op.getTiedOpOperand(result)->get();
      })
      .Case([&](LoopLikeOpInterface loop) {
        OpOperand *init = loop.getTiedLoopInit(result);
        return init ? init->get() : Value();
      })
      .Default(Value());
}

Attribute reblock::findMemorySpace(Value tensor, MemorySpaces &known) {
  SmallVector<Value> path;
  for (; tensor && !known.contains(tensor); tensor = getAliasedTensor(tensor))
    path.push_back(tensor);
  Attribute memorySpace;
  if (tensor)
    memorySpace = known.lookup(tensor);
  else if (auto view = path.back().getDefiningOp<bufferization::ToTensorOp>())
    memorySpace =
        cast<BaseMemRefType>(view.getBuffer().getType()).getMemorySpace();
  else if (auto allocation =
               path.back().getDefiningOp<bufferization::AllocTensorOp>())
    memorySpace = allocation.getMemorySpaceAttr();
  for (Value alias : path)
    known[alias] = memorySpace;
  return memorySpace;
}

MemRefType reblock::getCompactType(Value tensor, Attribute memorySpace) {
  auto type = cast<RankedTensorType>(tensor.getType());
  return MemRefType::get(type.getShape(), type.getElementType(), AffineMap(),
                         memorySpace);
}

/// Reads the dynamic offset and strides of `buffer` once, where it is defined.
static memref::ExtractStridedMetadataOp getMetadata(Value buffer) {
  OpBuilder builder(buffer.getContext());
  builder.setInsertionPointAfterValue(buffer);
  auto metadata =
      dyn_cast<memref::ExtractStridedMetadataOp>(*builder.getInsertionPoint());
  if (metadata && metadata.getSource() == buffer)
    return metadata;
  return memref::ExtractStridedMetadataOp::create(builder, buffer.getLoc(),
                                                  buffer);
}

Expr reblock::getStridedAddress(TypedValue<MemRefType> buffer,
                                ArrayRef<Expr> coordinates, SymbolScope &scope,
                                Assumptions *assumptions) {
  auto [strides, offset] = buffer.getType().getStridesAndOffset();
  Expr address = ShapedType::isStatic(offset)
                     ? offset
                     : scope.getIndex(getMetadata(buffer).getOffset());
  for (auto [dim, coordinate, known] : llvm::enumerate(coordinates, strides)) {
    Expr stride = ShapedType::isStatic(known)
                      ? known
                      : scope.getIndex(getMetadata(buffer).getStrides()[dim]);
    if (assumptions && dim + 1 == strides.size() && !stride.isConstant()) {
      assumptions->assumeEqual(*stride.getAtom(), 1);
      stride = 1;
    }
    address = address + coordinate * stride;
  }
  return address;
}

bool ArgumentLayouts::hasLayout(Value tensor) {
  auto argument = dyn_cast<BlockArgument>(tensor);
  return argument && argument.getOwner()->isEntryBlock() &&
         isa<FunctionOpInterface>(argument.getOwner()->getParentOp());
}

MemRefType ArgumentLayouts::getBufferType(Value tensor) {
  return cast<MemRefType>(bufferization::getMemRefTypeWithFullyDynamicLayout(
      cast<TensorType>(tensor.getType())));
}

TypedValue<MemRefType> ArgumentLayouts::getView(Value tensor) {
  TypedValue<MemRefType> &view = views[tensor];
  if (!view) {
    auto builder = OpBuilder::atBlockBegin(tensor.getParentBlock());
    view = cast<TypedValue<MemRefType>>(Value(bufferization::ToBufferOp::create(
        builder, tensor.getLoc(), getBufferType(tensor), tensor,
        /*read_only=*/true)));
  }
  return view;
}

void ArgumentLayouts::assumeCompact(Value tensor, SymbolScope &scope,
                                    Assumptions &assumptions) {
  memref::ExtractStridedMetadataOp metadata = getMetadata(getView(tensor));
  assumptions.assumeEqual(*scope.getIndex(metadata.getOffset()).getAtom(), 0);
  SmallVector<Expr> sizes = scope.getSizes(tensor);
  for (auto [dim, stride] : llvm::enumerate(metadata.getStrides()))
    if (sizes[dim] != 1)
      assumptions.assumeEqual(*scope.getIndex(stride).getAtom(),
                              product(ArrayRef(sizes).drop_front(dim + 1)));
}

void ArgumentLayouts::eraseUnusedViews() {
  for (Value view : llvm::make_second_range(views))
    eraseDeadOps(getMetadata(view).getOperation());
}
