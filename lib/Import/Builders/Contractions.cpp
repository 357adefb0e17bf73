//===- Contractions.cpp - Builds matrix products --------------------------===//

#include "Contractions.h"

#include "Broadcast.h"
#include "Elementwise.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;
using namespace mlir::reblock;

static int64_t findLabel(ArrayRef<int64_t> labels, int64_t label) {
  return llvm::find(labels, label) - labels.begin();
}

/// Puts the dimensions in the order that their labels have in `order`.
static void sortDims(Importer &importer, LabelledTensor &operand,
                     ArrayRef<int64_t> order) {
  SmallVector<int64_t> permutation, labels;
  for (int64_t label : order) {
    if (llvm::is_contained(operand.labels, label)) {
      permutation.push_back(findLabel(operand.labels, label));
      labels.push_back(label);
    }
  }
  operand = {importer.transpose(operand.tensor, permutation), labels};
}

Value reblock::buildContraction(Importer &importer, LabelledTensor lhs,
                                LabelledTensor rhs,
                                ArrayRef<int64_t> resultLabels) {
  if (importer.hasFailed())
    return {};
  Type type = getElementTypeOrSelf(lhs.tensor);
  if (getElementTypeOrSelf(rhs.tensor) != type)
    return importer.reportUnsupportedOp(
        "its operands have different element types");
  if (!isReal(type) || !type.isSignlessIntOrFloat())
    return importer.reportUnsupportedType(type);

  // The loops are the left operand's, and then the right one's own.
  llvm::MapVector<int64_t, Expr> extents;
  for (const LabelledTensor &operand : {lhs, rhs}) {
    for (auto [label, size] :
         llvm::zip_equal(operand.labels, importer.getSizes(operand.tensor))) {
      Expr &extent = extents.insert({label, size}).first->second;
      importer.rule.requireEqual(extent, size,
                                 {"expected the operands to agree in a shared "
                                  "dimension, but got sizes {} and {}",
                                  {extent, size}});
      extent = size.isConstant() ? size : extent;
    }
  }
  if (!importer.emitChecks())
    return {};
  // A row of the result is then a sum of rows of the right operand.
  SmallVector<int64_t> loops = llvm::to_vector(llvm::make_first_range(extents));
  sortDims(importer, rhs, loops);
  LabelledTensor result;
  llvm::copy_if(loops, std::back_inserter(result.labels), [&](int64_t label) {
    return llvm::is_contained(resultLabels, label);
  });

  OpBuilder &builder = importer.builder;
  auto getSizes = [&](const LabelledTensor &operand) {
    return llvm::map_to_vector(operand.labels,
                               [&](int64_t label) { return extents[label]; });
  };
  auto getMap = [&](const LabelledTensor &operand) {
    return AffineMap::getMultiDimMapWithTargets(
        loops.size(),
        llvm::map_to_vector(
            operand.labels,
            [&](int64_t label) -> unsigned { return findLabel(loops, label); }),
        builder.getContext());
  };
  Type wide = getAccumulatorType(type);
  Value init = importer.fill(getSizes(result), wide,
                             createZero(builder, importer.loc, wide));
  SmallVector<Value> inputs{importer.cast(lhs.tensor, getSizes(lhs)),
                            importer.cast(rhs.tensor, getSizes(rhs))};
  SmallVector<AffineMap> maps{getMap(lhs), getMap(rhs), getMap(result)};
  // The named op needs a reduction.
  if (result.labels.size() == loops.size())
    result.tensor = importer.convertFloats(
        importer.accumulate(inputs, init, maps,
                            [&](ValueRange x) {
                              Scalar product = importer.wrapScalar(x[0]) *
                                               importer.wrapScalar(x[1]);
                              return convertFloat(builder, importer.loc,
                                                  product.getValue(), wide);
                            }),
        type);
  else
    result.tensor = importer.convertFloats(
        linalg::ContractOp::create(builder, importer.loc,
                                   TypeRange(init.getType()), inputs, init,
                                   builder.getAffineMapArrayAttr(maps))
            .getResult(0),
        type);
  sortDims(importer, result, resultLabels);
  return result.tensor;
}

