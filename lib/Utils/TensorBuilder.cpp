//===- TensorBuilder.cpp - Upstream tensor ops, from Exprs ----------------===//

#include "Utils/TensorBuilder.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "reblock/Dialect/ElementTypes.h"

using namespace mlir;
using namespace mlir::reblock;

static RankedTensorType getTensorType(ArrayRef<Expr> sizes, Value like) {
  return RankedTensorType::get(getStaticShape(sizes),
                               getElementTypeOrSelf(like));
}

static SmallVector<ReassociationIndices> getGroups(ArrayRef<size_t> lengths) {
  SmallVector<ReassociationIndices> groups;
  int64_t next = 0;
  for (size_t length : lengths) {
    groups.emplace_back(length);
    for (int64_t &dim : groups.back())
      dim = next++;
  }
  return groups;
}

static size_t countDynamic(ArrayRef<Expr> sizes) {
  return llvm::count_if(sizes,
                        [](const Expr &size) { return !size.isConstant(); });
}

bool reblock::isExpandable(ArrayRef<int64_t> groupShape) {
  return llvm::count(groupShape, ShapedType::kDynamic) < 2;
}

OpFoldResult TensorBuilder::emit(const Expr &expr) {
  OpFoldResult result = emitter.emitMixed(expr);
  if (auto value = dyn_cast<Value>(result))
    scope.define(value, expr);
  return result;
}

SmallVector<OpFoldResult> TensorBuilder::emit(ArrayRef<Expr> exprs) {
  return llvm::map_to_vector(exprs,
                             [&](const Expr &expr) { return emit(expr); });
}

Value TensorBuilder::cast(Value tensor, Type type) {
  if (tensor.getType() == type)
    return tensor;
  return tensor::CastOp::create(builder, loc, type, tensor);
}

Value TensorBuilder::cast(Value tensor, ArrayRef<Expr> sizes) {
  return cast(tensor, getTensorType(sizes, tensor));
}

Value TensorBuilder::empty(ArrayRef<Expr> sizes, Type elementType) {
  return tensor::EmptyOp::create(builder, loc, emit(sizes), elementType);
}

Value TensorBuilder::fill(ArrayRef<Expr> sizes, Type elementType,
                          Value scalar) {
  Value element = castSignedness(builder, loc, scalar, elementType);
  return linalg::FillOp::create(builder, loc, element,
                                empty(sizes, elementType))
      .getResult(0);
}

Value TensorBuilder::transpose(Value tensor, ArrayRef<int64_t> permutation) {
  if (isIdentityPermutation(permutation))
    return tensor;
  SmallVector<Expr> sizes = getSizes(tensor);
  Value source = cast(tensor, sizes);
  Value init =
      empty(applyPermutation(sizes, permutation), getElementTypeOrSelf(tensor));
  return linalg::TransposeOp::create(builder, loc, source, init, permutation)
      ->getResult(0);
}

Value TensorBuilder::expand(Value tensor, ArrayRef<SmallVector<Expr>> groups) {
  SmallVector<Expr> sizes;
  SmallVector<size_t> lengths;
  SmallVector<int64_t> sourceShape;
  for (ArrayRef<Expr> group : groups) {
    llvm::append_range(sizes, group);
    lengths.push_back(group.size());
    sourceShape.push_back(countDynamic(group) != 0
                              ? ShapedType::kDynamic
                              : product(group).getConstantTerm());
  }
  if (sizes.size() == groups.size())
    return tensor;
  Value source =
      cast(tensor, llvm::cast<TensorType>(tensor.getType()).clone(sourceShape));
  return tensor::ExpandShapeOp::create(builder, loc,
                                       getTensorType(sizes, tensor), source,
                                       getGroups(lengths), emit(sizes));
}

Value TensorBuilder::collapse(Value tensor, ArrayRef<size_t> lengths) {
  if (llvm::all_of(lengths, [](size_t length) { return length == 1; }))
    return tensor;
  return tensor::CollapseShapeOp::create(builder, loc, tensor,
                                         getGroups(lengths));
}

/// The shortest prefixes, neither empty, that have equal products.
static std::pair<size_t, size_t> matchPrefixes(ArrayRef<Expr> from,
                                               ArrayRef<Expr> to) {
  for (size_t i = 1; i < from.size(); ++i) {
    Expr size = product(from.take_front(i));
    for (size_t j = 1; j < to.size(); ++j)
      if (size != 0 && size == product(to.take_front(j)) &&
          product(from.drop_front(i)) == product(to.drop_front(j)))
        return {i, j};
  }
  return {from.size(), to.size()};
}

