//===- Op.h - One of the eight ops, on any array ----------------*- C++ -*-===//

#ifndef REBLOCK_TOOLS_PACKAGE_OP_H
#define REBLOCK_TOOLS_PACKAGE_OP_H

#include "OpKernel.h"

namespace mlir::reblock::python {

/// It takes the source, and the fill if there is one. All ops share one cache.
///
/// The first sizes that an op meets get kernels of their own. Later ones share
/// a kernel in which the sizes that have varied are dynamic, until they have
/// moved enough data to pay for a compilation.
class Op final : public Function {
public:
  /// A sequence, or one integer for all dimensions. None is an empty list.
  using List = nanobind::handle;
  using Keyword = std::string_view;

  /// `name` is that of one of a pair of ops.
  static Op createBatchOp(Keyword name, List block, List low, List high);
  static Op createDepthOp(Keyword name, List block, Keyword layout,
                          Keyword order);
  static Op createPadOp(Keyword name, List low, List high, Keyword mode);
  static Op createPatchOp(Keyword name, List sizes, List window, List strides,
                          List dilations, Keyword padding, List low, List high,
                          Keyword layout, Keyword order);

  /// The adjoint of this op on a source of `shape`.
  Op getAdjoint(ArrayRef<int64_t> shape) const;

  static void clearCache();
  /// The number of kernels that all ops have compiled.
  static uint64_t getCompilationCount();

private:
  using ListMember = SmallVector<int64_t> OpAttributes::*;

  explicit Op(OpKind kind) { attributes.kind = kind; }
  /// The block or the window must come before the other lists.
  void readList(StringRef name, List list, ListMember member);

  std::shared_ptr<const Kernel> bind(Arguments &arguments) override;

  OpAttributes attributes;
  /// The lists that were given as one integer.
  SmallVector<ListMember, 6> repeatedLists;
};

} // namespace mlir::reblock::python

#endif // REBLOCK_TOOLS_PACKAGE_OP_H
