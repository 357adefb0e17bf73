//===- Importer.h - The state of one import ---------------------*- C++ -*-===//
//
// The builders in this directory take values and expressions, and know no
// framework, operand index or attribute name. Each returns null once the
// importer has recorded a failure, and its arguments may then be anything.
//
//===----------------------------------------------------------------------===//

#ifndef REBLOCK_BUILDERS_IMPORTER_H
#define REBLOCK_BUILDERS_IMPORTER_H

#include "Utils/Scalar.h"
#include "Utils/TensorBuilder.h"
#include "mlir/IR/TypeUtilities.h"
#include "reblock/Dialect/Checks.h"
#include "reblock/Dialect/ElementTypes.h"
#include "reblock/Dialect/Reblock.h"

namespace mlir::reblock {

/// A small integer tensor, element by element in row-major order.
struct IntegerTensor {
  SmallVector<int64_t> shape;
  SmallVector<Expr> elements;
};

/// The most elements that an `IntegerTensor` has: a pair for each dimension.
constexpr int64_t kMaxIntegerTensorSize = 2 * kMaxRank;

/// Whether `tensor` has the type and size to be an `IntegerTensor`.
bool isSmallIntegerTensor(Value tensor);

/// Whether `type` is `i32` or `i64`.
bool isParameterType(Type type);

/// Whether `type` is an integer or a float that can be computed on.
inline bool isReal(Type type) {
  return isSummable(type) && !isa<ComplexType>(type);
}

inline int64_t getRankOf(Value tensor) {
  return cast<ShapedType>(tensor.getType()).getRank();
}

/// Whether an `IntegerTensor` may have `shape`.
bool isSmallShape(ArrayRef<int64_t> shape);

/// 1 if `value` is negative, and otherwise 0.
inline Expr isNegative(const Expr &value) { return -clamp(value, -1, 0); }
/// 1 if the two are equal, and otherwise 0.
inline Expr isEqual(const Expr &lhs, const Expr &rhs) {
  return 1 - outside(lhs - rhs, 1);
}
/// The length of Python's `range(from, to, step)`.
inline Expr countSteps(const Expr &from, const Expr &to, const Expr &step) {
  return ceilDiv(max((to - from) * (1 - isNegative(step) * 2), 0),
                 max(max(step, -step), 1));
}

enum class Pooling : uint8_t;

/// What the import of a convolution or a pooling has found out.
struct WindowSummary {
  /// These have an entry for each spatial dimension.
  SmallVector<int64_t> dims, strides, dilations;
  SmallVector<Expr> taps;
  /// These have one for each dimension.
  SmallVector<Expr> low, high;
  std::optional<Pooling> pooling = {};
  bool keepsPartialWindow = false;
};

class Importer : public TensorBuilder {
public:
  /// Without a `checkForm`, the op's rules are taken to hold.
  Importer(OpResult result, OpBuilder &builder, SymbolScope &scope,
           std::optional<CheckForm> checkForm)
      : TensorBuilder(builder, result.getLoc(), scope), rule(scope),
        result(result), checkForm(checkForm) {}

  bool hasFailed() const { return rule.getViolation() || unsupportedReason; }
  /// Records that the op is invalid. Returns null.
  Value reportInvalidOp(const CheckMessage &message);
  /// Records that the op is valid but cannot be expressed. Returns null.
  Value reportUnsupportedOp(const Twine &reason);
  Value reportUnsupportedType(Type type);
  const std::optional<std::string> &getUnsupportedReason() const {
    return unsupportedReason;
  }
  /// Emits the undecided constraints of `rule`. Returns false if the
  /// import has failed.
  bool emitChecks();

  /// Fails unless `tensor` is an integer tensor known element by element.
  std::optional<IntegerTensor> matchIntegerTensor(Value tensor);
  /// The same for any small integer tensor, by extracting its elements.
  std::optional<IntegerTensor> readIntegerTensor(Value tensor);
  /// Makes a tensor of `integers`, by default with the result's element type.
  Value createIntegerTensor(const IntegerTensor &integers,
                            Type elementType = {});
  /// The value of a tensor that is computed from constants alone, or null.
  DenseElementsAttr matchConstant(Value tensor);
  /// `value` stands for an element of `elementType`, which gives its
  /// signedness.
  Scalar wrapScalar(Value value, Type elementType = {});

  /// Truncates a float. A value over 2^62, or a NaN, gives 2^62.
  Expr toIndex(Scalar real);

  /// Brings `axis` into [0, rank), counting a negative one from the end.
  int64_t getAxis(int64_t axis, int64_t rank);
  /// The same for axes that must differ.
  SmallVector<int64_t> getAxes(ArrayRef<int64_t> axes, int64_t rank);
  TensorType getResultType();

  /// Builds a reblock op, and fails the import if it does not verify.
  template <typename OpTy, typename... Args>
  Value create(Args &&...args) {
    if (!emitChecks())
      return {};
    return verifyCreatedOp(
        OpTy::create(builder, loc, std::forward<Args>(args)...));
  }

  ShapeRule rule;
  std::optional<WindowSummary> window;

protected:
  SmallVector<Expr> readElements(Value tensor);

  /// The one that is being imported.
  const OpResult result;

private:
  Value verifyCreatedOp(Operation *created);
  Value createElement(const Expr &element, Type type);

  std::optional<CheckForm> checkForm;
  std::optional<std::string> unsupportedReason;
};

} // namespace mlir::reblock

#endif // REBLOCK_BUILDERS_IMPORTER_H
