//===- SymbolScope.cpp - From SSA values to expressions -------------------===//

#include "reblock/Dialect/SymbolScope.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "reblock/Dialect/MovementOpInterface.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::reblock;

// Past this, a value becomes a symbol, which keeps long programs linear.
static constexpr unsigned kMaxComplexity = 48;

SmallVector<int64_t> reblock::getStaticShape(ArrayRef<Expr> sizes) {
  return llvm::map_to_vector(sizes, [](const Expr &size) {
    return size.getConstant().value_or(ShapedType::kDynamic);
  });
}

Expr SymbolScope::getSymbol(Origin origin, int64_t min) {
  auto [it, isNew] = symbolIds.try_emplace(
      {origin.value, origin.dim ? int64_t{*origin.dim} : -1}, origins.size());
  if (isNew)
    origins.push_back(origin);
  return Expr::symbol(it->second, min);
}

bool SymbolScope::isMadeOfSizes(const Expr &expr) const {
  bool result = true;
  expr.walk([&](const Atom &atom) {
    result &= atom.kind != AtomKind::Symbol || getOrigin(atom).dim.has_value();
  });
  return result;
}

bool SymbolScope::canTrace(Value value) const {
  return isa<OpResult>(value) && depth < llvm::to_underlying(reach);
}

SmallVector<Expr> SymbolScope::traceSizes(OpResult tensor) {
  Operation *producer = tensor.getOwner();
  if (auto op = dyn_cast<tensor::CastOp>(producer))
    return op.getSource().getType().hasRank() ? getSizes(op.getSource())
                                              : SmallVector<Expr>();
  if (MovementOpInterface movement = getMovement(producer)) {
    ShapeRule rule(*this);
    SmallVector<Expr> traced = movement.applyShapeRule(rule);
    return rule.getViolation() ? SmallVector<Expr>() : traced;
  }
  if (auto slice = dyn_cast<tensor::ExtractSliceOp>(producer)) {
    SmallVector<Expr> kept;
    llvm::SmallBitVector dropped = slice.getDroppedDims();
    for (auto [dim, size] : llvm::enumerate(slice.getMixedSizes()))
      if (!dropped[dim])
        kept.push_back(getParameter(size));
    return kept;
  }
  if (auto concat = dyn_cast<tensor::ConcatOp>(producer)) {
    SmallVector<Expr> joined = getSizes(concat.getInputs().front());
    for (Value input : concat.getInputs().drop_front())
      for (auto [dim, size] : llvm::enumerate(getSizes(input)))
        if (dim == concat.getDim())
          joined[dim] = joined[dim] + size;
    return joined;
  }
  if (auto empty = dyn_cast<tensor::EmptyOp>(producer))
    return getParameters(empty.getMixedSizes());
  if (auto op = dyn_cast<DestinationStyleOpInterface>(producer))
    return getSizes(op.getTiedOpOperand(tensor)->get());
  return {};
}

SmallVector<Expr> SymbolScope::getSizes(Value tensor) {
  if (auto it = sizes.find(tensor); it != sizes.end())
    return SmallVector<Expr>(ArrayRef(it->second));
  auto type = cast<RankedTensorType>(tensor.getType());
  if (type.hasStaticShape())
    return llvm::to_vector_of<Expr>(type.getShape());

  SmallVector<Expr> traced, result;
  if (canTrace(tensor)) {
    llvm::SaveAndRestore nested(depth, depth + 1);
    traced = traceSizes(cast<OpResult>(tensor));
    if (static_cast<int64_t>(traced.size()) != type.getRank())
      traced.clear();
  }
  for (auto [dim, size] : llvm::enumerate(type.getShape())) {
    if (ShapedType::isStatic(size))
      result.push_back(size);
    else if (!traced.empty() && traced[dim].getComplexity() <= kMaxComplexity)
      result.push_back(traced[dim]);
    else
      result.push_back(getSymbol({tensor, dim}, 0));
  }
  sizes[tensor].assign(result.begin(), result.end());
  return result;
}