/// Broadcasts the dimensions with negative labels, of which -1 is the last, and
/// returns the labels of the result's. One of static size 1 is dropped instead.
static SmallVector<int64_t>
broadcastBatch(Importer &importer, LabelledTensor &lhs, LabelledTensor &rhs) {
  auto getBatch = [&](const LabelledTensor &operand) {
    SmallVector<Expr> sizes;
    for (auto [label, size] :
         llvm::zip_equal(operand.labels, importer.getSizes(operand.tensor)))
      if (label < 0)
        sizes.push_back(size);
    return sizes;
  };
  SmallVector<Expr> batch =
      broadcastSizes(importer, getBatch(lhs), getBatch(rhs));
  for (LabelledTensor *operand : {&lhs, &rhs}) {
    if (!importer.emitChecks())
      return {};
    SmallVector<Expr> kept, full;
    SmallVector<int64_t> labels;
    for (auto [label, size] :
         llvm::zip_equal(operand->labels, importer.getSizes(operand->tensor))) {
      Expr extent = label < 0 ? batch.end()[label] : size;
      if (size == 1 && extent != 1)
        continue;
      labels.push_back(label);
      kept.push_back(size);
      full.push_back(extent);
    }
    *operand = {
        buildBroadcast(importer, importer.reshape(operand->tensor, kept), full),
        labels};
  }
  return llvm::to_vector(llvm::seq<int64_t>(-std::ssize(batch), 0));
}

Value reblock::buildMatmul(Importer &importer, Value lhs, Value rhs,
                           bool transposesLhs, bool transposesRhs) {
  if (importer.hasFailed())
    return {};
  if (getRankOf(lhs) == 0 || getRankOf(rhs) == 0)
    return importer.reportInvalidOp(
        {"expected operands of rank 1 or more, but got ranks {} and {}",
         {getRankOf(lhs), getRankOf(rhs)}});
  std::string left = "k", right = "k", result = "...";
  if (getRankOf(lhs) > 1) {
    left = transposesLhs ? "...km" : "...mk";
    result += 'm';
  }
  if (getRankOf(rhs) > 1) {
    right = transposesRhs ? "...nk" : "...kn";
    result += 'n';
  }
  return buildEinsum(importer, left + "," + right + "->" + result, lhs, rhs);
}

/// The labels of `term`, in which an ellipsis stands for `batchRank`
/// dimensions.
static SmallVector<int64_t> parseTerm(StringRef term, int64_t batchRank) {
  auto [before, after] = term.split("...");
  SmallVector<int64_t> labels(before.bytes());
  if (term.contains("..."))
    llvm::append_range(labels,
                       llvm::seq<int64_t>(-std::max<int64_t>(batchRank, 0), 0));
  llvm::append_range(labels, after.bytes());
  return labels;
}

Value reblock::buildEinsum(Importer &importer, StringRef equation, Value lhs,
                           Value rhs) {
  if (importer.hasFailed())
    return {};
  std::string text = llvm::join(llvm::split(equation, ' '), "");
  auto [terms, resultTerm] = StringRef(text).split("->");
  auto [leftTerm, rightTerm] = terms.split(',');
  auto label = [&](Value tensor, StringRef term) {
    LabelledTensor operand{
        tensor, parseTerm(term, getRankOf(tensor) - std::ssize(term) + 3)};
    if (std::ssize(operand.labels) != getRankOf(tensor))
      importer.reportInvalidOp(
          {"expected a label for each of {} dimensions, but got '" + term + "'",
           {getRankOf(tensor)}});
    return operand;
  };
  LabelledTensor left = label(lhs, leftTerm), right = label(rhs, rightTerm);
  if (importer.hasFailed())
    return {};
  SmallVector<int64_t> result =
      parseTerm(resultTerm, std::ssize(broadcastBatch(importer, left, right)));
  for (int64_t each :
       llvm::concat<int64_t>(left.labels, right.labels, result)) {
    std::array counts{llvm::count(left.labels, each),
                      llvm::count(right.labels, each),
                      llvm::count(result, each)};
    if (!StringRef(text).contains("->") || *llvm::max_element(counts) > 1 ||
        llvm::sum_of(counts) < 2)
      return importer.reportUnsupportedOp(
          "its equation '" + equation +
          "' is not a product with explicit result labels");
  }
  return buildContraction(importer, left, right, result);
}
