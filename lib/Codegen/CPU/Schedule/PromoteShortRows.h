//===- PromoteShortRows.h - Joins dynamic rows that are short ---*- C++ -*-===//
//
// Space-to-batch distributes each row of its source over several planes. A tile
// cannot span rows of unknown length, so a short row gives each plane only a
// narrow store. In a plane the rows follow one another. Once they do so in a
// buffer too, without their borders, a chunk of them is one long row.
//
//===----------------------------------------------------------------------===//

#ifndef REBLOCK_CODEGEN_CPU_SCHEDULE_PROMOTESHORTROWS_H
#define REBLOCK_CODEGEN_CPU_SCHEDULE_PROMOTESHORTROWS_H

#include "Promotion.h"

namespace mlir::reblock {

/// `promotion` serves rows whose `length` is from 1 to `maxLength`.
struct ShortRows {
  Expr length;
  int64_t maxLength;
  Promotion promotion;
};

/// Fails unless `assignment` moves dynamic rows to or from planes. Where
/// `isSmall` holds, threads are kept from writing to the same planes.
std::optional<ShortRows> promoteShortRows(const Assignment &assignment,
                                          const CpuModel &model,
                                          const RangeCheck &isSmall,
                                          InductionVarFactory &factory);

} // namespace mlir::reblock

#endif // REBLOCK_CODEGEN_CPU_SCHEDULE_PROMOTESHORTROWS_H
