//===- OpReader.h - Reads one framework op ----------------------*- C++ -*-===//
//
// The frameworks' ops are usually unregistered, so nothing about them is
// assumed. A getter that meets something wrong records it and returns a
// placeholder; an import function calls `hasFailed` before it relies on one.
//
//===----------------------------------------------------------------------===//

#ifndef REBLOCK_OPREADER_H
#define REBLOCK_OPREADER_H

#include "Builders/Importer.h"

namespace mlir::reblock {

class OpReader : public Importer {
public:
  OpReader(OpResult result, OpBuilder &builder, SymbolScope &scope,
           std::optional<CheckForm> checkForm)
      : Importer(result, builder, scope, checkForm), op(result.getOwner()) {}

  Operation *getOp() const { return op; }
  OpResult getResult() const { return result; }

  bool hasOperand(unsigned index) const;
  /// A tensor operand, with the most that is known about its type.
  Value getOperand(unsigned index);
  /// The operand's rank if it is known.
  std::optional<int64_t> getRank(unsigned index);
  /// The rank of operand 0, or else of the result, for ops that keep it.
  std::optional<int64_t> getSharedRank();
  /// A ranked tensor operand. If `rank` is given, it must have that rank.
  Value getTensor(unsigned index, std::optional<int64_t> rank = std::nullopt);
  /// `getTensor` for the first `count` operands, by default all.
  SmallVector<Value> getTensors(std::optional<unsigned> count = std::nullopt);
  /// Null if there is no such operand.
  Value getOptionalTensor(unsigned index,
                          std::optional<int64_t> rank = std::nullopt);
  /// The only element of an operand, in the arithmetic type of `elementType`.
  Value getScalar(unsigned index, Type elementType);
  /// The size of dimension `dim` of an operand, if it is known.
  std::optional<int64_t> getStaticSize(unsigned index, int64_t dim);
  /// The elements of an integer operand, which must have `shape`.
  SmallVector<Expr> getIntegers(unsigned index, StringRef name,
                                ArrayRef<int64_t> shape);
  /// The same for a scalar or a vector of any static length.
  SmallVector<Expr> getIntegers(unsigned index, StringRef name);
  SmallVector<int64_t> getConstants(unsigned index, StringRef name);

  /// A constant operand with one element.
  int64_t getConstant(unsigned index, StringRef name);

  int64_t getInteger(StringRef name,
                     std::optional<int64_t> fallback = std::nullopt);
  SmallVector<int64_t>
  getIntegerList(StringRef name,
                 std::optional<ArrayRef<int64_t>> fallback = std::nullopt);
  /// A list of `count` integers, which are all `fallback` if it is absent.
  SmallVector<int64_t>
  getSizedList(StringRef name, int64_t count,
               std::optional<int64_t> fallback = std::nullopt);
  double getFloat(StringRef name,
                  std::optional<double> fallback = std::nullopt);
  StringRef getString(StringRef name);
  /// Whether a boolean or integer attribute is other than 0.
  bool hasFlag(StringRef name, bool fallback = false);
  /// The index in `choices` of a string or enum attribute.
  size_t getChoice(StringRef name, ArrayRef<StringRef> choices,
                   std::optional<size_t> fallback = std::nullopt);

private:
  Operation *const op;
};

} // namespace mlir::reblock

#endif // REBLOCK_OPREADER_H
