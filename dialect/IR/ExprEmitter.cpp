//===- ExprEmitter.cpp - From expressions to SSA values -------------------===//

#include "reblock/Dialect/ExprEmitter.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::reblock;

using arith::CmpIPredicate;

ExprEmitter::ExprEmitter(OpBuilder &builder, Location loc, SymbolFn getSymbol)
    : builder(builder), loc(loc), root(builder.getInsertionBlock()),
      limit(root), getSymbol(std::move(getSymbol)) {}

ExprEmitter::ExprEmitter(OpBuilder &builder, Location loc,
                         const SymbolScope &scope)
    : ExprEmitter(builder, loc, [this, &scope](const Atom &symbol) {
        return emitOrigin(scope.getOrigin(symbol));
      }) {}

void ExprEmitter::hoist(ArrayRef<Value> operands) {
  for (Block *block = builder.getInsertionBlock(); block != limit;
       block = builder.getInsertionBlock()) {
    if (llvm::any_of(operands, [&](Value operand) {
          return operand.getParentBlock() == block;
        }))
      return;
    builder.setInsertionPoint(block->getParentOp());
  }
}

Value ExprEmitter::compare(CmpIPredicate predicate, Value lhs, Value rhs) {
  return share(
      TypeID::get<arith::CmpIOp>(), lhs, rhs, static_cast<int64_t>(predicate),
      [&] { return arith::CmpIOp::create(builder, loc, predicate, lhs, rhs); });
}

Value ExprEmitter::share(TypeID op, Value lhs, Value rhs, int64_t variant,
                         function_ref<Value()> create) {
  Value &result = ops[{op, lhs, rhs, variant}];
  if (!result) {
    OpBuilder::InsertionGuard guard(builder);
    hoist({lhs, rhs});
    result = create();
  }
  return result;
}

Value ExprEmitter::emitConstant(int64_t value) {
  Value &result = constants[value];
  if (!result) {
    OpBuilder::InsertionGuard guard(builder);
    llvm::SaveAndRestore unfenced(limit, root);
    hoist({});
    result = arith::ConstantIndexOp::create(builder, loc, value);
  }
  return result;
}

Value ExprEmitter::emitOrigin(const SymbolScope::Origin &origin) {
  if (!origin.dim)
    return origin.value;
  return create<tensor::DimOp>(origin.value, emitConstant(*origin.dim));
}

Value ExprEmitter::emitDivisor(const Expr &divisor) {
  if (std::optional<int64_t> constant = divisor.getConstant())
    return emit(std::max<int64_t>(*constant, 1));
  return create<arith::MaxSIOp>(emit(divisor), emit(1));
}

Value ExprEmitter::emitDivision(const Atom &atom) {
  Value lhs = emit(atom.lhs);
  if (atom.rhs == 1)
    return lhs;
  Value rhs = emitDivisor(atom.rhs);
  // The flag tells a later scope that the division is exact.
  if (atom.kind == AtomKind::ExactDiv)
    return create<arith::DivSIOp>(lhs, rhs, /*isExact=*/true);
  bool isMod = atom.kind == AtomKind::Mod;
  if (provablyLessEqual(0, atom.lhs))
    return isMod ? create<arith::RemUIOp>(lhs, rhs)
                 : create<arith::DivUIOp>(lhs, rhs);
  Value quotient = create<arith::FloorDivSIOp>(lhs, rhs);
  if (!isMod)
    return quotient;
  return create<arith::SubIOp>(lhs, create<arith::MulIOp>(quotient, rhs));
}

Value ExprEmitter::emitAtom(const Atom &atom) {
  switch (atom.kind) {
  case AtomKind::Symbol:
    if (!symbols.contains(atom.id)) {
      llvm::SaveAndRestore unfenced(limit, root);
      symbols[atom.id] = getSymbol(atom);
    }
    return symbols.at(atom.id);
  case AtomKind::InductionVar:
    return ivs.at(atom.id);
  case AtomKind::FloorDiv:
  case AtomKind::ExactDiv:
  case AtomKind::Mod:
    return emitDivision(atom);
  case AtomKind::Min:
  case AtomKind::Max: {
    Value lhs = emit(atom.lhs), rhs = emit(atom.rhs);
    return atom.kind == AtomKind::Min ? create<arith::MinSIOp>(lhs, rhs)
                                      : create<arith::MaxSIOp>(lhs, rhs);
  }
  case AtomKind::Outside: {
    Value isInside = emitInside({atom.lhs, atom.rhs}), one = emitConstant(1);
    Value zero = emitConstant(0);
    return share(TypeID::get<arith::SelectOp>(), isInside, one, 0, [&] {
      return arith::SelectOp::create(builder, loc, isInside, zero, one);
    });
  }
  default:
    return emit(expandBoundary(atom));
  }
}

