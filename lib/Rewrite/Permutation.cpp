//===- Permutation.cpp - A permutation in the fewest ops ------------------===//

#include "Permutation.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;
using namespace mlir::reblock;

namespace {
/// A transpose of a tensor with the sizes `factors`.
struct Permutation {
  /// Drops the factors of 1, and merges those that stay together.
  Permutation(ArrayRef<Expr> given, ArrayRef<int64_t> givenOrder) {
    SmallVector<int64_t> kept;
    llvm::copy_if(givenOrder, std::back_inserter(kept),
                  [&](int64_t dim) { return given[dim] != 1; });
    SmallVector<int64_t> heads;
    const int64_t *previous = nullptr;
    for (auto [dim, size] : llvm::enumerate(given)) {
      const int64_t *position = llvm::find(kept, dim);
      if (position == kept.end())
        continue;
      if (previous && position == previous + 1) {
        factors.back() = factors.back() * size;
      } else {
        heads.push_back(static_cast<int64_t>(dim));
        factors.push_back(size);
      }
      previous = position;
    }
    for (int64_t dim : kept)
      if (const int64_t *head = llvm::find(heads, dim); head != heads.end())
        order.push_back(head - heads.begin());
  }

  Permutation invert() const {
    return {applyPermutation(factors, order), invertPermutationVector(order)};
  }

  /// The same transpose on the dimensions of a tensor of `sizes`, if each
  /// factor is made of whole ones. Those of size 1 go where `resultSizes` has
  /// them, if they can.
  std::optional<SmallVector<int64_t>>
  applyToDims(ArrayRef<Expr> sizes, ArrayRef<Expr> resultSizes) const {
    SmallVector<SmallVector<int64_t>> groups(factors.size());
    SmallVector<int64_t> unitDims, dims;
    size_t index = 0;
    Expr covered = 1;
    for (auto [dim, size] : llvm::enumerate(sizes)) {
      if (size != 1 && index == factors.size())
        return std::nullopt;
      (size == 1 ? unitDims : groups[index])
          .push_back(static_cast<int64_t>(dim));
      covered = covered * size;
      if (size != 1 && covered == factors[index])
        std::tie(index, covered) = std::pair(index + 1, Expr(1));
    }
    if (index != factors.size())
      return std::nullopt;
    for (int64_t factor : order)
      llvm::append_range(dims, groups[factor]);
    size_t position = 0;
    for (int64_t dim : unitDims) {
      while (position < std::min(dims.size(), resultSizes.size()) &&
             resultSizes[position] != 1)
        ++position;
      dims.insert(dims.begin() + position++, dim);
    }
    return dims;
  }

  SmallVector<Expr> factors;
  SmallVector<int64_t> order;
};
} // namespace

/// Moves one run of factors at a time to its place, which needs at most rank 4.
static SizedValue permuteInSteps(const PermutationSteps &steps,
                                 SizedValue value,
                                 const Permutation &permutation) {
  auto current =
      llvm::to_vector(llvm::seq<int64_t>(std::ssize(permutation.order)));
  while (value && current != permutation.order) {
    auto [first, expected] = std::mismatch(current.begin(), current.end(),
                                           permutation.order.begin());
    int64_t *middle = llvm::find(current, *expected), *last = current.end();
    if (steps.maxRank >= 4)
      last = std::mismatch(middle, current.end(), expected,
                           permutation.order.end())
                 .first;
    SmallVector<Expr> sizes = applyPermutation(permutation.factors, current);
    auto order = llvm::to_vector(llvm::seq<int64_t>(std::ssize(current)));
    std::rotate(order.begin() + (first - current.begin()),
                order.begin() + (middle - current.begin()),
                order.begin() + (last - current.begin()));
    Permutation step(sizes, order);
    value = steps.transpose(steps.reshape(value, step.factors), step.order);
    std::rotate(first, middle, last);
  }
  return value;
}

SizedValue reblock::buildPermutation(const PermutationSteps &steps,
                                     const SizedValue &source,
                                     ArrayRef<Expr> factors,
                                     ArrayRef<int64_t> order,
                                     ArrayRef<Expr> sizes) {
  Permutation permutation(factors, order);
  if (permutation.factors.size() <= 1)
    return steps.reshape(source, sizes);
  if (auto dims = permutation.applyToDims(source.sizes, sizes))
    if (SizedValue result =
            steps.reshape(steps.transpose(source, *dims), sizes))
      return result;
  if (auto dims = permutation.invert().applyToDims(sizes, source.sizes))
    if (SizedValue result = steps.transpose(
            steps.reshape(source, applyPermutation(sizes, *dims)),
            invertPermutationVector(*dims)))
      return result;
  if (std::ssize(permutation.factors) <= steps.maxRank)
    return steps.reshape(
        steps.transpose(steps.reshape(source, permutation.factors),
                        permutation.order),
        sizes);
  return steps.reshape(permuteInSteps(steps, source, permutation), sizes);
}
