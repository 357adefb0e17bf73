//===- Npy.cpp - NumPy's file format --------------------------------------===//
//
// A file is a magic string, a version, the length of the header, the header,
// which is a Python dictionary, and the elements.
//
//===----------------------------------------------------------------------===//

#include "reblock/Arrays/Npy.h"

#include "mlir/IR/TypeUtilities.h"
#include "reblock/Dialect/ElementTypes.h"
#include "reblock/Dialect/ShapeRule.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::reblock;

using llvm::createStringError;
using llvm::formatv;

static constexpr StringLiteral kMagic = "\x93NUMPY";

/// NumPy's name for `type`, without a byte order. The floats that it lacks are
/// raw bytes.
static std::string getTypeCode(Type type) {
  char kind = 'V';
  if (type.isInteger())
    kind = type.isInteger(1) ? 'b' : type.isUnsignedInteger() ? 'u' : 'i';
  else if (isa<Float16Type, Float32Type, Float64Type>(type))
    kind = 'f';
  else if (isa<ComplexType>(type))
    kind = 'c';
  return kind + std::to_string(getElementBytes(type));
}

static bool holdsElements(StringRef code, Type type) {
  std::string expected = getTypeCode(type);
  // `ml_dtypes` saves only this format as a float.
  if (code == "f1")
    return isa<Float8E5M2Type>(type);
  if (type.isSignlessInteger() && code.starts_with("u") && expected[0] == 'i')
    expected[0] = 'u';
  return code == expected;
}

static std::string formatShape(ArrayRef<int64_t> shape) {
  return formatv("({0}{1})", llvm::make_range(shape.begin(), shape.end()),
                 shape.size() == 1 ? "," : "");
}

namespace {
struct Header {
  StringRef type;
  bool isFortranOrder = false;
  SmallVector<int64_t> shape;
};

class HeaderParser {
public:
  explicit HeaderParser(StringRef text) : text(text) {}

  llvm::Expected<Header> parse() {
    Header header;
    bool hasOrder = false, hasShape = false, isValid = take("{");
    while (isValid && !take("}")) {
      StringRef key = takeString();
      isValid = take(":");
      if (key == "descr" && take("["))
        return createStringError("expected an array of numbers, but found one "
                                 "of records");
      if (key == "descr")
        header.type = takeString();
      else if (key == "fortran_order")
        hasOrder = (header.isFortranOrder = take("True")) || take("False");
      else
        isValid &= hasShape = key == "shape" && takeShape(header.shape);
      take(",");
    }
    if (!isValid || header.type.empty() || !hasOrder || !hasShape)
      return createStringError(
          "expected a header with descr, fortran_order and "
          "shape, but found a damaged one");
    return header;
  }

private:
  bool take(StringRef token) {
    text = text.ltrim();
    return text.consume_front(token);
  }

  StringRef takeString() {
    StringRef string;
    for (StringRef quote : {"'", "\""})
      if (string.empty() && take(quote))
        std::tie(string, text) = text.split(quote);
    return string;
  }

  bool takeShape(SmallVectorImpl<int64_t> &shape) {
    shape.clear();
    if (!take("("))
      return false;
    while (!take(")")) {
      int64_t size = 0;
      if (text.consumeInteger(10, size) || size < 0)
        return false;
      shape.push_back(size);
      take("L"); // Python 2 marks long integers.
      take(",");
    }
    return true;
  }

  StringRef text;
};
} // namespace

/// Reads up to the elements, which it leaves in `rest`.
static llvm::Expected<Header> takeHeader(StringRef &rest) {
  if (rest.starts_with("PK"))
    return createStringError("expected a .npy file, but found a .npz archive; "
                             "save each array with numpy.save");
  if (rest.starts_with("\x80"))
    return createStringError("expected a .npy file, but found a pickle; save "
                             "the array with numpy.save");
  if (!rest.consume_front(kMagic))
    return createStringError(
        formatv("expected a .npy file, but found {0}",
                rest.empty() ? "an empty one" : "another kind of file"));
  int version = rest.empty() ? 1 : static_cast<uint8_t>(rest.front());
  if (version < 1 || version > 3)
    return createStringError(
        formatv("expected .npy version 1 to 3, but found {0}", version));
  size_t start = version == 1 ? 4 : 6, length = 0;
  if (rest.size() >= start)
    length = version == 1 ? llvm::support::endian::read16le(rest.data() + 2)
                          : llvm::support::endian::read32le(rest.data() + 2);
  if (rest.size() < start + length)
    return createStringError(formatv(
        "expected a header of {0} bytes, but the file is truncated after {1}",
        kMagic.size() + start + length, kMagic.size() + rest.size()));
  StringRef text = rest.substr(start, length);
  rest = rest.drop_front(start + length);
  return HeaderParser(text).parse();
}

