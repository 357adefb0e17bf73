//===- Target.h - Creates the ops of a framework ----------------*- C++ -*-===//

#ifndef REBLOCK_REWRITE_TARGET_H
#define REBLOCK_REWRITE_TARGET_H

#include "Import/Builders/Blocks.h"
#include "Import/Builders/Slices.h"
#include "llvm/ADT/SetVector.h"

namespace mlir::reblock {

/// What the user's target cannot run.
struct TargetLimits {
  /// Whether the op `name`, or dilation, is among `excluded`. Case, underscores
  /// and the dialect do not matter, so a file format's own spelling serves too.
  bool excludes(StringRef name) const;

  int64_t maxRank;
  ArrayRef<std::string> excluded;
};

/// A value of the framework's function, and its sizes.
struct SizedValue {
  explicit operator bool() const { return value != nullptr; }
  int64_t getRank() const { return std::ssize(sizes); }
  Type getElementType() const { return getElementTypeOrSelf(value); }

  Value value = {};
  SmallVector<Expr> sizes = {};
};

/// Constant amounts for each dimension.
struct ConstantPadding {
  /// Returns nothing unless all are constants that fit in 32 bits.
  static std::optional<ConstantPadding> get(ArrayRef<Expr> low,
                                            ArrayRef<Expr> high);

  SmallVector<int64_t> low, high;
};

/// How a window op is to differ from the one that it is a copy of.
struct WindowChange {
  /// Whether the op's own padding would have the effect of `fill`.
  bool hasNeutralFill() const;

  const WindowSummary &original;
  ArrayRef<int64_t> dilations;
  /// The op's own padding in each dimension, and the constant that it stands
  /// for, or null for zero.
  ArrayRef<Expr> low, high;
  TypedAttr fill;
};

/// The image of `OpReader`. Each method creates one op, whose result has
/// `sizes`, or returns null if the framework or the limits have no such op.
class Target {
public:
  /// Returns null unless `op` is of a dialect that can be written.
  static std::unique_ptr<Target> get(Operation *op, const TargetLimits &limits);
  virtual ~Target() = default;

  /// `value` has the storage type of `elementType`. An earlier one is reused.
  Value getConstant(DenseElementsAttr value, Type elementType);
  virtual Value createReshape(const SizedValue &source,
                              ArrayRef<Expr> sizes) = 0;
  virtual Value createTranspose(const SizedValue &source,
                                ArrayRef<int64_t> permutation,
                                ArrayRef<Expr> sizes) = 0;
  /// There is a range with constant parts for each dimension.
  virtual Value createSlice(const SizedValue &source,
                            ArrayRef<Subscript> ranges,
                            ArrayRef<Expr> sizes) = 0;
  virtual Value createConcat(ValueRange operands, int64_t axis,
                             ArrayRef<Expr> sizes) = 0;
  /// A null `fill` is zero, or the zero point.
  virtual Value createPad(const SizedValue &source,
                          const ConstantPadding &amounts, PadMode mode,
                          Value fill, ArrayRef<Expr> sizes) = 0;
  /// With a square block, on a source of rank 4.
  virtual Value createDepthOp(const SizedValue &source, Direction direction,
                              int64_t block, Layout layout, ChannelOrder order,
                              ArrayRef<Expr> sizes) = 0;
  virtual Value createBatchOp(const SizedValue &source, Direction direction,
                              ArrayRef<int64_t> block,
                              const ConstantPadding &amounts,
                              ArrayRef<Expr> sizes) {
    return {};
  }
  /// Entry `i` of dimension `axis` of the result is entry `indices[i]` of the
  /// source.
  virtual Value createGather(const SizedValue &source, int64_t axis,
                             ArrayRef<int64_t> indices) {
    return {};
  }
  /// Sets the attributes of `op`, a new copy on `input`.
  virtual LogicalResult changeWindow(Operation *op, const SizedValue &input,
                                     const WindowChange &change) = 0;

  virtual bool isReshape(Operation *op) const = 0;
  /// A constant shape operand that means what `sizes` do, for a reshape of a
  /// tensor of `from`. One of `sizes` may be -1.
  virtual std::optional<SmallVector<int64_t>>
  getConstantShape(ArrayRef<Expr> from, ArrayRef<Expr> sizes) const;

  /// A copy of `op` on other operands.
  Operation *createCopy(Operation *op, ValueRange operands,
                        ArrayRef<Expr> sizes);
  Value createIntegers(ArrayRef<int64_t> values, Type elementType,
                       std::optional<ArrayRef<int64_t>> shape = std::nullopt);

  /// New ops go before `anchor`, and get its location.
  void setAnchor(Operation *anchor);
  /// Whether `value` can be used before the anchor.
  bool isAvailable(Value value) const;
  /// Is called before `op` is erased.
  void forget(Operation *op);

  const TargetLimits &limits;
  /// The ops that have been created since this was cleared.
  SetVector<Operation *> created;
  /// Why the last method has failed.
  std::string failureReason;

protected:
  Target(MLIRContext *context, const TargetLimits &limits)
      : limits(limits), builder(context) {}

  virtual Value createConstant(DenseElementsAttr value,
                               RankedTensorType type) = 0;
  /// The result has the element type of operand 0.
  Value createOp(StringRef name, ValueRange operands, ArrayRef<Expr> sizes,
                 ArrayRef<NamedAttribute> attributes = {});
  /// The same without any check.
  Value insertOp(StringRef name, ValueRange operands, Type type,
                 ArrayRef<NamedAttribute> attributes);
  /// Records `reason`, and returns null.
  Value refuse(const Twine &reason);

  OpBuilder builder;

private:
  Operation *anchor = nullptr;
  DenseMap<std::pair<Attribute, Type>, Value> constants;
  DenseMap<Operation *, std::pair<Attribute, Type>> constantKeys;
};

std::unique_ptr<Target> createOnnxTarget(Operation *op,
                                         const TargetLimits &limits);
std::unique_ptr<Target> createTensorFlowTarget(MLIRContext *context,
                                               const TargetLimits &limits,
                                               bool isLite);

/// The dimension along which the other operands of a pointwise op are vectors,
/// if they do not broadcast as NumPy's do.
std::optional<int64_t> findChannelDim(Operation *op, int64_t rank);

/// The time that `op` takes for an element in its own runtime, relative to a
/// copy.
double getCostPerElement(Operation *op);

/// The dimensions of `longer` that `shorter` lacks, if those all have size 1.
std::optional<SmallVector<int64_t>> findUnitDims(ArrayRef<Expr> longer,
                                                 ArrayRef<Expr> shorter);

} // namespace mlir::reblock

#endif // REBLOCK_REWRITE_TARGET_H
