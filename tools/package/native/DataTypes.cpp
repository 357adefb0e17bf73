//===- DataTypes.cpp - The element types of arrays ------------------------===//

#include "DataTypes.h"

#include "mlir/AsmParser/AsmParser.h"
#include "reblock/Codegen/DLPack.h"
#include "reblock/Dialect/ElementTypes.h"
#include "llvm/Support/FormatVariadic.h"

#include <nanobind/nanobind.h>

using namespace mlir;
using namespace mlir::reblock;
using namespace mlir::reblock::python;

static DLDataType getDLPackType(Type type) {
  std::optional<uint8_t> code = getDLPackTypeCode(type);
  return {code.value_or(0),
          static_cast<uint8_t>(code ? 8 * getElementBytes(type) : 0), 1};
}

static std::vector<DataType> createDataTypes() {
  std::vector<DataType> types{{"float32", "f32"},
                              {"float64", "f64"},
                              {"float16", "f16"},
                              {"bfloat16", "bf16"},
                              {"bool", "i1"},
                              {"int8", "i8"},
                              {"int16", "i16"},
                              {"int32", "i32"},
                              {"int64", "i64"},
                              {"uint8", "ui8"},
                              {"uint16", "ui16"},
                              {"uint32", "ui32"},
                              {"uint64", "ui64"},
                              {"complex64", "complex<f32>"},
                              {"complex128", "complex<f64>"},
                              {"float8_e3m4", "f8E3M4"},
                              {"float8_e4m3", "f8E4M3"},
                              {"float8_e4m3b11fnuz", "f8E4M3B11FNUZ"},
                              {"float8_e4m3fn", "f8E4M3FN"},
                              {"float8_e4m3fnuz", "f8E4M3FNUZ"},
                              {"float8_e5m2", "f8E5M2"},
                              {"float8_e5m2fnuz", "f8E5M2FNUZ"},
                              {"float8_e8m0fnu", "f8E8M0FNU"}};
  MLIRContext context(MLIRContext::Threading::DISABLED);
  for (DataType &type : types)
    type.dlpack = getDLPackType(type.getElementType(&context));
  return types;
}

static ArrayRef<DataType> getDataTypes() {
  static const std::vector<DataType> types = createDataTypes();
  return types;
}

const DataType &DataType::get(DLDataType dlpack) {
  for (const DataType &type : getDataTypes())
    if (type.dlpack.code == dlpack.code && type.dlpack.bits == dlpack.bits &&
        dlpack.lanes == 1)
      return type;
  throw nanobind::type_error(
      llvm::formatv("elements of DLPack type code {0}, with {1} bits and {2} "
                    "lanes, are not supported",
                    +dlpack.code, +dlpack.bits, dlpack.lanes)
          .str()
          .c_str());
}

const DataType *DataType::find(StringRef name) {
  for (const DataType &type : getDataTypes())
    if (type.name == name)
      return &type;
  return nullptr;
}

const DataType &DataType::get(StringRef name) {
  if (const DataType *type = find(name))
    return *type;
  throw nanobind::type_error(
      ("elements of type " + name + " are not supported").str().c_str());
}

const DataType &DataType::get(Type elementType) {
  return get(getDLPackType(elementType));
}

Type DataType::getElementType(MLIRContext *context) const {
  return parseType(mlirName, context);
}
