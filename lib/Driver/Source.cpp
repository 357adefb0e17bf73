//===- Source.cpp - Reads programs as the frameworks print them -----------===//

#include "Source.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/Verifier.h"
#include "mlir/Parser/Parser.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::reblock;

/// Bytecode must be as aligned as the resources in it.
static constexpr uint64_t kBytecodeAlignment = 4096;

/// The element count of `type`, if it starts as `tensor<4x8xi1>` does.
static std::optional<uint64_t> parseBoolCount(StringRef type) {
  if (!type.consume_front("tensor<"))
    return std::nullopt;
  uint64_t count = 1;
  for (uint64_t size = 0;
       !type.consumeInteger(10, size) && type.consume_front("x");)
    count = llvm::SaturatingMultiply(count, size);
  return type.starts_with("i1>") ? std::optional(count) : std::nullopt;
}

/// The MLIR in recent frameworks prints a byte for each `i1` of a hexadecimal
/// literal, and MLIR 22 reads a bit. Spaces keep the columns of later text.
static void packBoolLiterals(MutableArrayRef<char> source) {
  constexpr StringLiteral kPrefix = "dense<\"0x";
  StringRef text(source.data(), source.size());
  for (size_t begin = 0;
       (begin = text.find(kPrefix, begin)) != StringRef::npos;) {
    begin += kPrefix.size();
    auto [digits, rest] = text.drop_front(begin).split('"');
    std::string bytes;
    if (!rest.consume_front("> : ") || digits.size() % 2 != 0 ||
        parseBoolCount(rest) != digits.size() / 2 ||
        !llvm::tryGetFromHex(digits, bytes))
      continue;
    SmallVector<uint8_t> bits(llvm::divideCeil(bytes.size(), CHAR_BIT));
    for (auto [index, byte] : llvm::enumerate(bytes))
      bits[index / CHAR_BIT] |= (byte != 0) << index % CHAR_BIT;
    std::string packed = llvm::toHex(bits) + '"';
    packed.resize(digits.size() + 1, ' ');
    llvm::copy(packed, &source[begin]);
  }
}

std::unique_ptr<llvm::MemoryBuffer>
reblock::normalizeSource(llvm::MemoryBufferRef source) {
  StringRef text = source.getBuffer();
  text.consume_front("\xEF\xBB\xBF");
  auto copy = llvm::WritableMemoryBuffer::getNewUninitMemBuffer(
      text.size(), source.getBufferIdentifier(),
      llvm::Align(kBytecodeAlignment));
  llvm::copy(text, copy->getBufferStart());
  if (!isBytecode(source))
    packBoolLiterals(copy->getBuffer());
  return copy;
}

llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
reblock::readSource(StringRef path) {
  auto file = llvm::MemoryBuffer::getFileOrSTDIN(path);
  if (!file)
    return llvm::createFileError(path, file.getError());
  return normalizeSource(**file);
}

std::optional<std::string> reblock::findPrintingMistake(StringRef source) {
  if (source.starts_with("\xFF\xFE") || source.starts_with("\xFE\xFF"))
    return "the file is in UTF-16; save it as UTF-8";
  if (source.ltrim().starts_with("==="))
    return "the file starts with the banner of TFLite's analyzer; remove the "
           "lines before 'module'";
  while (!source.empty()) {
    StringRef line;
    std::tie(line, source) = source.split('\n');
    line = line.ltrim();
    if (line.starts_with("%"))
      line = line.split('=').second.ltrim();
    auto [name, rest] = line.split(' ');
    if (rest.starts_with("="))
      continue;
    if (name.starts_with("tf_executor."))
      return "this is a TensorFlow graph in tf_executor syntax; call it inside "
             "a "
             "tf.function, and print that with "
             "tf.mlir.experimental.convert_function and its default pipeline";
    if (name.starts_with("tfl.") || name.starts_with("tf.") ||
        name.starts_with("onnx."))
      return ("'" + name.split('(').first +
              "' is in its dialect's own syntax; print the program with "
              "--mlir-print-op-generic, or write the op as \"name\"(operands) "
              "{attributes} : (types) -> type")
          .str();
  }
  return std::nullopt;
}

/// Upstream builds the body of a named linalg op without locations, and lets
/// the verifier reject its ops if the operands have a sign.
static WalkResult verifyImplicitBody(linalg::LinalgOp op) {
  auto hasSign = [](Type type) {
    type = getElementTypeOrSelf(type);
    return type.isInteger() && !type.isSignlessInteger();
  };
  if (isa<linalg::GenericOp>(op) ||
      llvm::none_of(op->getOperandTypes(), hasSign))
    return success();
  {
    ScopedDiagnosticHandler ignore(op.getContext(),
                                   [](Diagnostic &) { return success(); });
    if (!op->walk([&](Operation *nested) {
             return WalkResult(nested == op ? success() : verify(nested));
           }).wasInterrupted())
      return success();
  }
  return op->emitOpError(
      "cannot be compiled: it computes only on signless integers; extend "
      "its operands with tensor.bitcast and arith.extui or arith.extsi");
}

OwningOpRef<ModuleOp> reblock::loadProgram(StringRef path,
                                           llvm::SourceMgr &sources,
                                           MLIRContext &context) {

  auto file = readSource(path);
  if (!file) {
    emitError(UnknownLoc::get(&context), llvm::toString(file.takeError()));
    return nullptr;
  }
  return parseProgram(std::move(*file), sources, context);
}

OwningOpRef<ModuleOp>
reblock::parseProgram(std::unique_ptr<llvm::MemoryBuffer> buffer,
                      llvm::SourceMgr &sources, MLIRContext &context) {
  StringRef text = buffer->getBuffer(), name = buffer->getBufferIdentifier();
  sources.AddNewSourceBuffer(std::move(buffer), SMLoc());
  auto module = parseSourceFile<ModuleOp>(
      sources, ParserConfig(&context, /*verifyAfterParse=*/false));
  if (!module) {
    if (std::optional<std::string> advice = findPrintingMistake(text))
      emitError(UnknownLoc::get(&context), name + ": " + *advice);
    return nullptr;
  }
  if (module->walk(verifyImplicitBody).wasInterrupted() ||
      failed(verify(*module)))
    return nullptr;
  return module;
}
