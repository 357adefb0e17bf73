//===- FuzzNpy.cpp - Fuzzes the .npy reader -------------------------------===//

#include "mlir/IR/Builders.h"
#include "reblock/Arrays/Npy.h"

using namespace mlir;
using namespace mlir::reblock;

static llvm::Expected<Array> read(StringRef bytes, Type element) {
  return readNpy(llvm::MemoryBuffer::getMemBufferCopy(bytes),
                 UnrankedTensorType::get(element));
}

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static MLIRContext context(MLIRContext::Threading::DISABLED);
  Builder builder(&context);
  for (Type element : std::initializer_list<Type>{
           builder.getI1Type(), builder.getF32Type(), builder.getBF16Type(),
           builder.getI64Type(), ComplexType::get(builder.getF64Type())}) {
    std::optional<Array> array = llvm::expectedToOptional(
        read({reinterpret_cast<const char *>(data), size}, element));
    if (!array)
      continue;
    // What is read must print, and must survive being written.
    std::string file;
    llvm::raw_string_ostream os(file);
    array->print(llvm::nulls());
    writeNpy(os, *array);
    if (llvm::cantFail(read(file, element)).getBytes() != array->getBytes())
      std::abort();
  }
  return 0;
}
