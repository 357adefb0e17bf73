//===- ExprEmitter.h - From expressions to SSA values -----------*- C++ -*-===//

#ifndef REBLOCK_DIALECT_EXPREMITTER_H
#define REBLOCK_DIALECT_EXPREMITTER_H

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "reblock/Algebra/IndexMap.h"
#include "reblock/Dialect/ShapeRule.h"
#include "llvm/Support/SaveAndRestore.h"

#include <map>

namespace mlir::reblock {

/// Emits expressions as `arith` ops on `index`. Each op is emitted once, in the
/// outermost block that has its operands, but no further out than the block in
/// which the builder started. The builder may only move forward.
class ExprEmitter {
  using OpCache = DenseMap<std::tuple<TypeID, Value, Value, int64_t>, Value>;

public:
  using SymbolFn = std::function<Value(const Atom &)>;

  /// Takes symbols from the values that they stand for in `scope`.
  ExprEmitter(OpBuilder &builder, Location loc, const SymbolScope &scope);
  ExprEmitter(OpBuilder &builder, Location loc, SymbolFn getSymbol);

  OpBuilder &getBuilder() const { return builder; }
  Location getLoc() const { return loc; }
  void bind(const InductionVar &iv, Value value) { ivs[iv.id] = value; }

  Value emit(const Expr &expr);
  SmallVector<Value> emit(ArrayRef<Expr> exprs);
  /// Like `emit`, but at least 1. A division may be hoisted above the check or
  /// the branch that makes its divisor positive.
  Value emitDivisor(const Expr &divisor);
  /// Like `emit`, but leaves constants as attributes.
  OpFoldResult emitMixed(const Expr &expr);
  SmallVector<OpFoldResult> emitMixed(ArrayRef<Expr> exprs);

  /// These return an `i1` that is true if the conditions hold.
  Value emit(ArrayRef<RangeCheck> rangeChecks);
  Value emit(const Constraint &constraint);

  /// Emits a pure op with two operands, shared and hoisted like the rest.
  template <typename OpTy, typename... Flags>
  Value create(Value lhs, Value rhs, Flags... flags) {
    return share(TypeID::get<OpTy>(), lhs, rhs, sizeof...(flags), [&] {
      return OpTy::create(builder, loc, lhs, rhs, flags...);
    });
  }
  Value compare(arith::CmpIPredicate predicate, Value lhs, Value rhs);

  /// While this lives, arithmetic stays inside the builder's present block.
  class Fence {
  public:
    explicit Fence(ExprEmitter &emitter)
        : limit(emitter.limit, emitter.builder.getInsertionBlock()),
          ops(emitter.ops) {}

  private:
    llvm::SaveAndRestore<Block *> limit;
    llvm::SaveAndRestore<OpCache> ops;
  };

private:
  Value share(TypeID op, Value lhs, Value rhs, int64_t variant,
              function_ref<Value()> create);
  /// Moves the builder out of the blocks that define none of `operands`.
  void hoist(ArrayRef<Value> operands);
  Value emitConstant(int64_t value);
  Value emitOrigin(const SymbolScope::Origin &origin);
  Value emitAtom(const Atom &atom);
  Value emitDivision(const Atom &atom);
  Value emitProduct(const Expr::Term &term);
  Value emitInside(const RangeCheck &rangeCheck);

  OpBuilder &builder;
  Location loc;
  Block *root, *limit;
  SymbolFn getSymbol;
  DenseMap<unsigned, Value> ivs, symbols;
  std::map<int64_t, Value> constants;
  OpCache ops;
};

} // namespace mlir::reblock

#endif // REBLOCK_DIALECT_EXPREMITTER_H
