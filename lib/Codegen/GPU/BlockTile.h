//===- BlockTile.h - A tile through shared memory ---------------*- C++ -*-===//
//
// A thread block takes a box of the iterations, with long runs on both sides.
// Its threads evaluate the scalar expression in the order of the source, and
// put the values into shared memory. After a barrier they write the box's rows
// to the result. What is promoted is the result, so any scalar expression will
// do.
//
//===----------------------------------------------------------------------===//

#ifndef REBLOCK_CODEGEN_GPU_BLOCKTILE_H
#define REBLOCK_CODEGEN_GPU_BLOCKTILE_H

#include "ThreadTile.h"

namespace mlir::reblock {

struct BlockTile {
  /// Thread blocks take these in row-major order.
  SmallVector<InductionVar> loops;
  /// The tile's size along each loop of the assignment.
  SmallVector<int64_t> shape;
  int64_t sharedBytes;
  /// Stands for the lanes by which the result starts past an aligned address.
  InductionVar misalignment;
  /// Computes the tile into shared memory, in the order of the source.
  ThreadTile copyIn;
  /// Writes the aligned vectors of the result's rows, and then their ends.
  ThreadTile copyVectors;
  std::optional<ThreadTile> copyEnds;
  /// Where dynamic sizes fill enough of the tile.
  Predicate predicate;
};

/// Fails if the result has no contiguous rows, or `assignment` has a sum. With
/// `isAligned`, each buffer has the widest access's alignment.
std::optional<BlockTile> planBlockTile(const Assignment &assignment,
                                       bool isAligned,
                                       InductionVarFactory &factory);

} // namespace mlir::reblock

#endif // REBLOCK_CODEGEN_GPU_BLOCKTILE_H
