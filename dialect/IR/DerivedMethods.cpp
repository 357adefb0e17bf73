//===- DerivedMethods.cpp - What every op derives -------------------------===//

#include "reblock/Dialect/DerivedMethods.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Interfaces/ValueBoundsOpInterface.h"
#include "reblock/Dialect/Checks.h"
#include "reblock/Dialect/ElementTypes.h"
#include "reblock/Dialect/ExprEmitter.h"
#include "reblock/Dialect/Reblock.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::reblock;

using Reach = SymbolScope::Reach;
using Rules = SymbolScope::Rules;

namespace {
/// All rules of one op, decided from its own types and attributes alone.
struct LocalRules {
  explicit LocalRules(MovementOpInterface op) { applyAllRules(op, rule); }

  SymbolScope scope{Reach::Local, Rules::Unchecked};
  ShapeRule rule{scope};
};
} // namespace

static bool isPassedThrough(const IndexMap &map, size_t dim) {
  if (dim >= map.source.size())
    return false;
  InductionVarFactory factory;
  SmallVector<Expr> coordinates = getValues(factory.create(map.getDestSizes()));
  return map.source[dim].size == map.dest[dim].size &&
         map.computeSourceIndexing(coordinates, factory).coordinates[dim] ==
             coordinates[dim];
}

static SmallVector<Expr> getResultSizes(MovementOpInterface op,
                                        SymbolScope &scope) {
  ShapeRule rule(scope);
  return op.applyShapeRule(rule);
}

/// The eight ops' maps are tested instead, which saves each verification this.
static std::optional<std::string> findMapDefect(MovementOpInterface op) {
  SymbolScope scope(Reach::Local, Rules::Hold);
  IndexMap map = op.getIndexMap(scope);
  if (!llvm::equal(map.getSourceSizes(), scope.getSizes(op.getSource()),
                   provablyEqual))
    return "expected its source axes to have the sizes of operand 0";
  if (!llvm::equal(map.getDestSizes(), getResultSizes(op, scope),
                   provablyEqual))
    return "expected its destination axes to have the sizes that its shape "
           "rule returns";
  return map.findDefect();
}

std::optional<std::string> reblock::findViolation(MovementOpInterface op) {
  using llvm::formatv;
  int64_t rank = cast<ShapedType>(op.getSource().getType()).getRank();
  if (rank > kMaxRank)
    return formatv("expected a rank of at most {0}, but got {1}", kMaxRank,
                   rank);
  LocalRules local(op);
  if (local.rule.getViolation())
    return local.rule.getViolation()->str();

  if (!isReblockOp(op))
    if (std::optional<std::string> defect = findMapDefect(op))
      return "has an invalid index map: " + *defect;

  IndexMap map = op.getIndexMap(local.scope);
  Type type = getElementTypeOrSelf(op.getSource());
  if (Type result = getElementTypeOrSelf(op.getResult()); result != type)
    return formatv("expected result elements of type {0}, but got {1}", type,
                   result);
  if (Value fill = op.getFill(); fill &&
                                 fill.getType() != getStorageType(type) &&
                                 fill.getType() != getArithmeticType(type))
    return formatv("expected a value of type {0}, but got {1}",
                   getArithmeticType(type), fill.getType());
  if (auto perAxis = dyn_cast<quant::UniformQuantizedPerAxisType>(type)) {
    int32_t dim = perAxis.getQuantizedDimension();
    if (!isPassedThrough(map, dim))
      return formatv(
          "expected quantized dimension {0} to pass through unchanged", dim);
    auto count = static_cast<int64_t>(perAxis.getScales().size());
    for (Value tensor : {Value(op.getSource()), Value(op.getResult())}) {
      int64_t size = cast<ShapedType>(tensor.getType()).getDimSize(dim);
      if (ShapedType::isStatic(size) && size != count)
        return formatv("expected size {0}, the number of scales, in quantized "
                       "dimension {1}, but got {2}",
                       count, dim, size);
    }
  }
  if (!isSummable(type) && map.addsElements())
    return formatv("cannot add elements of type {0}", type);
  return std::nullopt;
}

