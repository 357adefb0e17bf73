//===- OpKernel.h - Compiles one op -----------------------------*- C++ -*-===//

#ifndef REBLOCK_TOOLS_PACKAGE_OPKERNEL_H
#define REBLOCK_TOOLS_PACKAGE_OPKERNEL_H

#include "DataTypes.h"
#include "Function.h"
#include "reblock/Dialect/Reblock.h"

namespace mlir::reblock::python {

/// Each pair is an op and its adjoint.
enum class OpKind : uint8_t {
  SpaceToBatch,
  BatchToSpace,
  SpaceToDepth,
  DepthToSpace,
  Pad,
  Unpad,
  ExtractPatches,
  AccumulatePatches
};

/// An op uses those members that it has in the dialect.
struct OpAttributes {
  OpKind kind;
  SmallVector<int64_t> block, low, high, sizes, window, strides, dilations;
  WindowPadding padding = {};
  PadMode mode = {};
  Layout layout = {};
  ChannelOrder order = {};
};

/// One op on a transposed source. The kernel takes the source, then the fill if
/// there is one, then a vector of the dynamic parameters if there are any.
struct OpInstance {
  /// Those that may differ between the calls of one kernel.
  auto getVariableSizes() {
    return llvm::concat<int64_t>(shape, attributes.low, attributes.high,
                                 attributes.sizes);
  }

  OpAttributes attributes;
  const DataType *type;
  /// Dimension `i` of the op's source is dimension `permutation[i]` of `shape`.
  SmallVector<int64_t> shape, permutation;
  bool hasFill, isOnGpu;
};

/// Any variable size of `instance` may be `ShapedType::kDynamic`.
std::shared_ptr<const Kernel> compileOp(const OpInstance &instance);

} // namespace mlir::reblock::python

#endif // REBLOCK_TOOLS_PACKAGE_OPKERNEL_H
