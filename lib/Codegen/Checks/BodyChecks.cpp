//===- BodyChecks.cpp - Checks the accesses of a linalg op ----------------===//

#include "BodyChecks.h"

#include "CheckOps.h"
#include "Utils/AffineExprs.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"
#include "reblock/Dialect/MovementOpInterface.h"

using namespace mlir;
using namespace mlir::reblock;

static SmallVector<Expr> getLoopExtents(linalg::LinalgOp op, OpBuilder &builder,
                                        SymbolScope &scope) {
  SmallVector<Expr> sizes;
  for (Value operand : op->getOperands())
    if (isa<RankedTensorType, MemRefType>(operand.getType()))
      llvm::append_range(sizes, getShapedSizes(builder, scope, operand));
  return llvm::map_to_vector(
      op.getShapesToLoopsMap().getResults(),
      [&](AffineExpr size) { return convertAffineExpr(size, sizes); });
}

/// An index that takes each value from the least to the greatest of `constant`.
static std::optional<Expr> getRangeOfElements(Attribute constant,
                                              InductionVarFactory &factory) {
  auto elements = dyn_cast_if_present<DenseIntElementsAttr>(constant);
  if (!elements || elements.empty() ||
      !llvm::all_of(elements,
                    [](const APInt &value) { return value.isSignedIntN(48); }))
    return std::nullopt;
  int64_t low = kMaxInt, high = kMinInt;
  for (const APInt &value : elements) {
    low = std::min(low, value.getSExtValue());
    high = std::max(high, value.getSExtValue());
  }
  return factory.create(high - low + 1).getValue() + low;
}

BodyChecker::BodyChecker(linalg::LinalgOp op, ExprEmitter &emitter,
                         SymbolScope &scope, InductionVarFactory &factory)
    : op(op), emitter(emitter), builder(emitter.getBuilder()), loc(op.getLoc()),
      scope(scope), loops(factory.create(getLoopExtents(op, builder, scope))),
      coordinates(getValues(loops)), indices(op, coordinates, scope) {
  op.getBlock()->walk<WalkOrder::PreOrder>([&](Operation *nested) {
    // It has a checker of its own.
    if (isa<linalg::LinalgOp>(nested))
      return WalkResult::skip();
    if (auto loop = dyn_cast<scf::ForOp>(nested);
        loop && loop.getInductionVar().getType().isIndex()) {
      std::optional<Expr> begin = indices.read(loop.getLowerBound());
      if (std::optional<Expr> end = indices.read(loop.getUpperBound());
          begin && end)
        indices.define(loop.getInductionVar(),
                       *begin + factory.create(*end - *begin).getValue());
    }
    if (auto indexCast = dyn_cast<arith::IndexCastOp>(nested);
        indexCast && indexCast.getType().isIndex())
      if (auto range = getRangeOfElements(
              getConstantElements(indexCast.getIn()), factory))
        indices.define(indexCast, *range);
    for (const Precondition &precondition : getPreconditions(nested))
      if (!isProved(precondition))
        preconditions.push_back(precondition);
    return WalkResult::advance();
  });
}

Expr BodyChecker::getSize(const Precondition &precondition) {
  return getShapedSizes(builder, scope,
                        precondition.container)[precondition.dim];
}

bool BodyChecker::isProved(const Precondition &precondition) {
  Value value = precondition.operand->get();
  std::optional<Expr> index =
      value.getType().isIndex() ? indices.read(value) : std::nullopt;
  if (!precondition.container)
    return (index && provablyLessEqual(1, *index)) ||
           provablyDiffers(value, 0, scope);
  if (!index || !indices.isOutside(precondition.container))
    return false;
  Expr size = getSize(precondition);
  SmallVector<RangeCheck> rangeChecks;
  for (Block *block = precondition.getOp()->getBlock(); block != op.getBlock();
       block = block->getParentOp()->getBlock())
    if (auto branch = dyn_cast<scf::IfOp>(block->getParentOp());
        branch && block == branch.thenBlock())
      indices.readRangeChecks(branch.getCondition(), rangeChecks);
  return provablyInside(*index, size) ||
         llvm::any_of(rangeChecks, [&](const RangeCheck &rangeCheck) {
           return rangeCheck.value == *index &&
                  provablyLessEqual(rangeCheck.size, size);
         });
}

//===----------------------------------------------------------------------===//
// Slices
//===----------------------------------------------------------------------===//

/// The values that `producer` uses, in its regions too.
static SetVector<Value> getInputs(Operation *producer) {
  SetVector<Value> inputs(llvm::from_range, producer->getOperands());
  getUsedValuesDefinedAbove(producer->getRegions(), inputs);
  return inputs;
}

