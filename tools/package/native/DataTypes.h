//===- DataTypes.h - The element types of arrays ----------------*- C++ -*-===//

#ifndef REBLOCK_TOOLS_PACKAGE_DATATYPES_H
#define REBLOCK_TOOLS_PACKAGE_DATATYPES_H

#include "mlir/IR/Types.h"

#include <dlpack/dlpack.h>

namespace mlir::reblock::python {

struct DataType {
  /// These throw unless there is such a type.
  static const DataType &get(DLDataType dlpack);
  static const DataType &get(StringRef name);
  static const DataType &get(Type elementType);

  /// Returns null instead.
  static const DataType *find(StringRef name);

  Type getElementType(MLIRContext *context) const;
  /// Whether NumPy has the type without `ml_dtypes`.
  bool isBuiltIn() const {
    return name != "bfloat16" && !name.starts_with("float8");
  }

  /// In NumPy, `ml_dtypes` and PyTorch.
  StringRef name;
  StringRef mlirName;
  DLDataType dlpack = {};
};

} // namespace mlir::reblock::python

#endif // REBLOCK_TOOLS_PACKAGE_DATATYPES_H
