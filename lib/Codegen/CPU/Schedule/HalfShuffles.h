//===- HalfShuffles.h - Shuffles within each half of a vector ---*- C++ -*-===//
//
// AVX2 shuffles bytes and words only within each half of a vector, but loads a
// half almost for free. Where the upper halves of a tile repeat the pattern of
// the lower ones, both can follow one plan for the half width.
//
//===----------------------------------------------------------------------===//

#ifndef REBLOCK_CPU_SCHEDULE_HALFSHUFFLES_H
#define REBLOCK_CPU_SCHEDULE_HALFSHUFFLES_H

#include "../../Tile/ShufflePlan.h"

#include <optional>

namespace mlir::reblock {

/// Plans `vectors`, all of `width` lanes, so that no lane changes its half.
std::optional<ShufflePlan> planInHalves(ArrayRef<std::vector<Element>> vectors,
                                        unsigned width);

} // namespace mlir::reblock

#endif // REBLOCK_CPU_SCHEDULE_HALFSHUFFLES_H
