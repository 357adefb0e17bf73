//===- LinalgToScalarExpr.h - Converts a linalg payload ---------*- C++ -*-===//

#ifndef REBLOCK_CODEGEN_FUSION_LINALGTOSCALAREXPR_H
#define REBLOCK_CODEGEN_FUSION_LINALGTOSCALAREXPR_H

#include "ScalarExpr.h"
#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "reblock/Dialect/SymbolScope.h"

namespace mlir::reblock {

/// What the body of `op` yields where its loops are at `coordinates`, and part
/// `part` of that if it is complex. `init`, if given, is the output so far.
/// Understands scalar arithmetic, and the index arithmetic, range checks and
/// sums around a `tensor.extract` that the linalg lowering writes.
ScalarExprOrReason convertPayload(linalg::LinalgOp op,
                                  ArrayRef<Expr> coordinates, const Expr &part,
                                  SymbolScope &scope,
                                  InductionVarFactory &factory,
                                  const ScalarExpr *init = nullptr);

} // namespace mlir::reblock

#endif // REBLOCK_CODEGEN_FUSION_LINALGTOSCALAREXPR_H
