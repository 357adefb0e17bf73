//===- Movement.cpp - Reads the ops that move data ------------------------===//

#include "../Builders/Concat.h"
#include "../Builders/Gathers.h"
#include "../Builders/Scatters.h"
#include "../Builders/Slices.h"
#include "Readers.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;
using namespace mlir::reblock;

Value onnx::importLiteral(OpReader &reader) {
  Operation *op = reader.getOp();
  for (StringRef name :
       {"value_float", "value_floats", "value_int", "value_ints"}) {
    if (!op->hasAttr(name))
      continue;
    Type type = name.contains("int") ? Type(reader.builder.getI64Type())
                                     : reader.builder.getF32Type();
    auto list = op->getAttrOfType<ArrayAttr>(name);
    SmallVector<Attribute> elements =
        list ? llvm::to_vector(list) : SmallVector{op->getAttr(name)};
    for (Attribute &element : elements) {
      if (auto integer = dyn_cast<IntegerAttr>(element);
          integer && integer.getType().isInteger(64) && type.isInteger())
        element = IntegerAttr::get(type, integer.getValue());
      else if (auto real = dyn_cast<FloatAttr>(element); real && type.isFloat())
        element = FloatAttr::get(type, real.getValueAsDouble());
      else
        return reader.reportInvalidOp(
            {"expected numbers of its kind in attribute '" + name + "'"});
    }
    return buildConstant(
        reader,
        DenseElementsAttr::get(
            RankedTensorType::get(
                SmallVector<int64_t>(list ? 1 : 0, std::ssize(elements)), type),
            elements));
  }
  return importConstant(reader);
}

Value onnx::importConstantOfShape(OpReader &reader) {
  Attribute value = reader.getOp()->getAttr("value");
  if (!value)
    value = reader.builder.getZeroAttr(
        RankedTensorType::get({}, reader.builder.getF32Type()));
  Value element = buildReshape(reader, buildConstant(reader, value), {});
  return buildBroadcast(reader, element, reader.getIntegers(0, "shape"));
}

Value onnx::importShape(OpReader &reader) {
  Value source = reader.getTensor(0);
  if (!source)
    return {};
  int64_t rank = getRankOf(source);
  auto resolve = [&](int64_t dim) {
    return std::clamp<int64_t>(dim < 0 ? dim + rank : dim, 0, rank);
  };
  int64_t start = resolve(reader.getInteger("start", 0)),
          count = std::max<int64_t>(
              resolve(reader.getInteger("end", rank)) - start, 0);
  return reader.createIntegerTensor(
      {{count},
       llvm::to_vector(
           ArrayRef<Expr>(reader.getSizes(source)).slice(start, count))});
}

Value onnx::importDepth(OpReader &reader, Direction direction) {
  bool isCRD = reader.getChoice("mode", {"DCR", "CRD"}, 0) == 1;
  Value source = reader.getTensor(0, 4);
  return buildDepthOp(reader, direction, source, reader.getInteger("blocksize"),
                      Layout::ChannelsFirst,
                      isCRD ? ChannelOrder::CRD : ChannelOrder::DCR);
}

/// Reads operand `index`, which may be absent or known only at run time, as
/// `count` different dimensions.
static SmallVector<Expr> getDims(OpReader &reader, unsigned index,
                                 int64_t count, int64_t rank) {
  SmallVector<Expr> dims = reader.hasOperand(index)
                               ? reader.getIntegers(index, "axes", count)
                               : llvm::to_vector_of<Expr>(llvm::seq(count));
  for (auto [position, dim] : llvm::enumerate(dims)) {
    CheckMessage message{"expected an axis in [{}, {}), but got {}",
                         {-rank, rank, dim}};
    reader.rule.requireLessEqual(-rank, dim, message);
    reader.rule.requireLessEqual(dim, rank - 1, message);
    dim = dim + isNegative(dim) * rank;
    for (const Expr &earlier : ArrayRef(dims).take_front(position))
      reader.rule.requireEqual(isEqual(earlier, dim), 0,
                               {"expected axis {} only once", {dim}});
  }
  reader.emitChecks();
  return dims;
}

/// The one of `values` whose entry in `dims` is `dim`, or else `fallback`.
static Expr findValue(ArrayRef<Expr> dims, ArrayRef<Expr> values, int64_t dim,
                      const Expr &fallback) {
  Expr value, isFound;
  for (auto [each, candidate] : llvm::zip(dims, values)) {
    value = value + isEqual(each, dim) * candidate;
    isFound = isFound + isEqual(each, dim);
  }
  return value + (1 - isFound) * fallback;
}

