//===- Arithmetic.cpp - Reads the ops that compute ------------------------===//

#include "../Builders/Reductions.h"
#include "../Builders/Slices.h"
#include "../Builders/Windows.h"
#include "Readers.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/ScopedPrinter.h"

using namespace mlir;
using namespace mlir::reblock;

Value stablehlo::importBatchNorm(OpReader &reader) {
  Value source = reader.getTensor(0, reader.getSharedRank());
  auto parameters = llvm::map_to_vector(llvm::seq(1U, 5U), [&](unsigned index) {
    return reader.getTensor(index, 1);
  });
  int64_t axis = reader.getInteger("feature_index");
  return buildBatchNorm(reader, source, parameters, axis,
                        reader.getFloat("epsilon"));
}

Value stablehlo::importCompare(OpReader &reader) {
  if (reader.getChoice("compare_type",
                       {"TOTALORDER", "NOTYPE", "FLOAT", "SIGNED", "UNSIGNED"},
                       1) == 0)
    return reader.reportUnsupportedOp(
        "the total order of floats is not supported");
  size_t direction = reader.getChoice("comparison_direction",
                                      {"EQ", "NE", "LT", "LE", "GT", "GE"});
  SmallVector<Value> operands = reader.getTensors(2);
  return buildComparison(reader, static_cast<Scalar::Comparison>(direction),
                         operands[0], operands[1]);
}

/// The operands with the result's element type, which may be wider.
static SmallVector<Value> getFactors(OpReader &reader) {
  return llvm::map_to_vector(reader.getTensors(2), [&](Value operand) {
    return buildCast(reader, operand, reader.getResultType().getElementType());
  });
}

/// Where each of `labels` is in a list such as `[b, 0, 1, f]`. A `.` stands for
/// the spatial dimensions.
static SmallVector<int64_t> parseDimensionOrder(OpReader &reader,
                                                StringRef &text,
                                                StringRef labels,
                                                int64_t rank) {
  StringRef list;
  std::tie(list, text) = text.split('[').second.split(']');
  SmallVector<StringRef> entries = llvm::map_to_vector(
      llvm::split(list, ','), [](StringRef entry) { return entry.trim(); });
  SmallVector<int64_t> positions;
  auto append = [&](const Twine &label) {
    positions.push_back(llvm::find(entries, label.str()) - entries.begin());
  };
  for (char label : labels) {
    for (int64_t i : llvm::seq(label == '.' ? rank - 2 : 0))
      append(Twine(i));
    if (label != '.')
      append(Twine(label));
  }
  if (std::ssize(entries) != rank || std::ssize(positions) != rank ||
      !isPermutationVector(positions))
    reader.reportInvalidOp(
        {"expected 'dimension_numbers' for rank {}, but got [" + list + "]",
         {rank}});
  return positions;
}

/// Applies the attribute `padding`, and the dilation of the input, to `count`
/// dimensions from `first`.
static Value padWindowInput(OpReader &reader, Value input, int64_t first,
                            int64_t count, StringRef dilationName, Value fill) {
  SmallVector<int64_t> low(getRankOf(input)),
      high = low, gaps = low,
      amounts = reader.getSizedList("padding", 2 * count, 0);
  for (auto [i, dilation] :
       llvm::enumerate(reader.getSizedList(dilationName, count, 1)))
    std::tie(low[first + i], high[first + i], gaps[first + i]) =
        std::tuple(amounts[2 * i], amounts[2 * i + 1], dilation - 1);
  return stablehlo::padWithGaps(reader, input, low, high, gaps, fill);
}

