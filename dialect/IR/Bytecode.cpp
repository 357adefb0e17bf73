//===- Bytecode.cpp - The versions of the dialect's bytecode --------------===//
//
// Version 1 stores no version number. Version 2 adds the `layout` and `order`
// of the patch ops, after their other properties.
//
//===----------------------------------------------------------------------===//

#include "reblock/Dialect/Reblock.h"

#include "mlir/Bytecode/BytecodeImplementation.h"
#include "mlir/Bytecode/Encoding.h"

using namespace mlir;
using namespace mlir::reblock;

static constexpr uint64_t kFormatVersion = 2;

namespace {
struct ReblockVersion : DialectVersion {};

struct ReblockBytecodeInterface final : BytecodeDialectInterface {
  explicit ReblockBytecodeInterface(Dialect *dialect)
      : BytecodeDialectInterface(dialect) {}

  void writeVersion(DialectBytecodeWriter &writer) const final {
    writer.writeVarInt(kFormatVersion);
  }

  std::unique_ptr<DialectVersion>
  readVersion(DialectBytecodeReader &reader) const final {
    uint64_t version = 0;
    if (failed(reader.readVarInt(version)))
      return nullptr;
    if (version <= kFormatVersion)
      return std::make_unique<ReblockVersion>();
    reader.emitError("expected reblock IR of format version ")
        << kFormatVersion << " or earlier, but got version " << version
        << "; upgrade reblock";
    return nullptr;
  }
};
} // namespace

void ReblockDialect::addBytecodeInterface() {
  addInterfaces<ReblockBytecodeInterface>();
}

/// Calls `visit` on the attributes that follow `dilations` in version 1.
template <typename Properties>
static bool visitGeometry(Properties &properties, auto visit) {
  bool isValid = visit(properties.padding) && visit(properties.static_high) &&
                 visit(properties.static_low);
  if constexpr (requires { properties.static_sizes; })
    isValid = isValid && visit(properties.static_sizes);
  return isValid && visit(properties.strides) && visit(properties.window);
}

static bool hasNativeSegmentSizes(uint64_t bytecodeVersion) {
  return bytecodeVersion >= bytecode::kNativePropertiesODSSegmentSize;
}

template <typename Properties>
static LogicalResult readPatchProperties(DialectBytecodeReader &reader,
                                         Properties &properties) {
  auto read = [&](auto &attribute) {
    return succeeded(reader.readAttribute(attribute));
  };
  MutableArrayRef<int32_t> segmentSizes(properties.operandSegmentSizes);
  bool isNative = hasNativeSegmentSizes(reader.getBytecodeVersion());
  if (!read(properties.dilations))
    return failure();
  if (!isNative) {
    DenseI32ArrayAttr stored;
    if (!read(stored))
      return failure();
    if (stored.size() != std::ssize(segmentSizes))
      return reader.emitError("expected ")
             << segmentSizes.size() << " operand segments, but got "
             << stored.size();
    llvm::copy(stored.asArrayRef(), segmentSizes.begin());
  }
  if (!visitGeometry(properties, read) ||
      (isNative && failed(reader.readSparseArray(segmentSizes))))
    return failure();
  if (failed(reader.getDialectVersion<ReblockDialect>()))
    return success();
  return failure(failed(reader.readOptionalAttribute(properties.layout)) ||
                 failed(reader.readOptionalAttribute(properties.order)));
}

template <typename Properties>
static void writePatchProperties(DialectBytecodeWriter &writer,
                                 Properties &properties) {
  ArrayRef<int32_t> segmentSizes(properties.operandSegmentSizes);
  bool isNative = hasNativeSegmentSizes(writer.getBytecodeVersion());
  writer.writeAttribute(properties.dilations);
  if (!isNative)
    writer.writeAttribute(DenseI32ArrayAttr::get(
        properties.dilations.getContext(), segmentSizes));
  visitGeometry(properties, [&](Attribute attribute) {
    writer.writeAttribute(attribute);
    return true;
  });
  if (isNative)
    writer.writeSparseArray(segmentSizes);
  writer.writeOptionalAttribute(properties.layout);
  writer.writeOptionalAttribute(properties.order);
}

LogicalResult ExtractPatchesOp::readProperties(DialectBytecodeReader &reader,
                                               OperationState &state) {
  return readPatchProperties(reader, state.getOrAddProperties<Properties>());
}

void ExtractPatchesOp::writeProperties(DialectBytecodeWriter &writer) {
  writePatchProperties(writer, getProperties());
}

LogicalResult AccumulatePatchesOp::readProperties(DialectBytecodeReader &reader,
                                                  OperationState &state) {
  return readPatchProperties(reader, state.getOrAddProperties<Properties>());
}

void AccumulatePatchesOp::writeProperties(DialectBytecodeWriter &writer) {
  writePatchProperties(writer, getProperties());
}