void SymbolScope::visit(Operation *op) {
  for (Value result : op->getResults())
    if (isa<RankedTensorType>(result.getType()))
      getSizes(result);
}

std::optional<Expr> SymbolScope::traceIndex(Operation *producer) {
  if (auto dimOp = dyn_cast<tensor::DimOp>(producer)) {
    auto type = dyn_cast<RankedTensorType>(dimOp.getSource().getType());
    std::optional<int64_t> dim = dimOp.getConstantIndex();
    if (!type || !dim || *dim < 0 || *dim >= type.getRank())
      return std::nullopt;
    return getSizes(dimOp.getSource())[*dim];
  }
  if (!isIndexArithmetic(producer))
    return std::nullopt;
  Expr lhs = getIndex(producer->getOperand(0));
  Expr rhs = getIndex(producer->getOperand(1));
  // Arithmetic on unchecked parameters may wrap, and then proves nothing.
  if (!rulesHold() && !(isMadeOfSizes(lhs) && isMadeOfSizes(rhs)))
    return std::nullopt;
  return applyIndexArithmetic(producer, lhs, rhs);
}

bool reblock::isIndexArithmetic(Operation *op) {
  return isa_and_present<arith::ArithDialect>(op->getDialect()) &&
         op->getNumOperands() == 2 && op->getOperand(0).getType().isIndex();
}

std::optional<Expr>
reblock::applyIndexArithmetic(Operation *op, const Expr &lhs, const Expr &rhs) {
  using Result = std::optional<Expr>;
  auto divide = [&](AtomKind kind, bool anySign) -> Result {
    if (provablyLessEqual(1, rhs) && (anySign || provablyLessEqual(0, lhs)))
      return Expr::apply(kind, lhs, rhs);
    return std::nullopt;
  };
  return TypeSwitch<Operation *, Result>(op)
      .Case([&](arith::AddIOp) { return lhs + rhs; })
      .Case([&](arith::SubIOp) { return lhs - rhs; })
      .Case([&](arith::MulIOp) { return lhs * rhs; })
      .Case([&](arith::MinSIOp) { return min(lhs, rhs); })
      .Case([&](arith::MaxSIOp) { return max(lhs, rhs); })
      .Case(
          [&](arith::FloorDivSIOp) { return divide(AtomKind::FloorDiv, true); })
      .Case([&](arith::DivSIOp op) {
        return divide(op.getIsExact() ? AtomKind::ExactDiv : AtomKind::FloorDiv,
                      op.getIsExact());
      })
      .Case([&](arith::DivUIOp) { return divide(AtomKind::FloorDiv, false); })
      .Case<arith::RemUIOp, arith::RemSIOp>(
          [&](auto) { return divide(AtomKind::Mod, false); })
      .Default(std::nullopt);
}

Expr SymbolScope::getIndex(OpFoldResult index) {
  // A local scope is the verifier's view, which takes no operand as constant.
  auto value = dyn_cast<Value>(index);
  if (!value || reach != Reach::Local)
    if (std::optional<int64_t> constant = getConstantIntValue(index))
      return *constant;
  if (auto it = indices.find(value); it != indices.end())
    return it->second;

  std::optional<Expr> traced;
  if (canTrace(value)) {
    llvm::SaveAndRestore nested(depth, depth + 1);
    traced = traceIndex(value.getDefiningOp());
  }
  if (!traced || traced->getComplexity() > kMaxComplexity)
    traced = getSymbol({value, std::nullopt}, kMinInt);
  return indices[value] = *traced;
}

Expr SymbolScope::getParameter(OpFoldResult parameter) {
  Expr expr = getIndex(parameter);
  const Atom *atom = expr.getAtom();
  if (rulesHold() && atom && atom->kind == AtomKind::Symbol)
    return Expr::symbol(atom->id, 0);
  return expr;
}

SmallVector<Expr>
SymbolScope::getParameters(ArrayRef<OpFoldResult> parameters) {
  return llvm::map_to_vector(parameters, [&](OpFoldResult parameter) {
    return getParameter(parameter);
  });
}