void BodyChecker::addToSlice(Value value, Slice &slice) {
  if (indices.isOutside(value) || !slice.visited.insert(value).second)
    return;
  if (Operation *producer = value.getDefiningOp()) {
    slice.isHoistable &= isMemoryEffectFree(producer);
    producer->walk([&](Operation *nested) {
      slice.readsData |= isa<tensor::ExtractOp>(nested);
      slice.isHoistable &= !isa<linalg::LinalgOp>(nested);
      if (auto index = dyn_cast<linalg::IndexOp>(nested);
          index && slice.isHoistable)
        slice.loops.set(index.getDim());
    });
    for (Value input : getInputs(producer))
      addToSlice(input, slice);
    return;
  }
  auto argument = cast<BlockArgument>(value);
  if (argument.getOwner() != op.getBlock()) {
    slice.isHoistable &= scf::getForInductionVarOwner(argument) != nullptr;
    return;
  }
  OpOperand *operand = op.getMatchingOpOperand(argument);
  if (op.isScalar(operand))
    return;
  slice.readsData = true;
  slice.isHoistable &= op.isDpsInput(operand) && op.hasPureTensorSemantics();
  slice.loops |= ~getUnusedDimsBitVector(op.getMatchingIndexingMap(operand));
}

BodyChecker::Slice BodyChecker::getSlice(const Precondition &precondition) {
  Slice slice{llvm::SmallBitVector(loops.size())};
  slice.isHoistable =
      !precondition.container || indices.isOutside(precondition.container);
  addToSlice(precondition.operand->get(), slice);
  for (Operation *parent = precondition.getOp()->getParentOp(); parent != op;
       parent = parent->getParentOp()) {
    auto loop = dyn_cast<scf::ForOp>(parent);
    slice.isHoistable &= loop || isa<scf::IfOp>(parent);
    for (Value control :
         parent->getOperands().drop_back(loop ? loop.getNumResults() : 0))
      addToSlice(control, slice);
  }
  return slice;
}

Value BodyChecker::cloneSlice(Value value, ValueRange at, IRMapping &mapping) {
  if (indices.isOutside(value) || mapping.contains(value))
    return mapping.lookupOrDefault(value);
  if (auto argument = dyn_cast<BlockArgument>(value)) {
    OpOperand *operand = op.getMatchingOpOperand(argument);
    Value element = operand->get();
    if (!op.isScalar(operand))
      element = tensor::ExtractOp::create(
          builder, loc, element,
          *affine::expandAffineMap(builder, loc,
                                   op.getMatchingIndexingMap(operand), at));
    mapping.map(value, element);
    return element;
  }
  Operation *producer = value.getDefiningOp();
  if (auto index = dyn_cast<linalg::IndexOp>(producer)) {
    mapping.map(value, at[index.getDim()]);
    return at[index.getDim()];
  }
  for (Value input : getInputs(producer))
    cloneSlice(input, at, mapping);
  builder.clone(*producer, mapping)->walk([&](linalg::IndexOp index) {
    index.replaceAllUsesWith(at[index.getDim()]);
    index.erase();
  });
  return mapping.lookup(value);
}

void BodyChecker::enterControlFlow(Operation *nested, ValueRange at,
                                   IRMapping &mapping) {
  Operation *parent = nested->getParentOp();
  if (parent == op)
    return;
  enterControlFlow(parent, at, mapping);
  if (auto branch = dyn_cast<scf::IfOp>(parent)) {
    auto copy = scf::IfOp::create(
        builder, loc, cloneSlice(branch.getCondition(), at, mapping),
        /*withElseRegion=*/true);
    builder.setInsertionPointToStart(nested->getBlock() == branch.thenBlock()
                                         ? copy.thenBlock()
                                         : copy.elseBlock());
    return;
  }
  auto loop = cast<scf::ForOp>(parent);
  Value begin = cloneSlice(loop.getLowerBound(), at, mapping);
  Value end = cloneSlice(loop.getUpperBound(), at, mapping);
  auto copy = scf::ForOp::create(builder, loc, begin, end,
                                 cloneSlice(loop.getStep(), at, mapping));
  copy.setUnsignedCmp(loop.getUnsignedCmp());
  mapping.map(loop.getInductionVar(), copy.getInductionVar());
  builder.setInsertionPointToStart(copy.getBody());
}

//===----------------------------------------------------------------------===//
// Checks
//===----------------------------------------------------------------------===//

/// 1 if `loops` have an iteration, and otherwise 0.
static Expr hasIterations(ArrayRef<InductionVar> loops) {
  Expr result = 1;
  for (const InductionVar &loop : loops)
    result = min(result, loop.extent);
  return result;
}