LogicalResult reblock::detail::verifyMovementOp(Operation *op) {
  MovementOpInterface movement = getMovement(op);
  if (!movement)
    return success();
  auto isSupportedTensor = [](Type type) {
    return isa<RankedTensorType>(type) &&
           isSupportedElementType(getElementTypeOrSelf(type));
  };
  if (op->getNumOperands() == 0 || op->getNumResults() != 1 ||
      !isSupportedTensor(op->getOperand(0).getType()) ||
      !isSupportedTensor(op->getResult(0).getType()))
    return op->emitOpError("expected operand 0 and the only result to be "
                           "ranked tensors of numbers");
  if (!isMemoryEffectFree(op))
    return op->emitOpError(
        "expected a movement op to declare that it has no memory effects");
  if (std::optional<std::string> violation = findViolation(movement))
    return op->emitOpError(*violation);
  return success();
}

LogicalResult reblock::detail::inferType(
    std::optional<Location> loc, Value source, SmallVectorImpl<Type> &types,
    function_ref<SmallVector<Expr>(ShapeRule &)> shapeRule) {
  auto type = dyn_cast<RankedTensorType>(source.getType());
  if (!type)
    return emitOptionalError(loc, "expected a ranked tensor, but got ",
                             source.getType());
  SymbolScope scope(Reach::Local, Rules::Unchecked);
  ShapeRule rule(scope);
  SmallVector<Expr> sizes = shapeRule(rule);
  for (auto [dim, size] : llvm::enumerate(sizes))
    rule.requireNonNegative(size, "result size", static_cast<int64_t>(dim));
  if (const std::optional<CheckMessage> &violation = rule.getViolation())
    return emitOptionalError(loc, violation->str());
  types.push_back(
      RankedTensorType::get(getStaticShape(sizes), type.getElementType()));
  return success();
}

bool reblock::detail::areCompatible(TypeRange lhs, TypeRange rhs) {
  return succeeded(verifyCompatibleShapes(lhs, rhs));
}

SmallVector<OpFoldResult> reblock::detail::reifySizes(MovementOpInterface op,
                                                      OpBuilder &builder) {
  SymbolScope scope(Reach::Local, Rules::Hold);
  ExprEmitter emitter(builder, op.getLoc(), scope);
  SmallVector<OpFoldResult> sizes;
  for (auto [size, declared] :
       llvm::zip_equal(getResultSizes(op, scope),
                       cast<ShapedType>(op.getResult().getType()).getShape()))
    sizes.push_back(ShapedType::isDynamic(declared)
                        ? OpFoldResult(emitter.emit(size))
                        : builder.getIndexAttr(declared));
  return sizes;
}

void reblock::detail::generateChecks(
    MovementOpInterface op, OpBuilder &builder, Location loc,
    function_ref<std::string(Operation *, StringRef)> describe) {
  LocalRules local(op);
  ExprEmitter emitter(builder, loc, local.scope);
  forEachCheck(emitter, local.rule,
               [&](Value condition, const CheckMessage &message) {
                 cf::AssertOp::create(builder, loc, condition,
                                      describe(op, message.str()));
               });
}

/// Returns null unless `expr` is purely affine.
static AffineExpr toAffine(const Expr &expr, const SymbolScope &scope,
                           ValueBoundsConstraintSet &bounds) {
  AffineExpr sum = bounds.getExpr(expr.getConstantTerm());
  for (const Expr::Term &term : expr.getTerms()) {
    const Atom &atom = *term.factors.front();
    AffineExpr factor;
    if (atom.kind == AtomKind::Symbol) {
      const SymbolScope::Origin &origin = scope.getOrigin(atom);
      factor = bounds.getExpr(origin.value, origin.dim);
    } else if ((atom.kind == AtomKind::FloorDiv ||
                atom.kind == AtomKind::ExactDiv) &&
               atom.rhs.isConstant()) {
      if (AffineExpr dividend = toAffine(atom.lhs, scope, bounds))
        factor = dividend.floorDiv(atom.rhs.getConstantTerm());
    }
    if (!factor || term.factors.size() != 1)
      return {};
    sum = sum + factor * term.coefficient;
  }
  return sum;
}

void reblock::detail::populateBounds(MovementOpInterface op, int64_t dim,
                                     ValueBoundsConstraintSet &bounds) {
  SymbolScope scope(Reach::Local, Rules::Hold);
  if (AffineExpr size = toAffine(getResultSizes(op, scope)[dim], scope, bounds))
    bounds.bound(op.getResult())[dim] == size;
}

