//===- Reshapes.cpp - Builds transposes and reshapes ----------------------===//

#include "Reshapes.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/Support/InterleavedRange.h"
#include "llvm/Support/ScopedPrinter.h"

#include <numeric>

using namespace mlir;
using namespace mlir::reblock;

/// Reshapes `source`, which stays scalar arithmetic if it is that.
static Value reshapeTo(Importer &importer, Value source, ArrayRef<Expr> sizes) {
  if (static_cast<int64_t>(sizes.size()) > kMaxRank)
    return importer.reportInvalidOp(
        {"expected a rank of at most {}", {kMaxRank}});
  if (!importer.emitChecks())
    return {};
  SmallVector<int64_t> shape = getStaticShape(sizes);
  std::optional<IntegerTensor> integers = importer.matchIntegerTensor(source);
  if (integers && ShapedType::isStaticShape(shape))
    return importer.createIntegerTensor({shape, integers->elements},
                                        getElementTypeOrSelf(source));
  return importer.reshape(source, sizes);
}

Value reblock::buildTranspose(Importer &importer, Value source,
                              SmallVector<int64_t> permutation) {
  auto rank = static_cast<int64_t>(permutation.size());
  for (int64_t &axis : permutation)
    axis = importer.getAxis(axis, rank);
  if (!isPermutationVector(permutation))
    return importer.reportInvalidOp(
        {"expected a permutation, but got " +
         llvm::to_string(llvm::interleaved_array(permutation))});
  if (importer.hasFailed())
    return {};
  std::optional<IntegerTensor> integers = importer.matchIntegerTensor(source);
  if (!integers)
    return importer.transpose(source, permutation);
  IntegerTensor result{applyPermutation(integers->shape, permutation), {}};
  SmallVector<int64_t> strides =
      applyPermutation(computeStrides(integers->shape), permutation);
  for (int64_t i : llvm::seq(computeProduct(result.shape)))
    result.elements.push_back(integers->elements[mlir::linearize(
        delinearize(i, computeStrides(result.shape)), strides)]);
  return importer.createIntegerTensor(result, getElementTypeOrSelf(source));
}

/// The size that a -1 beside `given` stands for. If one of those is 0, sizes of
/// 0 are left out of both products.
static Expr inferSize(SmallVector<Expr> source, ArrayRef<Expr> given) {
  Expr known = product(given), divisor = 1;
  if (provablyLessEqual(1, known)) {
    // Once a factor is multiplied into a quotient, it can no longer be
    // cancelled.
    for (Expr &size : source) {
      int64_t common =
          size.isConstant() && known.isConstant()
              ? std::gcd(size.getConstantTerm(), known.getConstantTerm())
              : 1;
      size = exactDiv(size, common);
      known = exactDiv(known, common);
    }
    return exactDiv(product(source), known);
  }
  // Each term with `isEmpty` vanishes in a kernel that assumes non-empty
  // tensors.
  Expr isEmpty = 1 - min(known, 1);
  for (const Expr &size : given) {
    if (auto *same = llvm::find(source, size); same != source.end())
      source.erase(same);
    else
      divisor = divisor * max(size, isEmpty);
  }
  for (Expr &size : source)
    size = max(size, isEmpty);
  return floorDiv(product(source), divisor);
}

Value reblock::buildReshape(Importer &importer, Value source,
                            SmallVector<Expr> sizes,
                            EmptyInference emptyInference) {
  if (importer.hasFailed())
    return {};
  ShapeRule &rule = importer.rule;
  Expr count = product(importer.getSizes(source));

  // Any size that is not known may be the -1 that stands for the rest.
  Expr known = 1, numInferred;
  SmallVector<Expr> isInferred, given;
  for (auto [index, size] : llvm::enumerate(sizes)) {
    auto dim = static_cast<int64_t>(index);
    rule.requireLessEqual(
        -1, size,
        {"expected size {} of dimension {} to be at least -1", {size, dim}});
    isInferred.push_back(importer.scope.isMadeOfSizes(size) &&
                                 !size.isConstant()
                             ? 0
                             : -min(size, 0));
    if (isInferred.back() == 0)
      rule.requireNonNegative(size, "size", dim);
    numInferred = numInferred + isInferred.back();
    given.push_back(size + isInferred.back() * 2);
    known = rule.multiply(known, given.back(), "element count", dim);
  }
  rule.requireLessEqual(
      numInferred, 1,
      {"expected at most one size of -1, but got {}", {numInferred}});
  if (numInferred == 1) {
    rule.requireEqual(mod(count, known), 0,
                      {"expected the {} elements to be a multiple of {}, the "
                       "product of the given sizes",
                       {count, known}});
  }
  Expr rest = inferSize(importer.getSizes(source), given);
  // Later reshapes can cancel the factors of a plain quotient. It differs only
  // for some empty tensors.
  if (emptyInference == EmptyInference::Undefined && numInferred == 1 &&
      !known.isConstant()) {
    if (auto [quotient, remainder] = divide(count, known); remainder == 0) {
      rule.requireEqual(
          quotient, rest,
          {"cannot infer a size for an empty tensor: it could be {} or {}",
           {quotient, rest}});
      rest = quotient;
    }
  }
  for (auto [size, takesRest] : llvm::zip_equal(sizes, isInferred))
    size = size + takesRest * (rest + 1);
  rule.requireEqual(product(sizes), count,
                    {"expected a shape with {} elements, but got {}",
                     {count, product(sizes)}});
  return reshapeTo(importer, source, sizes);
}

Value reblock::buildUnsqueeze(Importer &importer, Value source,
                              ArrayRef<int64_t> axes) {
  if (importer.hasFailed())
    return {};
  SmallVector<Expr> sizes = importer.getSizes(source);
  SmallVector<int64_t> dims =
      importer.getAxes(axes, std::ssize(sizes) + std::ssize(axes));
  if (importer.hasFailed())
    return {};
  llvm::sort(dims);
  for (int64_t dim : dims)
    sizes.insert(sizes.begin() + dim, 1);
  return reshapeTo(importer, source, sizes);
}

Value reblock::buildSqueeze(Importer &importer, Value source,
                            SmallVector<int64_t> axes) {
  if (importer.hasFailed())
    return {};
  SmallVector<Expr> sizes = importer.getSizes(source), kept;
  auto rank = static_cast<int64_t>(sizes.size());
  for (int64_t &axis : axes)
    axis = importer.getAxis(axis, rank);
  for (int64_t dim : llvm::seq(rank)) {
    if (axes.empty() && !sizes[dim].isConstant())
      return importer.reportUnsupportedOp(
          "its rank depends on a dynamic size; name the "
          "axes to squeeze");
    if (axes.empty() ? sizes[dim] != 1 : !llvm::is_contained(axes, dim)) {
      kept.push_back(sizes[dim]);
      continue;
    }
    importer.rule.requireEqual(
        sizes[dim], 1,
        {"expected size 1 in squeezed dimension {}, but got {}",
         {dim, sizes[dim]}});
    sizes[dim] = 1;
  }
  if (!importer.emitChecks())
    return {};
  return reshapeTo(importer, importer.cast(source, sizes), kept);
}
