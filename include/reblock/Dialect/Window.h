//===- Window.h - The geometry of sliding windows ---------------*- C++ -*-===//

#ifndef REBLOCK_DIALECT_WINDOW_H
#define REBLOCK_DIALECT_WINDOW_H

#include "reblock/Dialect/ShapeRule.h"

namespace mlir::reblock {

/// Each list has one entry for each spatial dimension.
struct WindowGeometry {
  SmallVector<int64_t> sizes, strides, dilations;
};

/// How a window slides along one dimension.
struct Slide {
  Expr count, low, high;
};

/// One dimension of a window, shared by patches, convolutions and pooling.
struct WindowDim {
  Expr size;
  int64_t stride, dilation;
  /// The tensor dimension, for messages.
  int64_t dim;

  Expr getSpan() const { return (size - 1) * dilation + 1; }
  /// Slides over `length` elements with the given padding.
  Slide slide(ShapeRule &rule, const Expr &length, const Expr &low,
              const Expr &high) const;
  /// Slides over `length` elements with TensorFlow's SAME padding.
  Slide slideSame(ShapeRule &rule, const Expr &length) const;
};

} // namespace mlir::reblock

#endif // REBLOCK_DIALECT_WINDOW_H
