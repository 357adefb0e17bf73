//===- PlanPrinter.h - Prints the parts of a plan ---------------*- C++ -*-===//

#ifndef REBLOCK_CODEGEN_TILE_PLANPRINTER_H
#define REBLOCK_CODEGEN_TILE_PLANPRINTER_H

#include "Tile.h"

#include <map>

namespace mlir::reblock {

/// Numbers induction variables, symbols and tensors in the order in which they
/// are printed, so that equal plans print alike whatever ops they came from.
class PlanPrinter {
public:
  explicit PlanPrinter(raw_ostream &os) : os(os) {}

  void print(const Expr &expr) { os << rename(expr); }
  /// `d0 < 4, d1 < s0`
  void print(ArrayRef<InductionVar> ivs);
  /// `0 <= d0 - 1 < 4 and ...`
  void print(ArrayRef<RangeCheck> rangeChecks);
  /// `out[d0] = in0[d0 + 1]`, on a line of its own.
  void print(const Assignment &assignment, unsigned indent);
  /// A line for each long size that was printed as a symbol.
  void printDefinitions(unsigned indent);
  /// A line with the tile's size and cost, and one with what it computes.
  void print(const Tile &tile, const Assignment &assignment, unsigned indent);

  /// `in0[d0]`, or an element of the result if `tensor` is null.
  void printElement(Value tensor, const Expr &address);

  /// What assignments are printed to write to.
  StringRef destName = "out";

private:
  void print(const ScalarExpr &scalarExpr);
  Expr rename(const Expr &expr);

  raw_ostream &os;
  DenseMap<unsigned, unsigned> ivNames;
  /// Symbols, and the long sizes that are printed as symbols.
  std::map<Expr, unsigned, Expr::StructuralLess> symbolNames;
  SmallVector<std::pair<Expr, Expr>> definitions;
  DenseMap<Value, unsigned> valueNames;
};

} // namespace mlir::reblock

#endif // REBLOCK_CODEGEN_TILE_PLANPRINTER_H
