//===- Strides.h - The memory strides of each loop --------------*- C++ -*-===//

#ifndef REBLOCK_CODEGEN_TILE_STRIDES_H
#define REBLOCK_CODEGEN_TILE_STRIDES_H

#include "../Fusion/ScalarExpr.h"

namespace mlir::reblock {

/// The distance, in elements, that one step of an induction variable moves an
/// address.
struct Stride {
  /// A magnitude. Zero if the address does not depend on the induction
  /// variable.
  int64_t estimate;
  /// Whether the estimate is exact, and the same for every step.
  bool isStatic;
};

/// The strides of a kernel's induction variables away from its borders.
class Strides {
public:
  explicit Strides(const Assignment &assignment);

  Stride getDest(const InductionVar &iv) const { return get(dest, iv); }
  /// One stride for each load.
  SmallVector<Stride> getSources(const InductionVar &iv) const;
  /// The least source stride that is not zero, if there is one.
  std::optional<int64_t> getLeastSource(const InductionVar &iv) const;
  /// Whether a step is known to move less than `length` on some side, but
  /// moves.
  bool isShort(const InductionVar &iv, int64_t length) const;
  /// Whether a step of `outer` goes to the end of `inner`, a run on both sides.
  bool continues(const InductionVar &outer, const InductionVar &inner) const;

private:
  static Stride get(const Expr &address, const InductionVar &iv);

  Expr dest;
  SmallVector<Expr> sources;
};

/// The size of the widest lane in `scalarExpr`, sums included.
int64_t getLaneBytes(const ScalarExpr &scalarExpr);

} // namespace mlir::reblock

#endif // REBLOCK_CODEGEN_TILE_STRIDES_H