Value TensorBuilder::reshape(Value tensor, ArrayRef<Expr> sizes) {
  SmallVector<Expr> sourceSizes = getSizes(tensor);
  if (sizes == ArrayRef(sourceSizes))
    return tensor;
  SmallVector<ReassociationIndices> noGroups;
  if (sizes.empty())
    return tensor::CollapseShapeOp::create(
        builder, loc, cast(collapse(tensor, sourceSizes.size()), Expr(1)),
        noGroups);
  if (sourceSizes.empty())
    return tensor::ExpandShapeOp::create(
        builder, loc, getTensorType(SmallVector<Expr>(sizes.size(), 1), tensor),
        tensor, noGroups);

  SmallVector<size_t> lengths;
  SmallVector<SmallVector<Expr>> groups;
  for (ArrayRef<Expr> from = sourceSizes, to = sizes; !from.empty();) {
    auto [numFrom, numTo] = matchPrefixes(from, to);
    lengths.push_back(numFrom);
    groups.emplace_back(to.take_front(numTo));
    from = from.drop_front(numFrom);
    to = to.drop_front(numTo);
  }
  if (llvm::all_of(groups, [](auto &group) {
        return isExpandable(getStaticShape(group));
      }))
    return cast(expand(collapse(tensor, lengths), groups), sizes);
  Value shape = tensor::FromElementsOp::create(
      builder, loc, getValueOrCreateConstantIndexOp(builder, loc, emit(sizes)));
  return tensor::ReshapeOp::create(builder, loc, getTensorType(sizes, tensor),
                                   collapse(tensor, sourceSizes.size()), shape);
}

/// Upstream's verifier rejects an offset at the end, even for an empty slice.
static bool isEmptySlice(ArrayRef<Expr> wholeSizes, ArrayRef<Expr> offsets,
                         ArrayRef<Expr> sizes) {
  return llvm::is_contained(sizes, 0) ||
         llvm::any_of(llvm::zip_equal(wholeSizes, offsets), [](auto pair) {
           return std::apply(provablyLessEqual, pair);
         });
}

Value TensorBuilder::slice(Value tensor, ArrayRef<Expr> offsets,
                           ArrayRef<Expr> sizes, ArrayRef<Expr> strides) {
  SmallVector<Expr> steps(strides);
  steps.resize(sizes.size(), 1);
  if (sizes == ArrayRef(getSizes(tensor)) &&
      llvm::count(steps, 1) == static_cast<int64_t>(steps.size()))
    return tensor;
  if (isEmptySlice(getSizes(tensor), offsets, sizes))
    return empty(sizes, getElementTypeOrSelf(tensor));
  return tensor::ExtractSliceOp::create(builder, loc, tensor, emit(offsets),
                                        emit(sizes), emit(steps));
}

Value TensorBuilder::insert(Value part, Value whole, ArrayRef<Expr> offsets) {
  SmallVector<Expr> sizes = getSizes(part);
  if (isEmptySlice(getSizes(whole), offsets, sizes))
    return whole;
  part = cast(part, sizes);
  SmallVector<OpFoldResult> mixedOffsets = emit(offsets);
  SmallVector<OpFoldResult> mixedSizes = emit(sizes);
  return tensor::InsertSliceOp::create(
      builder, loc, part, whole, mixedOffsets, mixedSizes,
      emit(SmallVector<Expr>(sizes.size(), 1)));
}

/// The body gets the inputs' scalars, and then the init's if `readsInit`.
static Value createGeneric(TensorBuilder &tensors, ValueRange inputs,
                           Value init, ArrayRef<AffineMap> maps, bool readsInit,
                           TensorBuilder::BodyFn body) {
  OpBuilder &builder = tensors.builder;
  Location loc = tensors.loc;
  auto iterators = llvm::map_to_vector(
      llvm::seq(maps.back().getNumDims()), [&](unsigned loop) {
        return maps.back().isFunctionOfDim(loop)
                   ? utils::IteratorType::parallel
                   : utils::IteratorType::reduction;
      });
  // The op exists before its body, so that the emitter can hoist out of it.
  auto generic = linalg::GenericOp::create(builder, loc, init.getType(), inputs,
                                           init, maps, iterators);
  OpBuilder::InsertionGuard guard(builder);
  Block *block = builder.createBlock(&generic.getRegion());
  SmallVector<Value> scalars;
  for (Value operand : generic->getOperands()) {
    Type type = getElementTypeOrSelf(operand);
    Value argument = block->addArgument(type, loc);
    if (scalars.size() < inputs.size() + readsInit)
      scalars.push_back(
          castSignedness(builder, loc, argument, getArithmeticType(type)));
  }
  Value result =
      castSignedness(builder, loc, body(scalars), getElementTypeOrSelf(init));
  linalg::YieldOp::create(builder, loc, result);
  return generic.getResult(0);
}

Value TensorBuilder::generate(ArrayRef<Expr> sizes, Type elementType,
                              ValueRange inputs, ArrayRef<AffineMap> maps,
                              BodyFn body) {
  SmallVector<AffineMap> allMaps(maps);
  allMaps.push_back(builder.getMultiDimIdentityMap(sizes.size()));
  return createGeneric(*this, inputs, empty(sizes, elementType), allMaps,
                       /*readsInit=*/false, body);
}

Value TensorBuilder::accumulate(ValueRange inputs, Value init,
                                ArrayRef<AffineMap> maps, BodyFn body) {
  return createGeneric(*this, inputs, init, maps, /*readsInit=*/true, body);
}

Value TensorBuilder::convertFloats(Value tensor, Type elementType) {
  if (getElementTypeOrSelf(tensor) == elementType)
    return tensor;
  return map(tensor, elementType, [&](ValueRange elements) {
    return convertFloat(builder, loc, elements.front(),
                        getArithmeticType(elementType));
  });
}

Value TensorBuilder::map(ValueRange inputs, Type elementType, BodyFn body) {
  SmallVector<Expr> sizes = getSizes(inputs.front());
  SmallVector<AffineMap> maps(inputs.size(),
                              builder.getMultiDimIdentityMap(sizes.size()));
  return generate(sizes, elementType, inputs, maps, body);
}
