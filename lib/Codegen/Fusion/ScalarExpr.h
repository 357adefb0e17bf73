//===- ScalarExpr.h - The value of one element of a kernel ------*- C++ -*-===//

#ifndef REBLOCK_CODEGEN_FUSION_SCALAREXPR_H
#define REBLOCK_CODEGEN_FUSION_SCALAREXPR_H

#include "mlir/IR/OpDefinition.h"
#include "reblock/Algebra/IterationDomain.h"

#include <expected>

namespace mlir::reblock {

/// A tree whose leaves read tensors at positions that depend on induction
/// variables.
struct ScalarExpr {
  enum class Kind : uint8_t {
    /// The element of `tensor` at `coordinates`. A finished kernel has one
    /// coordinate: the position in memory, which has at least `size` lanes.
    /// Without a
    /// tensor, the memory is the kernel's own buffer.
    Load,
    /// `scalar`, or part `part` of it if it is complex.
    Scalar,
    /// Operand 0 where `rangeChecks` hold, and operand 1 elsewhere. The loads
    /// of operand 0 may be out of bounds elsewhere, but those of operand 1
    /// never are.
    Select,
    /// The result of the last of `ops`. Each of `inputs` stands for the operand
    /// at its index.
    Compute,
    /// Zero plus the operand at each iteration of `reductions`, in `sumOrder`.
    /// The
    /// two types may differ if they have the same accumulator.
    Reduction,
  };

  static ScalarExpr getLoad(Value tensor, ArrayRef<Expr> coordinates);
  /// The element of the kernel's own buffer at `address`.
  static ScalarExpr getScratchLoad(Type laneType, const Expr &address);
  /// A null `scalar` is zero. A complex one is chosen from by `part`.
  static ScalarExpr getScalar(OpFoldResult scalar, Type type, const Expr &part);
  static ScalarExpr getSelect(ArrayRef<RangeCheck> rangeChecks,
                              ScalarExpr inside, ScalarExpr outside);
  static ScalarExpr getReduction(ArrayRef<InductionVar> reductions,
                                 ScalarExpr addend,
                                 SumOrder order = SumOrder::RowMajor);

  /// Visits this node, and then the nodes below it.
  void walk(function_ref<void(ScalarExpr &)> visit);
  void walk(function_ref<void(const ScalarExpr &)> visit) const;
  unsigned count(Kind expected) const;
  /// The most nodes for which `matches` holds that one element evaluates.
  unsigned
  countPerElement(function_ref<bool(const ScalarExpr &)> matches) const;
  /// Whether this is a select between two sources, as for a concat.
  bool choosesSource() const {
    return kind == Kind::Select && operands[1].count(Kind::Load) != 0;
  }
  /// Whether this is a constant with no bit set.
  bool isZero() const;
  bool isInReductionExtent(unsigned iv) const;
  /// Removes the range checks that are decided, joins those with one fill, and
  /// moves those out of a sum that hold for all its addends or for none.
  void simplify();

  Kind kind;
  /// A signless integer or a float. A complex element is two of its parts.
  Type type;
  std::vector<ScalarExpr> operands = {};

  Value tensor = {};
  SmallVector<Expr, 1> coordinates = {};
  Expr size = {};
  OpFoldResult scalar = {};
  unsigned part = 0;
  SmallVector<RangeCheck, 0> rangeChecks = {};
  SmallVector<Operation *, 1> ops = {};
  SmallVector<Value, 2> inputs = {};
  SmallVector<InductionVar, 0> reductions = {};
  SumOrder sumOrder = SumOrder::RowMajor;
};

/// A scalar expression, or the reason why an op has none.
using ScalarExprOrReason = std::expected<ScalarExpr, std::string>;

/// The type of the lanes in which elements of `elementType` are moved.
Type getLaneType(Type elementType);

/// At each iteration of `domain`, the element at `dest` is set to `scalarExpr`.
struct Assignment {
  IterationDomain domain;
  Expr dest;
  ScalarExpr scalarExpr;
  /// What is known wherever this runs.
  Assumptions assumptions = Assumptions();

  /// Everything that depends on the induction variables, apart from the
  /// domain's own range checks.
  SmallVector<Expr *> getExprs();
  /// The same, with those range checks.
  SmallVector<Expr *> getAllExprs();
  void simplify(InductionVarFactory &factory,
                unsigned maxSplitsWithoutProgress = 0);
  /// Rewrites every expression, and each induction variable's extent, for where
  /// `facts` hold.
  void specialize(const Assumptions &facts);
  /// Whether the domain provably has no iteration.
  bool isEmpty() const;
};

Expr countIterations(ArrayRef<InductionVar> ivs);
/// The position of the current iteration of `ivs` among all of them.
Expr getRowMajorIndex(ArrayRef<InductionVar> ivs);
bool areStatic(ArrayRef<InductionVar> ivs);
bool dependsOnAny(const RangeCheck &rangeCheck, ArrayRef<InductionVar> ivs);
/// Whether `rangeCheck` fails at every iteration.
bool provablyFails(const RangeCheck &rangeCheck);

} // namespace mlir::reblock

#endif // REBLOCK_CODEGEN_FUSION_SCALAREXPR_H
