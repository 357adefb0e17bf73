//===- SymbolScope.h - From SSA values to expressions -----------*- C++ -*-===//

#ifndef REBLOCK_DIALECT_SYMBOLSCOPE_H
#define REBLOCK_DIALECT_SYMBOLSCOPE_H

#include "mlir/IR/OpDefinition.h"
#include "reblock/Algebra/Expr.h"

namespace mlir::reblock {

/// Describes tensor sizes and index values as expressions, and remembers what
/// each symbol stands for. It caches by value, so it must not outlive the
/// erasure of an op that it has seen.
class SymbolScope {
public:
  /// Through how many producers a value is traced. Past that it is a symbol,
  /// which keeps the cost of a query bounded.
  enum class Reach : uint8_t { Local = 0, Operands = 1, Producers = 24 };
  /// Whether the shape rules may be taken to hold.
  enum class Rules : uint8_t { Unchecked, Hold };

  /// An index value, or with `dim` one size of a tensor.
  struct Origin {
    Value value;
    std::optional<unsigned> dim;
  };

  SymbolScope(Reach reach, Rules rules) : reach(reach), rules(rules) {}

  bool rulesHold() const { return rules == Rules::Hold; }
  SmallVector<Expr> getSizes(Value tensor);
  Expr getIndex(OpFoldResult index);
  /// A block, padding, offset or size, which no valid op has negative.
  Expr getParameter(OpFoldResult parameter);
  SmallVector<Expr> getParameters(ArrayRef<OpFoldResult> parameters);
  /// Records that `value` was computed from `expr`.
  void define(Value value, const Expr &expr) { indices[value] = expr; }
  /// Records that `tensor` is known to have these sizes.
  void define(Value tensor, ArrayRef<Expr> known) {
    sizes[tensor].assign(known.begin(), known.end());
  }
  /// Finds the sizes of the results of `op`. Visiting ops in program order lets
  /// the scope trace chains of any length.
  void visit(Operation *op);

  const Origin &getOrigin(const Atom &symbol) const {
    return origins[symbol.id];
  }

  /// Whether `expr` is made of constants and tensor sizes alone.
  bool isMadeOfSizes(const Expr &expr) const;

private:
  Expr getSymbol(Origin origin, int64_t min);
  bool canTrace(Value value) const;
  std::optional<Expr> traceIndex(Operation *producer);
  SmallVector<Expr> traceSizes(OpResult tensor);

  Reach reach;
  Rules rules;
  unsigned depth = 0;
  SmallVector<Origin> origins;
  DenseMap<std::pair<Value, int64_t>, unsigned> symbolIds;
  DenseMap<Value, SmallVector<Expr, 0>> sizes;
  DenseMap<Value, Expr> indices;
};

/// Whether `op` is a binary `arith` op on `index`.
bool isIndexArithmetic(Operation *op);
/// The value of such an op, if an expression can say it.
std::optional<Expr> applyIndexArithmetic(Operation *op, const Expr &lhs,
                                         const Expr &rhs);

/// The shape of a tensor type with these sizes.
SmallVector<int64_t> getStaticShape(ArrayRef<Expr> sizes);

} // namespace mlir::reblock

#endif // REBLOCK_DIALECT_SYMBOLSCOPE_H
