//===- TileSizes.h - Tiles for long and short extents -----------*- C++ -*-===//

#ifndef REBLOCK_CODEGEN_CPU_SCHEDULE_TILESIZES_H
#define REBLOCK_CODEGEN_CPU_SCHEDULE_TILESIZES_H

#include "LoopNest.h"

namespace mlir::reblock {

/// Loops around the tile that `chooseTile` gives. If a dynamic extent may be
/// shorter than that, a choice among ever smaller tiles.
LoopNest tileForAnySize(Assignment assignment, SmallVector<int64_t> limits,
                        const TileContext &context);

} // namespace mlir::reblock

#endif // REBLOCK_CODEGEN_CPU_SCHEDULE_TILESIZES_H