Value stablehlo::importConvolution(OpReader &reader) {
  if (reader.getInteger("batch_group_count", 1) != 1)
    return reader.reportUnsupportedOp(
        "groups along the batch are not supported");
  reader.getTensor(1, reader.getRank(0));
  SmallVector<Value> operands = getFactors(reader);
  Attribute numbers = reader.getOp()->getAttr("dimension_numbers");
  std::string printed = numbers ? llvm::to_string(numbers) : "";
  if (reader.hasFailed())
    return {};
  int64_t rank = getRankOf(operands[0]);
  StringRef text = printed;
  SmallVector<int64_t> inputOrder =
                           parseDimensionOrder(reader, text, "b.f", rank),
                       filterOrder =
                           parseDimensionOrder(reader, text, ".io", rank),
                       resultOrder =
                           parseDimensionOrder(reader, text, "b.f", rank),
                       reversedDims;
  if (reader.hasFailed())
    return {};
  WindowAttributes attributes(rank - 2);
  attributes.strides = reader.getSizedList("window_strides", rank - 2, 1);
  attributes.dilations = reader.getSizedList("rhs_dilation", rank - 2, 1);
  attributes.groupCount = reader.getInteger("feature_group_count", 1);
  for (auto [dim, isReversed] :
       llvm::enumerate(reader.getSizedList("window_reversal", rank - 2, 0)))
    if (isReversed != 0)
      reversedDims.push_back(static_cast<int64_t>(dim));
  Value input =
      padWindowInput(reader, reader.transpose(operands[0], inputOrder), 1,
                     rank - 2, "lhs_dilation", /*fill=*/{});
  Value filter = buildReverse(
      reader, reader.transpose(operands[1], filterOrder), reversedDims);
  Value result =
      buildConvolution(reader, Convolution::Full, input, filter, attributes);
  return result ? reader.transpose(result, invertPermutationVector(resultOrder))
                : result;
}

/// The result has the batch, then the left operand's other dimensions, then the
/// right one's.
Value stablehlo::importDot(OpReader &reader) {
  SmallVector<Value> tensors = getFactors(reader);
  if (reader.hasFailed())
    return {};
  SmallVector<LabelledTensor, 2> operands;
  SmallVector<int64_t> resultLabels;
  SmallVector<std::pair<size_t, size_t>, 2> counts;
  int64_t nextLabel = 2 * kMaxRank;
  for (auto [side, tensor] :
       llvm::zip_equal(std::array<std::string, 2>{"lhs", "rhs"}, tensors)) {
    SmallVector<int64_t> shared = getField(reader, "dot_dimension_numbers",
                                           side + "_batching_dimensions");
    size_t batchRank = shared.size();
    shared.append(getField(reader, "dot_dimension_numbers",
                           side + "_contracting_dimensions"));
    shared = reader.getAxes(shared, getRankOf(tensor));
    if (operands.empty())
      llvm::append_range(resultLabels, llvm::seq<int64_t>(batchRank));
    counts.emplace_back(batchRank, shared.size());
    LabelledTensor &operand = operands.emplace_back(tensor);
    for (int64_t dim : llvm::seq(getRankOf(tensor))) {
      const int64_t *it = llvm::find(shared, dim);
      operand.labels.push_back(it == shared.end()
                                   ? resultLabels.emplace_back(nextLabel++)
                                   : it - shared.begin());
    }
  }
  if (counts[0] != counts[1])
    return reader.reportInvalidOp(
        {"expected as many batching and contracting dimensions on both sides"});
  return buildContraction(reader, operands[0], operands[1], resultLabels);
}

/// The one op with which a reduction's region combines its two arguments.
static std::optional<Reduction> matchCombiner(OpReader &reader) {
  Operation *op = reader.getOp();
  Block *body = op->getNumRegions() == 1 && op->getRegion(0).hasOneBlock()
                    ? &op->getRegion(0).front()
                    : nullptr;
  std::optional<Reduction> kind;
  if (body && op->getNumOperands() == 2 && body->getNumArguments() == 2 &&
      body->getOperations().size() == 2 &&
      body->front().getNumOperands() == 2 &&
      llvm::equal(body->back().getOperands(), body->front().getResults()) &&
      llvm::all_of(body->getArguments(), std::mem_fn(&Value::hasOneUse))) {
    bool isBool = reader.getResultType().getElementType().isInteger(1);
    kind =
        llvm::StringSwitch<std::optional<Reduction>>(
            body->front().getName().stripDialect())
            .Case("add", Reduction::Sum)
            .Case("multiply", Reduction::Product)
            .Case("minimum", Reduction::Min)
            .Case("maximum", Reduction::Max)
            .Case("and", isBool ? std::optional(Reduction::Min) : std::nullopt)
            .Case("or", isBool ? std::optional(Reduction::Max) : std::nullopt)
            .Default(std::nullopt);
  }
  if (!kind)
    reader.reportUnsupportedOp(
        "its region is not one addition, multiplication, minimum or maximum");
  return kind;
}

