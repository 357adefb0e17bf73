//===- Rewrites.h - The parts of --reblock-optimize -------------*- C++ -*-===//
//
// Each function builds a replacement for one op, before it, or returns null.
// None erases anything, so that one `SymbolScope` serves the whole pass.
//
//===----------------------------------------------------------------------===//

#ifndef REBLOCK_TRANSFORMS_OPTIMIZE_REWRITES_H
#define REBLOCK_TRANSFORMS_OPTIMIZE_REWRITES_H

#include "Utils/Constants.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "reblock/Dialect/Reblock.h"
#include "reblock/Transforms/WindowOpInterface.h"

namespace mlir::reblock {

/// These keep the pass linear in the program.
constexpr unsigned kMaxChainLength = 10, kMaxChainComplexity = 200;

Value rejoinConcat(tensor::ConcatOp op, TensorBuilder &tensors);

/// Makes an elementwise op, a concat or a reduction read the sources of the
/// transposes before it.
Value sinkTransposes(Operation *op, TensorBuilder &tensors);

/// Says in a remark why it returns null.
Value foldDilatedConv(BatchToSpaceOp op, TensorBuilder &tensors);
/// The same, but it passes the reason to `report`.
Value tryFoldDilatedConv(BatchToSpaceOp op, TensorBuilder &tensors,
                         function_ref<void(const Twine &)> report);

/// The space-to-batch form of one dilated op. It is null if there is none.
Value expandDilatedOp(WindowOpInterface op, TensorBuilder &tensors);

/// Replaces the longest chain that ends in `op` and equals at most one named
/// op. Ops that were tried and rejected are left in `discarded`.
Value simplifyChain(MovementOpInterface op, TensorBuilder &tensors,
                    Region &discarded);

} // namespace mlir::reblock

#endif // REBLOCK_TRANSFORMS_OPTIMIZE_REWRITES_H