Speculation::Speculatability
reblock::detail::getSpeculatability(MovementOpInterface op) {
  return LocalRules(op).rule.getUndecided().empty()
             ? Speculation::Speculatable
             : Speculation::NotSpeculatable;
}

OpFoldResult reblock::detail::foldIdentity(MovementOpInterface op) {
  if (op.getSource().getType() != op.getResult().getType())
    return {};
  LocalRules local(op);
  if (!local.rule.getUndecided().empty())
    return {};
  IndexMap map = op.getIndexMap(local.scope);
  InductionVarFactory factory;
  SmallVector<Expr> coordinates = getValues(factory.create(map.getDestSizes()));
  SourceIndexing indexing = map.computeSourceIndexing(coordinates, factory);
  if (map.getSourceSizes() != map.getDestSizes() ||
      indexing.coordinates != coordinates || !indexing.rangeChecks.empty() ||
      !indexing.reductions.empty())
    return {};
  return op.getSource();
}

/// Returns whether `list` had a constant among its values.
static bool foldConstants(Operation *op, reblock::detail::MixedList &list) {
  SmallVector<OpFoldResult> mixed = getMixedValues(
      op->getAttrOfType<DenseI64ArrayAttr>(list.constantsName).asArrayRef(),
      list.values.getAsOperandRange(), op->getContext());
  if (failed(foldDynamicIndexList(mixed, /*onlyNonNegative=*/true)))
    return false;
  auto [constants, values] = decomposeMixedValues(mixed);
  list.values.assign(values);
  op->setAttr(list.constantsName,
              DenseI64ArrayAttr::get(op->getContext(), constants));
  return true;
}

/// Replaces an op that is read only for its sizes, as a producer is once it has
/// been fused into a loop.
static LogicalResult replaceBySizes(MovementOpInterface op,
                                    PatternRewriter &rewriter) {
  int64_t rank = cast<ShapedType>(op.getResult().getType()).getRank();
  SmallVector<std::pair<Operation *, int64_t>> reads;
  for (Operation *user : op->getUsers()) {
    auto dimOp = dyn_cast<tensor::DimOp>(user);
    int64_t dim = dimOp ? dimOp.getConstantIndex().value_or(-1) : -1;
    if (dim < 0 || dim >= rank)
      return failure();
    reads.emplace_back(user, dim);
  }
  SmallVector<Value> sizes = getValueOrCreateConstantIndexOp(
      rewriter, op.getLoc(), reblock::detail::reifySizes(op, rewriter));
  for (auto [user, dim] : reads)
    rewriter.replaceOp(user, sizes[dim]);
  rewriter.eraseOp(op);
  return success();
}

LogicalResult reblock::detail::sharpen(MovementOpInterface op,
                                       SmallVector<MixedList> lists,
                                       PatternRewriter &rewriter) {
  // An op that is sure to fail must still verify, so it stays as it is.
  SymbolScope scope(Reach::Operands, Rules::Unchecked);
  ShapeRule traced(scope);
  applyAllRules(op, traced);
  if (traced.getViolation())
    return rewriter.notifyMatchFailure(op, "the op fails at run time");
  if (succeeded(replaceBySizes(op, rewriter)))
    return success();

  rewriter.startOpModification(op);
  // Changing a list moves the operands after it, so one changes at a time.
  bool changed = llvm::any_of(
      lists, [&](MixedList &list) { return foldConstants(op, list); });
  changed |= succeeded(tensor::foldTensorCast(op));

  SymbolScope local(Reach::Local, Rules::Unchecked);
  Value result = op.getResult();
  auto type = cast<RankedTensorType>(result.getType());
  SmallVector<int64_t> shape = getStaticShape(getResultSizes(op, local));
  for (auto [size, declared] : llvm::zip_equal(shape, type.getShape()))
    size = ShapedType::isStatic(declared) ? declared : size;
  if (shape != type.getShape()) {
    result.setType(type.clone(shape));
    rewriter.setInsertionPointAfter(op);
    auto castBack = tensor::CastOp::create(rewriter, op.getLoc(), type, result);
    rewriter.replaceAllUsesExcept(result, castBack, castBack);
    changed = true;
  }
  if (changed)
    rewriter.finalizeOpModification(op);
  else
    rewriter.cancelOpModification(op);
  return success(changed);
}