SmallVector<Value> BodyChecker::enterLoops(const llvm::SmallBitVector &used,
                                           const std::optional<Expr> &index,
                                           const Expr &size) {
  Expr isNeeded = hasIterations(loops);
  std::optional<Expr> low = index ? index->getLowerBound() : std::nullopt;
  if (std::optional<Expr> high = low ? index->getUpperBound() : std::nullopt)
    isNeeded = min(isNeeded, outside(*low, size) + outside(*high, size));
  Value zero = emitter.emit(0), one = emitter.emit(1);
  builder.setInsertionPointToStart(
      scf::IfOp::create(builder, loc, emitter.emit(RangeCheck{isNeeded - 1, 1}))
          .thenBlock());
  SmallVector<Value> at(loops.size(), zero);
  for (unsigned loop : used.set_bits()) {
    auto copy = scf::ForOp::create(builder, loc, zero,
                                   emitter.emit(loops[loop].extent), one);
    builder.setInsertionPointToStart(copy.getBody());
    at[loop] = copy.getInductionVar();
  }
  return at;
}

void BodyChecker::emitCheck(const Precondition &precondition) {
  Value value = precondition.operand->get(), container = precondition.container;
  OpBuilder::InsertionGuard guard(builder);
  if (Slice slice = getSlice(precondition); slice.isHoistable) {
    SmallVector<Value> at = container
                                ? enterLoops(slice.loops, indices.read(value),
                                             getSize(precondition))
                                : enterLoops(slice.loops, std::nullopt, 0);
    IRMapping mapping;
    enterControlFlow(precondition.getOp(), at, mapping);
    value = cloneSlice(value, at, mapping);
  } else {
    builder.setInsertionPoint(precondition.getOp());
  }
  if (!container)
    return emitDivisorCheck(builder, precondition.getOp(), value);
  emitIndexCheck(
      builder, precondition.getOp(), value,
      linalg::createOrFoldDimOp(builder, loc, container, precondition.dim),
      "dimension " + Twine(precondition.dim));
}

void BodyChecker::checkOperandMap(OpOperand &operand, ShapeRule &rule) {
  AffineMap map = op.getMatchingIndexingMap(&operand);
  for (auto [dim, size, result] : llvm::enumerate(
           getShapedSizes(builder, scope, operand.get()), map.getResults())) {
    if (auto loop = dyn_cast<AffineDimExpr>(result)) {
      const Expr &extent = loops[loop.getPosition()].extent;
      rule.requireEqual(
          extent, size,
          {"expected its operands to agree on a size, but got {} and {}",
           {extent, size}});
      continue;
    }
    Expr index = convertAffineExpr(result, coordinates);
    if (provablyInside(index, size))
      continue;

    // The bounds of a linear index are exact.
    Expr low = index, high = index;
    bool isLinear = true;
    for (const InductionVar &loop : loops) {
      std::optional<Expr> stride = index.getStride(loop.id);
      isLinear &= stride.has_value();
      bool ascends = stride && provablyLessEqual(0, *stride);
      low = low.replaceInductionVar(loop.id, ascends ? 0 : loop.extent - 1);
      high = high.replaceInductionVar(loop.id, ascends ? loop.extent - 1 : 0);
    }
    if (isLinear) {
      if (!provablyLessEqual(0, low))
        rule.requireLessEqual(
            0, hasIterations(loops) * low,
            {"expected no negative index, but got {}", {low}});
      if (!provablyLess(high, size))
        rule.requireLessEqual(
            hasIterations(loops) * (high + 1), size,
            {"expected an operand to have a size of at least {}, but got {}",
             {high + 1, size}});
      continue;
    }
    Value sizeValue = emitter.emit(size);
    OpBuilder::InsertionGuard guard(builder);
    SmallVector<Value> at =
        enterLoops(~getUnusedDimsBitVector(map.getSubMap(dim)), index, size);
    emitIndexCheck(builder, op,
                   affine::expandAffineExpr(builder, loc, result, at, {}),
                   sizeValue,
                   "dimension " + Twine(dim) + " of operand " +
                       Twine(operand.getOperandNumber()));
  }
}

void BodyChecker::emitSizeChecks() {
  ShapeRule rule(scope);
  for (OpOperand &operand : op->getOpOperands())
    if (!op.isScalar(&operand))
      checkOperandMap(operand, rule);
  emitChecks(emitter, op, rule);
  for (const Precondition &precondition : preconditions)
    if (Slice slice = getSlice(precondition);
        slice.isHoistable && !slice.readsData)
      emitCheck(precondition);
}

SmallVector<Precondition> BodyChecker::getDataPreconditions() {
  return llvm::filter_to_vector(preconditions,
                                [&](const Precondition &precondition) {
                                  Slice slice = getSlice(precondition);
                                  return !slice.isHoistable || slice.readsData;
                                });
}