/// Combines the initial value, operand 1, with each element of `tensor`.
static Value includeInitialValue(OpReader &reader, Reduction kind,
                                 Value tensor) {
  Value initial = reader.getTensor(1, 0);
  if (!requireSameElements(reader, {tensor, initial}))
    return {};
  if (DenseElementsAttr constant = reader.matchConstant(initial);
      constant && isReductionIdentity(kind, constant))
    return tensor;
  return buildPointwise(
      reader,
      getElementTypeOrSelf(tensor).isInteger(1) ? Domain::Bits : Domain::Reals,
      {tensor, initial}, [&](ArrayRef<Scalar> x) {
        return applyArithmetic(getReductionStep(kind), x[0], x[1]);
      });
}

Value stablehlo::importReduce(OpReader &reader) {
  std::optional<Reduction> kind = matchCombiner(reader);
  if (!kind)
    return {};
  Value source = reader.getTensor(0);
  return includeInitialValue(reader, *kind,
                             buildReduction(reader, *kind, source,
                                            reader.getIntegerList("dimensions"),
                                            /*keepsDims=*/false));
}

/// The dimensions along which the window does not slide become a batch and
/// channels.
Value stablehlo::importReduceWindow(OpReader &reader) {
  std::optional<Reduction> kind = matchCombiner(reader);
  Value source = reader.getTensor(0, reader.getSharedRank());
  if (kind != Reduction::Sum && kind != Reduction::Max)
    reader.reportUnsupportedOp(
        "only a sum or a maximum of windows is supported");
  if (reader.hasFailed())
    return {};
  int64_t rank = getRankOf(source);
  SmallVector<int64_t> window = reader.getSizedList("window_dimensions", rank),
                       strides = reader.getSizedList("window_strides", rank, 1),
                       dilations =
                           reader.getSizedList("window_dilations", rank, 1),
                       batch, spatial, channels;
  for (int64_t dim : llvm::seq(rank))
    (window[dim] != 1 || strides[dim] != 1 ? spatial
     : spatial.empty()                     ? batch
                                           : channels)
        .push_back(dim);
  Value fill = reader.getScalar(1, getElementTypeOrSelf(source));
  Value result =
      padWindowInput(reader, source, 0, rank, "base_dilations", fill);
  if (!result || spatial.empty())
    return includeInitialValue(reader, *kind, result);

  auto select = [](const auto &values, ArrayRef<int64_t> dims) {
    return llvm::map_to_vector(dims, [&](int64_t dim) { return values[dim]; });
  };
  SmallVector<Expr> sizes = reader.getSizes(result),
                    shape = select(sizes, spatial);
  shape.insert(shape.begin(), product(select(sizes, batch)));
  shape.push_back(product(select(sizes, channels)));
  auto order = llvm::to_vector(llvm::concat<int64_t>(batch, spatial, channels));
  WindowAttributes attributes(std::ssize(spatial));
  attributes.strides = select(strides, spatial);
  attributes.dilations = select(dilations, spatial);
  result = buildPooling(
      reader, kind == Reduction::Sum ? Pooling::Sum : Pooling::ExactMax,
      reader.reshape(reader.transpose(result, order), shape),
      select(window, spatial), attributes);
  if (!result)
    return {};
  for (auto [i, dim] : llvm::enumerate(spatial))
    sizes[dim] = reader.getSizes(result)[i + 1];
  return includeInitialValue(
      reader, *kind,
      reader.transpose(reader.reshape(result, select(sizes, order)),
                       invertPermutationVector(order)));
}
