//===- Casts.h - Builds conversions of element types ------------*- C++ -*-===//

#ifndef REBLOCK_IMPORT_BUILDERS_CASTS_H
#define REBLOCK_IMPORT_BUILDERS_CASTS_H

#include "Importer.h"

namespace mlir::reblock {

/// A float saturates to an integer.
Value buildCast(Importer &importer, Value source, Type elementType);

} // namespace mlir::reblock

#endif // REBLOCK_IMPORT_BUILDERS_CASTS_H
