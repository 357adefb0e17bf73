//===- Concat.h - Builds concats and stacks ---------------------*- C++ -*-===//

#ifndef REBLOCK_IMPORT_BUILDERS_CONCAT_H
#define REBLOCK_IMPORT_BUILDERS_CONCAT_H

#include "Importer.h"

namespace mlir::reblock {

/// Joins `operands` along `axis`, which is inserted first if `isNewAxis`.
Value buildJoin(Importer &importer, SmallVector<Value> operands, int64_t axis,
                bool isNewAxis);

} // namespace mlir::reblock

#endif // REBLOCK_IMPORT_BUILDERS_CONCAT_H
