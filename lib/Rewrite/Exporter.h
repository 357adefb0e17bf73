//===- Exporter.h - From images back to a framework's ops -------*- C++ -*-===//

#ifndef REBLOCK_REWRITE_EXPORTER_H
#define REBLOCK_REWRITE_EXPORTER_H

#include "ShadowFunction.h"
#include "Target.h"
#include "Transforms/Optimize/Chain.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace mlir::reblock {

/// Each method returns null if the target cannot express the image. It may
/// leave unused ops in `Target::created`.
class Exporter {
public:
  Exporter(ShadowFunction &shadow, Target &target)
      : shadow(shadow), target(target), scope(shadow.scope) {}

  /// New ops go before `anchor`.
  void setAnchor(Operation *anchor) {
    target.setAnchor(anchor);
    failures.clear();
  }

  /// A value that the function already has for `image`, or else a new one.
  Value getValue(Value image);
  /// A new value, in the fewest ops.
  Value createValue(Value image);

private:
  /// A chain that only pads its source, and adds or drops dimensions of size 1.
  struct PaddedView {
    /// For each dimension of the source, and of the result.
    SmallVector<Expr> sourceLow, sourceHigh, low, high;
    PadMode mode = PadMode::Constant;
  };

  // Exporter.cpp
  Value exportConstant(Value image);
  Value exportPointwise(linalg::LinalgOp op, uint64_t origin);
  Value exportWindow(placeholder::WindowOp op);
  Value copyWindow(placeholder::WindowOp op, Value input,
                   const PaddedView &padding, Value fill);
  Value exportConcat(tensor::ConcatOp op);
  SizedValue getSized(Value image) {
    return {getValue(image), scope.getSizes(image)};
  }
  /// Gives a new value its sizes, and notes that its op writes them.
  SizedValue track(Value value, ArrayRef<Expr> sizes);
  FailureOr<TypedAttr> matchFill(Value fill, Type elementType);

  // ExportMovement.cpp
  /// The chains that end in `image`, longest first.
  std::vector<Chain> collectChains(Value image);
  Value exportMovement(Value image);
  SizedValue exportChain(const Chain &chain, const SizedValue &source);
  SizedValue exportNamedOp(MovementOpInterface op, const SizedValue &source);
  SizedValue exportAccess(const Chain &chain, const SizedValue &source,
                          bool isFlat);
  SizedValue exportShuffledDepth(const Chain &chain, const SizedValue &source);
  SizedValue exportSlice(const SizedValue &source, ArrayRef<Expr> offsets,
                         ArrayRef<Expr> sizes, ArrayRef<Expr> strides);
  SizedValue exportPad(const SizedValue &source, ArrayRef<Expr> low,
                       ArrayRef<Expr> high, PadMode mode, Value fill);
  SizedValue exportReshape(const SizedValue &source, ArrayRef<Expr> sizes);
  std::optional<PaddedView> matchPaddedView(const Chain &chain);
  bool isEquivalent(const Chain &chain, Value image);

  ShadowFunction &shadow;
  Target &target;
  SymbolScope &scope;
  InductionVarFactory factory;
  /// What cannot be exported at the present anchor.
  DenseSet<Value> failures;
  Region discarded;
};

/// Builds `op` from simpler movement, or returns null.
Value decomposeMovement(MovementOpInterface op, TensorBuilder &tensors);

} // namespace mlir::reblock

#endif // REBLOCK_REWRITE_EXPORTER_H
