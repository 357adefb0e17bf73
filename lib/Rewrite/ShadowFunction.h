//===- ShadowFunction.h - A function in reblock's own ops -------*- C++ -*-===//
//
// Each value of a framework's function has an image in its shadow. Movement and
// shape arithmetic are imported there. A pointwise or window op becomes a
// placeholder that refers to it, and any other op is a copy whose sizes are
// known. So the algebra and the rewrites of --reblock-optimize apply as they
// are.
//
//===----------------------------------------------------------------------===//

#ifndef REBLOCK_REWRITE_SHADOWFUNCTION_H
#define REBLOCK_REWRITE_SHADOWFUNCTION_H

#include "Import/Framework.h"
#include "Placeholders.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/IR/IRMapping.h"

#include <deque>

namespace mlir::reblock {

/// The op that a placeholder stands for.
struct Origin {
  /// Null once it is erased.
  Operation *op;
  std::optional<WindowSummary> window = {};
};

class ShadowFunction {
public:
  explicit ShadowFunction(func::FuncOp function);
  ShadowFunction(const ShadowFunction &) = delete;
  ~ShadowFunction();

  /// The image of a value of the function, or null if it has no rank.
  Value getImage(Value original) const;
  /// The first value of the function that has `image`, or null.
  Value getOriginal(Value image) const { return originals.lookup(image); }
  void map(Value original, Value image);
  /// Is called before `op` of the function is erased.
  void forget(Operation *op);

  /// Whether `op` of the function is a window op with a dilation.
  bool isDilated(Operation *op) const { return dilatedOps.contains(op); }
  Origin &getOrigin(uint64_t index) { return origins[index]; }
  /// The index of the origin, if `op` is the placeholder of a pointwise op.
  static std::optional<uint64_t> matchPointwise(Operation *op);
  /// A placeholder, for operands that broadcast to `sizes` as NumPy's do, but
  /// for vectors along `channelDim`. It is null unless the sizes show how they
  /// do.
  static Value
  createPointwise(TensorBuilder &tensors, uint64_t origin, ValueRange operands,
                  ArrayRef<Expr> sizes, Type elementType,
                  std::optional<int64_t> channelDim = std::nullopt);

  /// An estimate of the elements that `op` of the function writes, weighted by
  /// their cost. A reshape and a constant write none.
  double getWrittenCount(Operation *op) const {
    return writtenCounts.lookup(op);
  }
  void setWrittenCount(Operation *op, ArrayRef<Expr> sizes);

  /// Builds further images, at the end of the shadow.
  TensorBuilder getBuilder(Location loc) { return {builder, loc, scope}; }

  /// Nothing is erased from the shadow, so this one scope serves all rewrites.
  SymbolScope scope{SymbolScope::Reach::Producers, SymbolScope::Rules::Hold};

private:
  void addOp(Operation *op);
  bool importMovement(Operation *op, Operation *copy, const OpEntry &entry);
  bool importComputation(Operation *op, Operation *copy, const OpEntry &entry,
                         Role role);
  Value createWindow(Operation *op, Value input, const WindowSummary &window,
                     ArrayRef<Expr> sizes);
  uint64_t addOrigin(Origin origin);

  OwningOpRef<ModuleOp> module;
  OpBuilder builder;
  IRMapping images;
  DenseMap<Value, Value> originals;
  std::deque<Origin> origins;
  DenseMap<Operation *, uint64_t> originIndices;
  DenseMap<Operation *, double> writtenCounts;
  DenseSet<Operation *> dilatedOps;
};

/// Whether `op` of a shadow keeps its elements in their order.
bool isReshapeOp(Operation *op);

} // namespace mlir::reblock

#endif // REBLOCK_REWRITE_SHADOWFUNCTION_H
