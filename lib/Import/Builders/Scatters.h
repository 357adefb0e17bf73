//===- Scatters.h - Builds writes at computed indices -----------*- C++ -*-===//

#ifndef REBLOCK_IMPORT_BUILDERS_SCATTERS_H
#define REBLOCK_IMPORT_BUILDERS_SCATTERS_H

#include "Gathers.h"

namespace mlir::reblock {

// Each returns `dest` with `updates` in the elements that the matching gather
// would read. Of equal indices, the last one holds.

Value buildScatterND(Importer &importer, Value dest, Value indices,
                     Value updates, NegativeIndex negative);
Value buildPutAlongAxis(Importer &importer, Value dest, Value indices,
                        Value updates, int64_t axis);

} // namespace mlir::reblock

#endif // REBLOCK_IMPORT_BUILDERS_SCATTERS_H
