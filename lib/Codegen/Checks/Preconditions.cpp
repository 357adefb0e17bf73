//===- Preconditions.cpp - The indices and divisors of an op --------------===//

#include "Preconditions.h"

#include "CheckOps.h"
#include "Utils/Elementwise.h"
#include "mlir/Dialect/Index/IR/IndexOps.h"
#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/Matchers.h"
#include "reblock/Dialect/MovementOpInterface.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace mlir::reblock;

bool reblock::isSignedDivision(Operation *op) {
  return isa<arith::CeilDivSIOp, arith::DivSIOp, arith::FloorDivSIOp,
             arith::RemSIOp, index::CeilDivSOp, index::DivSOp,
             index::FloorDivSOp, index::RemSOp>(op);
}

SmallVector<Precondition> reblock::getPreconditions(Operation *op) {
  if (isSignedDivision(op) ||
      isa<arith::CeilDivUIOp, arith::DivUIOp, arith::RemUIOp, index::CeilDivUOp,
          index::DivUOp, index::RemUOp>(op))
    return {{&op->getOpOperand(1)}};
  SmallVector<Precondition> preconditions;
  auto addIndices = [&](Value container, MutableOperandRange indices) {
    for (auto [dim, index] : llvm::enumerate(indices))
      preconditions.push_back({&index, container, static_cast<int64_t>(dim)});
  };
  TypeSwitch<Operation *>(op)
      .Case([&](tensor::ExtractOp extract) {
        if (!extract->hasAttr(kInBoundsAttr))
          addIndices(extract.getTensor(), extract.getIndicesMutable());
      })
      .Case([&](tensor::InsertOp insert) {
        addIndices(insert.getDest(), insert.getIndicesMutable());
      })
      .Case<memref::AtomicRMWOp, memref::LoadOp, memref::StoreOp>(
          [&](auto access) {
            addIndices(access.getMemref(), access.getIndicesMutable());
          });
  return preconditions;
}

Attribute reblock::getConstantElements(Value value) {
  if (auto argument = dyn_cast<BlockArgument>(value)) {
    auto op = dyn_cast<linalg::LinalgOp>(argument.getOwner()->getParentOp());
    if (!op || argument.getArgNumber() >= op.getNumDpsInputs())
      return {};
    value = op.getMatchingOpOperand(argument)->get();
  }
  Attribute constant;
  matchPattern(value, m_Constant(&constant));
  return constant;
}

bool reblock::provablyDiffers(Value value, int64_t number, SymbolScope &scope) {
  auto differs = [&](const APInt &element) {
    return element.trySExtValue() != number;
  };
  Attribute constant = getConstantElements(value);
  if (auto integer = dyn_cast_if_present<IntegerAttr>(constant))
    return differs(integer.getValue());
  if (auto elements = dyn_cast_if_present<DenseIntElementsAttr>(constant))
    return elements.isSplat() ? differs(elements.getSplatValue<APInt>())
                              : llvm::all_of(elements, differs);
  if (auto maximum = value.getDefiningOp<arith::MaxSIOp>())
    if (APInt bound; matchPattern(maximum.getRhs(), m_ConstantInt(&bound)) &&
                     bound.isStrictlyPositive())
      return true;
  return value.getType().isIndex() &&
         provablyLess(number, scope.getIndex(value));
}

SmallVector<Expr> reblock::getShapedSizes(OpBuilder &builder,
                                          SymbolScope &scope, Value shaped) {
  if (isa<TensorType>(shaped.getType()))
    return scope.getSizes(shaped);
  return llvm::map_to_vector(
      memref::getMixedSizes(builder, shaped.getLoc(), shaped),
      [&](OpFoldResult size) { return scope.getIndex(size); });
}

Value reblock::emitIsZero(OpBuilder &builder, Location loc, Value value) {
  return arith::CmpIOp::create(
      builder, loc, arith::CmpIPredicate::eq, value,
      arith::ConstantOp::create(builder, loc,
                                builder.getZeroAttr(value.getType())));
}

void reblock::emitIndexCheck(OpBuilder &builder, Operation *op, Value index,
                             Value size, const Twine &dimName) {
  Location loc = op->getLoc();
  check::RequireOp::create(
      builder, loc,
      arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::ult, index,
                            size),
      (getMessagePrefix(op) + "expected index {} to be inside size {} of " +
       dimName)
          .str(),
      ValueRange{index, size});
}

void reblock::emitDivisorCheck(OpBuilder &builder, Operation *op,
                               Value divisor) {
  Location loc = op->getLoc();
  Value isZero = emitIsZero(builder, loc, divisor);
  if (auto type = dyn_cast<VectorType>(isZero.getType()))
    isZero = vector::ReductionOp::create(
        builder, loc, vector::CombiningKind::OR,
        builder.createOrFold<vector::ShapeCastOp>(
            loc, VectorType::get(type.getNumElements(), type.getElementType()),
            isZero));
  // The body of a named op has no location of its own.
  if (isa<UnknownLoc>(loc) && isa<linalg::LinalgOp>(op->getParentOp()))
    op = op->getParentOp();
  check::RequireOp::create(builder, loc, emitIsZero(builder, loc, isZero),
                           getMessagePrefix(op) +
                               "expected a non-zero divisor, but got 0",
                           ValueRange());
}
