//===- Call.cpp - Calls compiled code on arrays ---------------------------===//

#include "Call.h"

#include "mlir/IR/TypeUtilities.h"
#include "reblock/Codegen/DLPack.h"
#include "reblock/Dialect/ElementTypes.h"
#include "reblock/Dialect/ShapeRule.h"

using namespace mlir;
using namespace mlir::reblock;

using llvm::Expected;

llvm::Error reblock::toError(const char *message) {
  return message ? llvm::createStringError(Twine(message))
                 : llvm::Error::success();
}

std::vector<DLTensor> reblock::describe(ArrayRef<Array> arrays) {
  std::vector<DLTensor> tensors;
  for (const Array &array : arrays) {
    RankedTensorType type = array.getType();
    Type element = type.getElementType();
    DLTensor &tensor = tensors.emplace_back();
    tensor.data = array.getBytes().data();
    tensor.device = {kDLCPU, 0};
    tensor.ndim = static_cast<int>(type.getRank());
    tensor.dtype = {getDLPackTypeCode(element).value_or(0),
                    static_cast<uint8_t>(8 * getElementBytes(element)), 1};
    tensor.shape = const_cast<int64_t *>(type.getShape().data());
  }
  return tensors;
}

Expected<std::vector<Array>>
reblock::allocateOutputs(const Executable &executable, ArrayRef<Array> inputs) {
  ArrayRef<Type> types = executable.getSignature().type.getResults();
  std::vector<std::array<int64_t, kMaxRank>> sizes(types.size());
  std::vector<DLTensor> tensors(types.size());
  for (auto [tensor, shape] : llvm::zip_equal(tensors, sizes))
    tensor.shape = shape.data();
  if (llvm::Error error = toError(
          executable.computeShapes(describe(inputs).data(), tensors.data())))
    return error;
  std::vector<Array> outputs;
  for (auto [tensor, type] : llvm::zip_equal(tensors, types)) {
    Expected<Array> array = Array::allocate(RankedTensorType::get(
        ArrayRef(tensor.shape, tensor.ndim), getElementTypeOrSelf(type)));
    if (!array)
      return array.takeError();
    outputs.push_back(std::move(*array));
  }
  return outputs;
}
