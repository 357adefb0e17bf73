//===- Blocks.h - Builds the batch, depth and pad ops -----------*- C++ -*-===//

#ifndef REBLOCK_BUILDERS_BLOCKS_H
#define REBLOCK_BUILDERS_BLOCKS_H

#include "Importer.h"

namespace mlir::reblock {

/// Whether an op goes from space to batch or depth, or back.
enum class Direction : uint8_t { FromSpace, ToSpace };

/// The amounts before and after each dimension.
struct LowAndHigh {
  SmallVector<OpFoldResult> low, high;
};

Value buildBatchOp(Importer &importer, Direction direction, Value source,
                   ArrayRef<Expr> block, const LowAndHigh &amounts);
/// With a square block, on a source of rank 4.
Value buildDepthOp(Importer &importer, Direction direction, Value source,
                   int64_t blockSize, Layout layout = Layout::ChannelsLast,
                   ChannelOrder order = ChannelOrder::DCR);
/// A pad whose negative amounts crop.
Value buildSignedPad(Importer &importer, Value source, ArrayRef<Expr> low,
                     ArrayRef<Expr> high, PadMode mode, Value fill);
/// NumPy's `roll`.
Value buildRoll(Importer &importer, Value source, ArrayRef<Expr> shifts,
                ArrayRef<int64_t> axes);

} // namespace mlir::reblock

#endif // REBLOCK_BUILDERS_BLOCKS_H
