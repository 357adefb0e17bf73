//===- BodyChecks.h - Checks the accesses of a linalg op --------*- C++ -*-===//
//
// A check inside the body would keep the op out of kernels and off threads. So
// an index or divisor that is not proved valid is checked before the op, by a
// copy of only the ops that compute it, in only the loops that it depends on.
// That copy is skipped at run time where the index's bounds are in range.
//
//===----------------------------------------------------------------------===//

#ifndef REBLOCK_CODEGEN_CHECKS_BODYCHECKS_H
#define REBLOCK_CODEGEN_CHECKS_BODYCHECKS_H

#include "Preconditions.h"
#include "Utils/IndexReader.h"
#include "llvm/ADT/SmallBitVector.h"

namespace mlir::reblock {

class BodyChecker {
public:
  /// `emitter` inserts before `op`, and takes its symbols from `scope`.
  BodyChecker(linalg::LinalgOp op, ExprEmitter &emitter, SymbolScope &scope,
              InductionVarFactory &factory);

  /// Checks all that does not depend on tensor data: that the operands agree on
  /// each loop's extent, their indexing maps, and the body's preconditions.
  void emitSizeChecks();
  /// The preconditions that `emitSizeChecks` leaves.
  SmallVector<Precondition> getDataPreconditions();
  void emitCheck(const Precondition &precondition);

private:
  /// What a precondition's operand, and the control flow around it, is computed
  /// from.
  struct Slice {
    llvm::SmallBitVector loops;
    bool readsData = false;
    /// False if it depends on what earlier iterations computed.
    bool isHoistable = true;
    DenseSet<Value> visited = {};
  };

  Slice getSlice(const Precondition &precondition);
  void addToSlice(Value value, Slice &slice);
  Value cloneSlice(Value value, ValueRange at, IRMapping &mapping);
  /// Clones the branches and loops of the body that enclose `nested`, and moves
  /// the builder into them.
  void enterControlFlow(Operation *nested, ValueRange at, IRMapping &mapping);

  void checkOperandMap(OpOperand &operand, ShapeRule &rule);
  Expr getSize(const Precondition &precondition);
  bool isProved(const Precondition &precondition);
  /// Enters the loops `used`, unless the op has no iteration, or the bounds of
  /// `index` are inside `size`. Returns a value for each loop.
  SmallVector<Value> enterLoops(const llvm::SmallBitVector &used,
                                const std::optional<Expr> &index,
                                const Expr &size);

  linalg::LinalgOp op;
  ExprEmitter &emitter;
  OpBuilder &builder;
  Location loc;
  SymbolScope &scope;
  SmallVector<InductionVar> loops;
  SmallVector<Expr> coordinates;
  IndexReader indices;
  /// Those that are not proved, in program order.
  SmallVector<Precondition> preconditions;
};

} // namespace mlir::reblock

#endif // REBLOCK_CODEGEN_CHECKS_BODYCHECKS_H