/// Copies the elements into C order and the host's byte order.
static void rearrange(const Header &header, const char *from, const Array &to) {
  Type type = to.getType().getElementType();
  size_t step = getElementBytes(type);
  size_t word = isa<ComplexType>(type) ? step / 2 : step;
  ArrayRef<int64_t> shape = header.shape;
  SmallVector<int64_t> at(shape.size()), strides;
  int64_t stride = 1, position = 0;
  for (int64_t size : shape)
    strides.push_back(std::exchange(stride, stride * size));

  for (char *out = to.getBytes().begin(), *end = to.getBytes().end();
       out != end; out += step) {
    std::memcpy(out, from + position * step, step);
    for (size_t i = 0; header.type.front() == '>' && i < step; i += word)
      std::reverse(out + i, out + i + word);
    position += header.isFortranOrder ? 0 : 1;
    for (size_t dim = shape.size(); header.isFortranOrder && dim-- != 0;) {
      position += strides[dim];
      if (++at[dim] < shape[dim])
        break;
      position -= std::exchange(at[dim], 0) * strides[dim];
    }
  }
}

llvm::Expected<Array> reblock::readNpy(std::unique_ptr<llvm::MemoryBuffer> file,
                                       TensorType expected) {
  StringRef data = file->getBuffer();
  llvm::Expected<Header> header = takeHeader(data);
  if (!header)
    return header.takeError();

  Type element = expected.getElementType();
  StringRef code = header->type.ltrim("<>|=");
  if (code.starts_with("O"))
    return createStringError("expected an array of numbers, but found pickled "
                             "Python objects");
  std::string expectedCode = getTypeCode(element);
  auto rank = static_cast<int64_t>(header->shape.size());
  if (!holdsElements(code, element) || rank > kMaxRank ||
      (expected.hasRank() &&
       failed(verifyCompatibleShape(expected.getShape(), header->shape)))) {
    std::string found;
    llvm::raw_string_ostream os(found);
    llvm::printEscapedString(header->type, os);
    return createStringError(
        formatv("expected {0} (dtype {1}), but found shape {2} and dtype {3}",
                expected, expectedCode, formatShape(header->shape), found));
  }
  int64_t step = getElementBytes(element);
  std::optional<int64_t> bytes = getByteCount(header->shape, step);
  if (!bytes || *bytes > static_cast<int64_t>(data.size()))
    return createStringError(formatv(
        "expected {0} bytes of data for shape {1}, but the file is truncated "
        "after {2}",
        bytes ? std::to_string(*bytes) : "over 2^63",
        formatShape(header->shape), data.size()));

  auto type = RankedTensorType::get(header->shape, element);
  if (*bytes == 0 || (!header->isFortranOrder && header->type.front() != '>' &&
                      llvm::isAddrAligned(llvm::Align(step), data.data())))
    return Array(type, {std::shared_ptr<llvm::MemoryBuffer>(std::move(file)),
                        const_cast<char *>(data.data())});
  llvm::Expected<Array> array = Array::allocate(type);
  if (array)
    rearrange(*header, data.begin(), *array);
  return array;
}

void reblock::writeNpy(raw_ostream &os, const Array &array) {
  Type element = array.getType().getElementType();
  std::string code = getTypeCode(element);
  bool hasOrder = code[0] != 'V' && getElementBytes(element) > 1;
  std::string header = formatv(
      "{{'descr': '{0}{1}', 'fortran_order': False, 'shape': {2}, }",
      hasOrder ? '<' : '|', code, formatShape(array.getType().getShape()));
  constexpr size_t kAlignment = 64, kPrefix = kMagic.size() + 4;
  header.resize(
      llvm::alignTo(kPrefix + header.size() + 1, kAlignment) - kPrefix, ' ');
  header.back() = '\n';
  os << kMagic << '\1' << '\0';
  llvm::support::endian::write<uint16_t>(os, header.size(),
                                         llvm::endianness::little);
  os << header;
  os.write(array.getBytes().data(), array.getBytes().size());
}
