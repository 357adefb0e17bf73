//===- LowerQuantized.cpp - Quantized tensors as storage integers ---------===//

#include "Utils/TensorBuilder.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Quant/IR/Quant.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "reblock/Conversion/Passes.h"
#include "reblock/Conversion/ReblockToLinalg.h"
#include "reblock/Dialect/Reblock.h"

namespace mlir::reblock {
#define GEN_PASS_DEF_LOWERQUANTIZEDPASS
#include "reblock/Conversion/Passes.h.inc"
} // namespace mlir::reblock

using namespace mlir;
using namespace mlir::reblock;

static bool isQuantized(Type type) {
  type = getElementTypeOrSelf(type);
  return isa<quant::QuantizedType>(type) && isSupportedElementType(type);
}

static Type replaceElements(Type type, Type elementType) {
  auto tensor = dyn_cast<TensorType>(type);
  return tensor ? tensor.clone(elementType) : elementType;
}

static Type toStorage(Type type) {
  if (!isQuantized(type))
    return type;
  return replaceElements(type, getStorageType(getElementTypeOrSelf(type)));
}

/// Whether `op` is a movement that may fill with zero.
static bool needsZeroPoint(Operation *op) {
  MovementOpInterface movement = getMovement(op);
  if (!movement || movement.getFill())
    return false;
  SymbolScope scope(SymbolScope::Reach::Local, SymbolScope::Rules::Hold);
  return llvm::any_of(movement.getIndexMap(scope).source, [](const Axis &axis) {
    return axis.boundary == BoundaryMode::Constant;
  });
}

/// Whether `op` means the same on the storage integers.
static bool ignoresQuantization(Operation *op) {
  if (Operation *parent = op->getParentOp();
      isa<linalg::YieldOp>(op) && isa<linalg::TransposeOp>(parent))
    return true;
  if (MovementOpInterface movement = getMovement(op))
    return movement.getFillMutable() || !needsZeroPoint(op);
  return isa_and_present<func::FuncDialect, scf::SCFDialect,
                         tensor::TensorDialect>(op->getDialect()) ||
         isa<arith::SelectOp, linalg::TransposeOp>(op);
}

namespace {
/// A `TensorBuilder` for one rewrite.
struct LocalBuilder {
  LocalBuilder(OpBuilder &builder, Location loc)
      : tensors(builder, loc, scope) {}

  SymbolScope scope{SymbolScope::Reach::Local, SymbolScope::Rules::Hold};
  TensorBuilder tensors;
};
} // namespace

/// Converts between a quantized type and integers of its width and any sign.
static Value convert(OpBuilder &builder, Value value, Type type) {
  Location loc = value.getLoc();
  if (value.getType() == type)
    return value;
  Type signless =
      replaceElements(type, getArithmeticType(getElementTypeOrSelf(type)));
  if (isQuantized(value.getType()))
    return convert(
        builder,
        builder.createOrFold<quant::StorageCastOp>(loc, signless, value), type);
  if (isQuantized(type))
    return quant::StorageCastOp::create(builder, loc, type,
                                        convert(builder, value, signless));
  if (!isa<TensorType>(type))
    return castSignedness(builder, loc, value, type);
  return LocalBuilder(builder, loc)
      .tensors.map(value, getElementTypeOrSelf(type),
                   [](ValueRange elements) { return elements[0]; });
}

/// Flips the bits of each element that are set in its axis's zero point.
static Value flipZeroPoints(OpBuilder &builder, Value tensor,
                            quant::UniformQuantizedPerAxisType type) {
  Location loc = tensor.getLoc();
  Type integer = getArithmeticType(type);
  SmallVector<Attribute> points = llvm::map_to_vector(
      type.getZeroPoints(), [&](int64_t point) -> Attribute {
        return builder.getIntegerAttr(integer, point);
      });
  Value table = arith::ConstantOp::create(
      builder, loc,
      DenseElementsAttr::get(
          RankedTensorType::get(static_cast<int64_t>(points.size()), integer),
          points));
  LocalBuilder local(builder, loc);
  SmallVector<Expr> sizes = local.tensors.getSizes(tensor);
  AffineMap identity = builder.getMultiDimIdentityMap(sizes.size());
  return local.tensors.generate(
      sizes, getStorageType(type), {tensor, table},
      {identity, identity.getSubMap(type.getQuantizedDimension())},
      [&](ValueRange elements) {
        return arith::XOrIOp::create(builder, loc, elements[0], elements[1]);
      });
}

