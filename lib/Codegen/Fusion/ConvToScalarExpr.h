//===- ConvToScalarExpr.h - Converts a light convolution --------*- C++ -*-===//

#ifndef REBLOCK_CODEGEN_FUSION_CONVTOSCALAREXPR_H
#define REBLOCK_CODEGEN_FUSION_CONVTOSCALAREXPR_H

#include "ScalarExpr.h"
#include "reblock/Dialect/SymbolScope.h"

namespace mlir::reblock {

/// The element at `coordinates` of a convolution or pooling that has few taps,
/// or whose vectors need shuffles. As a scalar expression it fuses with its
/// padding and its users. Fails for those whose limit is arithmetic, and for
/// any other `op`.
ScalarExprOrReason convertConvolution(Operation *op, ArrayRef<Expr> coordinates,
                                      SymbolScope &scope,
                                      InductionVarFactory &factory);

} // namespace mlir::reblock

#endif // REBLOCK_CODEGEN_FUSION_CONVTOSCALAREXPR_H
