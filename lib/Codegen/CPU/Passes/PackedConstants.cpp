//===- PackedConstants.cpp - Weights in the order of tiles ----------------===//

#include "PackedConstants.h"

#include "mlir/IR/Iterators.h"
#include "reblock/Dialect/ElementTypes.h"

using namespace mlir;
using namespace mlir::reblock;

/// The last block is filled up with zeros.
static std::vector<char> packColumns(ArrayRef<char> data, size_t rowBytes,
                                     size_t blockBytes) {
  std::vector<char> packed(data.size() / rowBytes *
                           llvm::alignTo(rowBytes, blockBytes));
  char *dest = packed.data();
  for (size_t column = 0; column < rowBytes; column += blockBytes)
    for (size_t row = 0; row < data.size(); row += rowBytes, dest += blockBytes)
      llvm::copy(
          data.slice(row, rowBytes).drop_front(column).take_front(blockBytes),
          dest);
  return packed;
}

Value PackedConstants::getPacked(OpBuilder &builder, Value buffer,
                                 int64_t width) {
  auto type = dyn_cast<MemRefType>(buffer.getType());
  Operation *producer = buffer.getDefiningOp();
  while (isa_and_present<memref::CastOp, memref::CollapseShapeOp,
                         memref::ExpandShapeOp>(producer))
    producer = producer->getOperand(0).getDefiningOp();
  auto reference = dyn_cast_if_present<memref::GetGlobalOp>(producer);
  auto global = reference
                    ? symbols.lookup<memref::GlobalOp>(reference.getName())
                    : nullptr;
  auto values = global ? dyn_cast_if_present<DenseIntOrFPElementsAttr>(
                             global.getConstantInitValue())
                       : nullptr;
  if (!values || values.isSplat() || values.empty() || !type.hasStaticShape() ||
      !global.getType().getLayout().isIdentity() || type.getMemorySpace())
    return {};

  SmallVector<int64_t> shape(type.getShape());
  int64_t columnCount = std::exchange(shape.back(), width),
          elementBytes = getElementBytes(type.getElementType());
  shape.insert(shape.begin(), llvm::divideCeilSigned(columnCount, width));
  auto packedType = MemRefType::get(shape, type.getElementType());
  memref::GlobalOp &packed = packedGlobals[{global, packedType}];
  if (!packed) {
    packed = global.clone();
    packed.setPrivate();
    packed.setType(packedType);
    packed.setInitialValueAttr(DenseElementsAttr::getFromRawBuffer(
        RankedTensorType::get(shape, type.getElementType()),
        packColumns(values.getRawData(), columnCount * elementBytes,
                    width * elementBytes)));
    symbols.insert(packed);
  }
  return memref::GetGlobalOp::create(builder, buffer.getLoc(), packedType,
                                     packed.getSymName());
}

void PackedConstants::eraseUnusedOriginals() {
  if (packedGlobals.empty())
    return;
  Operation *module = symbols.getOp();
  DenseSet<memref::GlobalOp> unused;
  for (auto [global, type] : llvm::make_first_range(packedGlobals))
    if (global.isPrivate())
      unused.insert(global);
  module->walk<WalkOrder::PostOrder, ReverseIterator>([&](Operation *op) {
    if (isa<memref::GetGlobalOp, ViewLikeOpInterface>(op) &&
        isOpTriviallyDead(op))
      op->erase();
    else if (auto reference = dyn_cast<memref::GetGlobalOp>(op))
      unused.erase(symbols.lookup<memref::GlobalOp>(reference.getName()));
  });
  for (memref::GlobalOp global : unused)
    symbols.erase(global);
}