/// Makes `op`, now on storage integers, fill with the zero point of `type`.
static void fillWithZeroPoint(MovementOpInterface op, Type type) {
  OpBuilder builder(op);
  auto perAxis = dyn_cast<quant::UniformQuantizedPerAxisType>(type);
  if (perAxis && !llvm::all_equal(perAxis.getZeroPoints())) {
    // Flipping twice restores the elements, and turns zeros into zero points.
    op->setOperand(0, flipZeroPoints(builder, op.getSource(), perAxis));
    SmallVector<OpOperand *> uses =
        llvm::to_vector(llvm::make_pointer_range(op->getUses()));
    builder.setInsertionPointAfter(op);
    Value restored = flipZeroPoints(builder, op.getResult(), perAxis);
    for (OpOperand *use : uses)
      use->set(restored);
    return;
  }
  int64_t point = perAxis
                      ? perAxis.getZeroPoints().front()
                      : cast<quant::UniformQuantizedType>(type).getZeroPoint();
  op.getFillMutable()->assign(arith::ConstantOp::create(
      builder, op.getLoc(),
      builder.getIntegerAttr(getArithmeticType(type), point)));
}

void reblock::lowerQuantized(Operation *root, bool onlyMovementOps) {
  auto isLowered = [&](Operation *op) {
    return (!onlyMovementOps || needsLowering(op)) && ignoresQuantization(op);
  };
  auto isAffected = [&](Value value) {
    Operation *producer = value.getDefiningOp();
    return isQuantized(value.getType()) &&
           (!onlyMovementOps || (producer && isLowered(producer)) ||
            llvm::any_of(value.getUsers(), isLowered));
  };
  SmallVector<Value> values;
  SmallVector<std::pair<Operation *, Type>> fillers;
  root->walk([&](Operation *op) {
    auto collect = [&](ValueRange range) {
      llvm::copy_if(range, std::back_inserter(values), isAffected);
    };
    for (Region &region : op->getRegions())
      for (Block &block : region)
        collect(block.getArguments());
    if (op == root)
      return;
    collect(op->getResults());
    if (getMovement(op) && isQuantized(op->getResultTypes()[0]) &&
        needsZeroPoint(op) && isLowered(op))
      fillers.emplace_back(op, getElementTypeOrSelf(op->getResult(0)));
  });

  OpBuilder builder(root->getContext());
  for (Value value : values) {
    SmallVector<OpOperand *> uses =
        llvm::to_vector(llvm::make_pointer_range(value.getUses()));
    Type quantized = value.getType(), storage = toStorage(quantized);
    auto argument = dyn_cast<BlockArgument>(value);
    if (argument ? argument.getOwner()->isEntryBlock() &&
                       isLowered(argument.getOwner()->getParentOp())
                 : isLowered(value.getDefiningOp()))
      value.setType(storage);
    for (OpOperand *use : uses) {
      Operation *user = use->getOwner();
      builder.setInsertionPoint(user);
      if (isa<quant::StorageCastOp>(user)) {
        user->getResult(0).replaceAllUsesWith(
            convert(builder, value, user->getResult(0).getType()));
        user->erase();
        continue;
      }
      use->set(convert(builder, value, isLowered(user) ? storage : quantized));
    }
    if (isa_and_present<quant::StorageCastOp>(value.getDefiningOp()) &&
        value.use_empty())
      value.getDefiningOp()->erase();
  }

  root->walk([&](func::FuncOp function) {
    if (onlyMovementOps)
      return;
    function.setType(builder.getFunctionType(
        llvm::map_to_vector(function.getArgumentTypes(), toStorage),
        llvm::map_to_vector(function.getResultTypes(), toStorage)));
  });
  for (auto [op, type] : fillers)
    fillWithZeroPoint(cast<MovementOpInterface>(op), type);
}

static void markSignedArguments(func::FuncOp function) {
  for (auto [index, type] : llvm::enumerate(function.getArgumentTypes()))
    if (auto quantized =
            dyn_cast<quant::QuantizedType>(getElementTypeOrSelf(type));
        quantized && quantized.isSigned())
      function.setArgAttr(index, kSignedAttr, UnitAttr::get(type.getContext()));
}

namespace {
struct LowerQuantizedPass
    : reblock::impl::LowerQuantizedPassBase<LowerQuantizedPass> {
  using Base::Base;

  void runOnOperation() override {
    if (markSigned)
      getOperation()->walk(markSignedArguments);
    lowerQuantized(getOperation());
  }
};
} // namespace