Value ExprEmitter::emitProduct(const Expr::Term &term) {
  Value result = term.coefficient == 1 ? Value() : emit(term.coefficient);
  for (const AtomRef &atom : term.factors) {
    Value factor = emitAtom(*atom);
    result = result ? create<arith::MulIOp>(factor, result) : factor;
  }
  return result;
}

static unsigned getNestingDepth(Value value) {
  unsigned depth = 0;
  for (Operation *op = value.getParentBlock()->getParentOp(); op;
       op = op->getParentOp())
    ++depth;
  return depth;
}

Value ExprEmitter::emit(const Expr &expr) {
  // Each induction variable is multiplied once, by a stride that no loop
  // recomputes.
  std::map<Expr, Expr, Expr::StructuralLess> strides;
  SmallVector<Value> addends;
  for (const Expr::Term &term : expr.getTerms()) {
    Expr varying = 1, stride = term.coefficient;
    for (const AtomRef &atom : term.factors) {
      Expr &part = atom->hasInductionVars ? varying : stride;
      part = part * Expr(atom);
    }
    if (varying.isConstant())
      addends.push_back(emitProduct(term));
    else
      strides[varying] = strides[varying] + stride;
  }
  for (const auto &[varying, stride] : strides) {
    Value value = emitProduct(varying.getTerms().front());
    addends.push_back(stride == 1 ? value
                                  : create<arith::MulIOp>(value, emit(stride)));
  }
  // Outer terms go first so that their sum hoists, and the constant goes last,
  // where it becomes part of an address.
  llvm::sort(addends, [](Value lhs, Value rhs) {
    return getNestingDepth(lhs) < getNestingDepth(rhs);
  });
  if (addends.empty() || expr.getConstantTerm() != 0)
    addends.push_back(emitConstant(expr.getConstantTerm()));
  Value sum = addends.front();
  for (Value addend : llvm::drop_begin(addends))
    sum = create<arith::AddIOp>(sum, addend);
  return sum;
}

SmallVector<Value> ExprEmitter::emit(ArrayRef<Expr> exprs) {
  return llvm::map_to_vector(exprs,
                             [&](const Expr &expr) { return emit(expr); });
}

OpFoldResult ExprEmitter::emitMixed(const Expr &expr) {
  if (std::optional<int64_t> constant = expr.getConstant())
    return builder.getIndexAttr(*constant);
  return emit(expr);
}

SmallVector<OpFoldResult> ExprEmitter::emitMixed(ArrayRef<Expr> exprs) {
  return llvm::map_to_vector(exprs,
                             [&](const Expr &expr) { return emitMixed(expr); });
}

Value ExprEmitter::emitInside(const RangeCheck &rangeCheck) {
  if (rangeCheck.size == kMaxInt)
    return compare(CmpIPredicate::sge, emit(rangeCheck.value), emit(0));
  // As an unsigned number, a negative value is above every size.
  Value value = emit(rangeCheck.value), size = emit(max(rangeCheck.size, 0));
  return compare(CmpIPredicate::ult, value, size);
}

Value ExprEmitter::emit(ArrayRef<RangeCheck> rangeChecks) {
  Value all = emitInside(rangeChecks.front());
  for (const RangeCheck &rangeCheck : rangeChecks.drop_front())
    all = create<arith::AndIOp>(all, emitInside(rangeCheck));
  return all;
}

Value ExprEmitter::emit(const Constraint &constraint) {
  // What cancels between the two sides need not be computed.
  Expr slack = constraint.rhs - constraint.lhs;
  bool cancels = constraint.kind != Constraint::Kind::Fits &&
                 slack.getComplexity() < constraint.lhs.getComplexity() +
                                             constraint.rhs.getComplexity();
  Value lhs = emit(cancels ? 0 : constraint.lhs);
  Value rhs = emit(cancels ? slack : constraint.rhs);
  bool isEqual = constraint.kind == Constraint::Kind::Equal;
  return compare(isEqual ? CmpIPredicate::eq : CmpIPredicate::sle, lhs, rhs);
}