Value onnx::importPad(OpReader &reader) {
  constexpr PadMode kModes[] = {PadMode::Constant, PadMode::Reflect,
                                PadMode::Edge, PadMode::Wrap};
  PadMode mode = kModes[reader.getChoice(
      "mode", {"constant", "reflect", "edge", "wrap"}, 0)];
  bool hasAxes = reader.hasOperand(3);
  std::optional<int64_t> known = reader.getSharedRank();
  if (std::optional<int64_t> length = reader.getStaticSize(1, 0);
      !known && !hasAxes && length)
    known = *length / 2;
  Value source = reader.getTensor(0, known);
  if (!source)
    return {};

  int64_t rank = getRankOf(source),
          count = hasAxes ? std::ssize(reader.getIntegers(3, "axes")) : rank;
  SmallVector<Expr> dims = getDims(reader, 3, count, rank),
                    pads = reader.getIntegers(1, "pads", 2 * count), low, high;
  if (reader.hasFailed())
    return {};
  for (int64_t dim : llvm::seq(rank)) {
    low.push_back(findValue(dims, pads, dim, 0));
    high.push_back(findValue(dims, ArrayRef(pads).drop_front(count), dim, 0));
  }
  Value fill = mode == PadMode::Constant && reader.hasOperand(2)
                   ? reader.getScalar(2, getElementTypeOrSelf(source))
                   : Value();
  return buildSignedPad(reader, source, low, high, mode, fill);
}

/// Without a permutation, it reverses the dimensions.
Value onnx::importTranspose(OpReader &reader) {
  if (reader.getOp()->hasAttr("perm")) {
    SmallVector<int64_t> permutation = reader.getIntegerList("perm");
    return buildTranspose(reader, reader.getTensor(0, std::ssize(permutation)),
                          permutation);
  }
  Value source = reader.getTensor(0, reader.getSharedRank());
  int64_t rank = source ? cast<ShapedType>(source.getType()).getRank() : 0;
  return buildTranspose(reader, source,
                        llvm::to_vector(llvm::reverse(llvm::seq(rank))));
}

/// A size of 0 stands for the source's size in that dimension.
Value onnx::importReshape(OpReader &reader) {
  Value source = reader.getTensor(0);
  SmallVector<Expr> sizes = reader.getIntegers(1, "shape");
  if (reader.hasFailed() || reader.hasFlag("allowzero"))
    return buildReshape(reader, source, sizes, EmptyInference::Undefined);
  for (auto [size, own] : llvm::zip(sizes, reader.getSizes(source))) {
    // Later ops can see through a size only if it stays as it is.
    if (!size.isConstant() && reader.scope.isMadeOfSizes(size))
      reader.rule.requireLessEqual(
          min(own, 1), size,
          {"expected a positive size instead of size {}, but got {}",
           {own, size}});
    else
      size = size + isEqual(size, 0) * own;
  }
  return buildReshape(reader, source, sizes, EmptyInference::Undefined);
}

Value onnx::importFlatten(OpReader &reader) {
  Value source = reader.getTensor(0);
  if (!source)
    return {};
  SmallVector<Expr> sizes = reader.getSizes(source);
  int64_t axis = reader.getInteger("axis", 1);
  axis = axis == std::ssize(sizes) ? axis
                                   : reader.getAxis(axis, std::ssize(sizes));
  return buildReshape(reader, source,
                      {product(ArrayRef(sizes).take_front(axis)),
                       product(ArrayRef(sizes).drop_front(axis))});
}

Value onnx::importSqueeze(OpReader &reader) {
  Value source = reader.getTensor(0);
  return buildSqueeze(reader, source, getAxesList(reader, 1));
}

Value onnx::importUnsqueeze(OpReader &reader) {
  Value source = reader.getTensor(0);
  return buildUnsqueeze(reader, source, getAxesList(reader, 1));
}

Value onnx::importSlice(OpReader &reader) {
  Value source = reader.getTensor(0, reader.getSharedRank());
  SmallVector<Expr> starts = reader.getIntegers(1, "starts");
  int64_t count = std::ssize(starts);
  SmallVector<Expr> ends = reader.getIntegers(2, "ends", count);
  SmallVector<Expr> steps = reader.hasOperand(4)
                                ? reader.getIntegers(4, "steps", count)
                                : SmallVector<Expr>(count, 1);
  if (reader.hasFailed())
    return {};
  SmallVector<Expr> dims = getDims(reader, 3, count, getRankOf(source));
  SmallVector<Subscript, 0> subscripts;
  for (auto [index, size] : llvm::enumerate(reader.getSizes(source))) {
    auto dim = static_cast<int64_t>(index);
    Subscript &range = subscripts.emplace_back(
        Subscript::Kind::Range, findValue(dims, starts, dim, 0),
        findValue(dims, ends, dim, size), findValue(dims, steps, dim, 1));
    // Unlike Python's, a backward range never starts before the first element.
    if (!provablyLessEqual(1, range.stride) &&
        !provablyLessEqual(-1, *range.begin))
      range.begin = max(*range.begin, -size);
    // ONNX Runtime takes these for "no bound" in either direction.
    if (range.end == INT64_MAX || range.end == INT32_MAX)
      range.end.reset();
  }
  return buildSubscript(reader, source, subscripts);
}

