//===- PrintArray.cpp - Prints an array as NumPy does ---------------------===//

#include "reblock/Arrays/Array.h"
#include "reblock/Dialect/ElementTypes.h"
#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"

#include <cmath>

using namespace mlir;
using namespace mlir::reblock;

// NumPy's default print options.
static constexpr int64_t kThreshold = 1000, kEdgeItems = 3;
static constexpr size_t kLineWidth = 75;
static constexpr int kPrecision = 8;

using Words = std::vector<std::string>;

static void alignRight(Words &words, size_t width = 0) {
  for (const std::string &word : words)
    width = std::max(width, word.size());
  for (std::string &word : words)
    word.insert(0, width - word.size(), ' ');
}

static double toDouble(APFloat value) {
  bool losesInfo = false;
  value.convert(APFloat::IEEEdouble(), APFloat::rmNearestTiesToEven,
                &losesInfo);
  return value.convertToDouble();
}

static std::string format(double value, int digits, bool isScientific,
                          bool hasSign) {
  std::string text;
  llvm::raw_string_ostream(text)
      << llvm::format(isScientific ? "%+#.*e" : "%+#.*f", digits, value);
  return text.substr(!hasSign && text[0] == '+');
}

/// Gives each value the fewest digits that identify it, and aligns the points.
static Words formatFloats(ArrayRef<APFloat> values, bool hasSign) {
  double least = HUGE_VAL, most = 0;
  for (const APFloat &value : values) {
    if (value.isFiniteNonZero()) {
      least = std::min(least, std::abs(toDouble(value)));
      most = std::max(most, std::abs(toDouble(value)));
    }
  }
  bool isScientific = most >= 1e8 || least < 1e-4 || most / least > 1000;

  SmallVector<int> digits(values.size(), 0);
  for (auto [value, count] : llvm::zip_equal(values, digits))
    while (value.isFinite() && count < kPrecision &&
           APFloat(value.getSemantics(), format(toDouble(value), count,
                                                isScientific, false)) != value)
      ++count;
  int widest = digits.empty() ? 0 : *llvm::max_element(digits);

  Words words;
  for (auto [value, count] : llvm::zip_equal(values, digits)) {
    std::string word = format(toDouble(value), isScientific ? widest : count,
                              isScientific, hasSign);
    if (value.isNaN())
      word = hasSign ? "+nan" : "nan";
    if (value.isFinite() && !isScientific) {
      word = StringRef(word).rtrim('0');
      word.append(widest - (word.size() - word.find('.') - 1), ' ');
    }
    words.push_back(word);
  }
  alignRight(words);
  return words;
}

static Words formatElements(Type type, ArrayRef<const char *> elements,
                            int64_t offset = 0, bool hasSign = false) {
  if (auto complex = dyn_cast<ComplexType>(type)) {
    Type part = complex.getElementType();
    Words words = formatElements(part, elements);
    for (auto [word, imaginary] :
         llvm::zip_equal(words, formatElements(part, elements,
                                               getElementBytes(part), true)))
      word += imaginary.insert(imaginary.find_last_not_of(' ') + 1, "j");
    return words;
  }
  Words words;
  SmallVector<APFloat> floats;
  for (const char *element : elements) {
    uint64_t raw = 0;
    std::memcpy(&raw, element + offset, getElementBytes(type));
    APInt bits(8 * getElementBytes(type), raw);
    if (auto real = dyn_cast<FloatType>(type))
      floats.emplace_back(real.getFloatSemantics(), bits);
    else if (type.isInteger(1))
      words.emplace_back(raw != 0 ? " True" : "False");
    else
      words.push_back(llvm::toString(bits, 10, !type.isUnsignedInteger()));
  }
  alignRight(words);
  return isa<FloatType>(type) ? formatFloats(floats, hasSign) : words;
}

namespace {
class Printer {
public:
  Printer(raw_ostream &os, const Array &array)
      : os(os), shape(array.getType().getShape()),
        isSummarized(array.getType().getNumElements() > kThreshold) {
    Type type = array.getType().getElementType();
    std::vector<const char *> shown;
    collect(array.getBytes(), 0, shown);
    words = formatElements(type, shown);
  }

  void print(size_t dim = 0) {
    if (shape.empty()) {
      StringRef word = StringRef(words.front()).trim();
      os << word << (word.ends_with(".") ? "0" : "");
      return;
    }
    os << '[';
    if (dim + 1 == shape.size())
      printRow();
    else
      llvm::interleave(
          getShown(dim),
          [&](int64_t index) {
            if (index == kEllipsis)
              os << "...";
            else
              print(dim + 1);
          },
          [&] {
            os << std::string(shape.size() - dim - 1, '\n');
            os.indent(dim + 1);
          });
    os << ']';
  }

private:
  static constexpr int64_t kEllipsis = -1;

  SmallVector<int64_t> getShown(size_t dim) const {
    int64_t size = shape[dim];
    if (!isSummarized || size <= 2 * kEdgeItems)
      return llvm::to_vector(llvm::seq(size));
    SmallVector<int64_t> shown = llvm::to_vector(llvm::seq(kEdgeItems));
    shown.push_back(kEllipsis);
    llvm::append_range(shown, llvm::seq(size - kEdgeItems, size));
    return shown;
  }

  void collect(ArrayRef<char> bytes, size_t dim,
               std::vector<const char *> &shown) const {
    if (dim == shape.size())
      return shown.push_back(bytes.data());
    size_t step = bytes.size() / shape[dim];
    for (int64_t index : getShown(dim))
      if (index != kEllipsis)
        collect(bytes.slice(index * step, step), dim + 1, shown);
  }

  void printRow() {
    size_t rank = shape.size();
    std::string line;
    for (int64_t index : getShown(rank - 1)) {
      std::string word = index == kEllipsis ? "..." : words[next++];
      if (!line.empty() &&
          2 * rank + line.size() + 1 + word.size() > kLineWidth) {
        (os << StringRef(line).rtrim() << '\n').indent(rank);
        line.clear();
      }
      line += (line.empty() ? "" : " ") + word;
    }
    os << line;
  }

  raw_ostream &os;
  ArrayRef<int64_t> shape;
  bool isSummarized;
  Words words;
  size_t next = 0;
};
} // namespace

void Array::print(raw_ostream &os) const {
  if (getBytes().empty())
    os << "[]";
  else
    Printer(os, *this).print();
  os << '\n';
}
