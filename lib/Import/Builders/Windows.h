//===- Windows.h - Builds convolutions and pooling --------------*- C++ -*-===//
//
// Each becomes a pad and a channels-last linalg op.
//
//===----------------------------------------------------------------------===//

#ifndef REBLOCK_BUILDERS_WINDOWS_H
#define REBLOCK_BUILDERS_WINDOWS_H

#include "Importer.h"

namespace mlir::reblock {

enum class Pooling : uint8_t {
  /// It skips NaNs, and its least value is finite.
  Max,
  /// It propagates NaNs.
  ExactMax,
  /// It does not count the padding.
  Average,
  /// It counts the explicit padding.
  PaddedAverage,
  Sum,
};
enum class Convolution : uint8_t { Full, Depthwise };

/// How a window moves over its input.
struct WindowAttributes {
  /// Valid padding, with unit strides and dilations.
  explicit WindowAttributes(int64_t spatialRank,
                            Layout layout = Layout::ChannelsLast);

  /// The permutation that puts the input's channels last.
  SmallVector<int64_t> toChannelsLast;
  SmallVector<int64_t> strides, dilations;
  WindowPadding padding = WindowPadding::Valid;
  /// The low and high amount of each spatial dimension in turn.
  SmallVector<int64_t> explicitPadding;
  /// Whether an odd amount of `Same` padding has its greater half first.
  bool padsLowFirst = false;
  /// Whether a last window that starts before the high padding may pass it.
  bool keepsPartialWindow = false;
  /// Of a convolution. With 0, it follows from the filter's static size.
  int64_t groupCount = 0;
};

/// `filter` is [spatial..., input channels of a group, outputs], or for a
/// depthwise convolution [spatial..., channels, multiplier].
Value buildConvolution(Importer &importer, Convolution kind, Value input,
                       Value filter, const WindowAttributes &attributes);
/// The adjoint of a convolution. `filter` is [input channels, spatial...,
/// outputs of a group]. `low` is cropped from each spatial dimension, and
/// `sizes` are kept.
Value buildTransposedConvolution(Importer &importer, Value input, Value filter,
                                 const WindowAttributes &attributes,
                                 ArrayRef<Expr> low, ArrayRef<Expr> sizes);
/// The spatial sizes before that crop.
SmallVector<Expr> getTransposedSizes(Importer &importer, Value input,
                                     Value filter,
                                     const WindowAttributes &attributes);

Value buildPooling(Importer &importer, Pooling kind, Value input,
                   ArrayRef<int64_t> window,
                   const WindowAttributes &attributes);

} // namespace mlir::reblock

#endif // REBLOCK_BUILDERS_WINDOWS_H