Value onnx::importSplit(OpReader &reader) {
  Value source = reader.getTensor(0, reader.getSharedRank());
  if (!source)
    return {};
  int64_t axis =
              reader.getAxis(reader.getInteger("axis", 0), getRankOf(source)),
          count = reader.getOp()->getNumResults();
  SmallVector<Expr> lengths =
      reader.hasOperand(1) ? reader.getIntegers(1, "split", count)
                           : llvm::to_vector_of<Expr>(reader.getIntegerList(
                                 "split", ArrayRef<int64_t>()));
  if (reader.hasFailed())
    return {};
  if (lengths.empty()) {
    lengths.assign(count, ceilDiv(reader.getSizes(source)[axis], count));
    lengths.back() = -1;
  }
  if (std::ssize(lengths) != count)
    return reader.reportInvalidOp(
        {"expected a length for each of {} results, but got {}",
         {count, std::ssize(lengths)}});
  return buildSplit(reader, source, axis, lengths,
                    reader.getResult().getResultNumber());
}

Value onnx::importConcat(OpReader &reader) {
  SmallVector<Value> operands = reader.getTensors();
  return buildJoin(reader, operands, reader.getInteger("axis"),
                   /*isNewAxis=*/false);
}

/// The shape broadcasts too.
Value onnx::importExpand(OpReader &reader) {
  Value source = reader.getTensor(0);
  SmallVector<Expr> sizes = reader.getIntegers(1, "shape");
  return reader.hasFailed()
             ? Value()
             : buildBroadcast(
                   reader, source,
                   broadcastSizes(reader, reader.getSizes(source), sizes));
}

Value onnx::importGather(OpReader &reader) {
  SmallVector<Value> operands = reader.getTensors(2);
  return buildTake(reader, operands[0], operands[1],
                   reader.getInteger("axis", 0), /*batchRank=*/0,
                   NegativeIndex::FromEnd);
}

Value onnx::importGatherElements(OpReader &reader) {
  Value source = reader.getTensor(0);
  Value indices = reader.getTensor(1, reader.getRank(0));
  return buildTakeAlongAxis(reader, source, indices,
                            reader.getInteger("axis", 0));
}

Value onnx::importGatherND(OpReader &reader) {
  SmallVector<Value> operands = reader.getTensors(2);
  return buildGatherND(reader, operands[0], operands[1],
                       reader.getInteger("batch_dims", 0),
                       NegativeIndex::FromEnd);
}

static void rejectScatterReduction(OpReader &reader) {
  if (reader.getOp()->hasAttr("reduction") &&
      reader.getString("reduction") != "none")
    reader.reportUnsupportedOp("its reduction is not 'none'");
}

Value onnx::importScatterElements(OpReader &reader) {
  rejectScatterReduction(reader);
  Value dest = reader.getTensor(0),
        indices = reader.getTensor(1, reader.getRank(0)),
        updates = reader.getTensor(2);
  return buildPutAlongAxis(reader, dest, indices, updates,
                           reader.getInteger("axis", 0));
}

Value onnx::importScatterND(OpReader &reader) {
  rejectScatterReduction(reader);
  SmallVector<Value> operands = reader.getTensors(3);
  return buildScatterND(reader, operands[0], operands[1], operands[2],
                        NegativeIndex::FromEnd);
}

Value onnx::importTrilu(OpReader &reader) {
  Value source = reader.getTensor(0, reader.getSharedRank());
  SmallVector<Expr> offsets =
      reader.hasOperand(1) ? reader.getIntegers(1, "k") : SmallVector<Expr>(1);
  bool isUpper = reader.hasFlag("upper", true);
  if (!reader.emitChecks())
    return {};
  int64_t rank = getRankOf(source);
  if (rank < 2 || offsets.size() != 1)
    return reader.reportInvalidOp({"expected a rank of at least 2 and one k, "
                                   "but got rank {} and {} of those",
                                   {rank, std::ssize(offsets)}});
  Type type = getElementTypeOrSelf(source);
  if (getStorageType(type) != type)
    return reader.reportUnsupportedType(type);
  OpBuilder &builder = reader.builder;
  Scalar offset = reader.wrapScalar(reader.emitter.emit(offsets.front()));
  return reader.map(source, type, [&](ValueRange x) {
    Scalar row = reader.wrapScalar(
               linalg::IndexOp::create(builder, reader.loc, rank - 2)),
           diagonal = reader.wrapScalar(linalg::IndexOp::create(
                          builder, reader.loc, rank - 1)) -
                      row,
           zero = reader.wrapScalar(
               createZero(builder, reader.loc, x[0].getType()));
    return (isUpper ? diagonal >= offset : diagonal <= offset)
        .select(reader.wrapScalar(x[0]), zero)
        .getValue();
  });
}
