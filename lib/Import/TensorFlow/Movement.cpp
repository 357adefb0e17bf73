//===- Movement.cpp - Reads reshapes and slices ---------------------------===//

#include "../Builders/Concat.h"
#include "../Builders/Gathers.h"
#include "../Builders/Scatters.h"
#include "Readers.h"

using namespace mlir;
using namespace mlir::reblock;

Value tf::importTranspose(OpReader &reader) {
  SmallVector<int64_t> permutation = reader.getConstants(1, "perm");
  return buildTranspose(reader, reader.getTensor(0, std::ssize(permutation)),
                        permutation);
}

Value tf::importReshape(OpReader &reader) {
  Value source = reader.getTensor(0);
  // Early TFLite files have the shape as an option.
  if (!reader.hasOperand(1) && reader.getOp()->hasAttr("new_shape"))
    return buildReshape(
        reader, source,
        llvm::to_vector_of<Expr>(reader.getIntegerList("new_shape")));
  return buildReshape(reader, source, reader.getIntegers(1, "shape"));
}

Value tf::importExpandDims(OpReader &reader) {
  Value source = reader.getTensor(0);
  return buildUnsqueeze(reader, source, reader.getConstant(1, "the axis"));
}

Value tf::importSqueeze(OpReader &reader) {
  Value source = reader.getTensor(0);
  return buildSqueeze(
      reader, source,
      reader.getIntegerList("squeeze_dims", ArrayRef<int64_t>()));
}

Value tf::importSlice(OpReader &reader) {
  std::optional<int64_t> known = reader.getSharedRank();
  Value source =
      reader.getTensor(0, known ? known : reader.getStaticSize(1, 0));
  if (!source)
    return {};
  int64_t rank = cast<ShapedType>(source.getType()).getRank();
  SmallVector<Expr> begin = reader.getIntegers(1, "begin", rank);
  return buildSlice(reader, source, begin, reader.getIntegers(2, "size", rank));
}

Value tf::importStridedSlice(OpReader &reader, bool masksIndex) {
  using Kind = Subscript::Kind;
  Value source = reader.getTensor(0);
  SmallVector<Expr> strides = reader.getIntegers(3, "strides");
  SmallVector<Expr> begins =
      reader.getIntegers(1, "begin", std::ssize(strides));
  SmallVector<Expr> ends = reader.getIntegers(2, "end", std::ssize(strides));
  if (reader.hasFlag("offset"))
    return reader.reportUnsupportedOp("'offset' is not supported");

  SmallVector<Subscript, 0> subscripts;
  for (auto [begin, end, stride] : llvm::zip(begins, ends, strides)) {
    auto isSet = [&, index = subscripts.size()](StringRef mask) {
      auto bits = static_cast<uint64_t>(reader.getInteger(mask, 0));
      return index < 64 && (bits >> index & 1) != 0;
    };
    Subscript &subscript =
        subscripts.emplace_back(Subscript{Kind::Range, begin, end, stride});
    if (isSet("ellipsis_mask")) {
      subscript.kind = Kind::Ellipsis;
    } else if (isSet("new_axis_mask")) {
      subscript.kind = Kind::NewAxis;
    } else if (isSet("shrink_axis_mask")) {
      subscript.kind = Kind::Index;
      if (masksIndex && isSet("begin_mask"))
        subscript.begin = -isNegative(stride);
    } else {
      if (isSet("begin_mask"))
        subscript.begin.reset();
      if (isSet("end_mask"))
        subscript.end.reset();
    }
  }
  return buildSubscript(reader, source, subscripts);
}

Value tf::importUnpack(OpReader &reader) {
  Value source = reader.getTensor(0);
  return buildUnstack(reader, source, reader.getInteger("axis", 0),
                      reader.getResult().getResultNumber(),
                      reader.getOp()->getNumResults());
}

Value tf::importSplit(OpReader &reader) {
  Value source = reader.getTensor(1);
  int64_t axis = reader.getConstant(0, "the axis"),
          count = reader.getOp()->getNumResults();
  if (reader.hasFailed())
    return {};
  axis = reader.getAxis(axis, getRankOf(source));
  if (reader.hasFailed())
    return {};
  Expr length = reader.rule.divide(reader.getSizes(source)[axis], "size", axis,
                                   count, "result count");
  return buildSplit(reader, source, axis, SmallVector<Expr>(count, length),
                    reader.getResult().getResultNumber());
}

Value tf::importSplitV(OpReader &reader) {
  Value source = reader.getTensor(0, reader.getSharedRank());
  SmallVector<Expr> lengths =
      reader.getIntegers(1, "the lengths", reader.getOp()->getNumResults());
  return buildSplit(reader, source, reader.getConstant(2, "the axis"), lengths,
                    reader.getResult().getResultNumber());
}

Value tf::importReverse(OpReader &reader) {
  Value source = reader.getTensor(0, reader.getSharedRank());
  return buildReverse(reader, source, reader.getConstants(1, "the axes"));
}

Value tf::importBroadcast(OpReader &reader) {
  Value source = reader.getTensor(0);
  return buildBroadcast(reader, source, reader.getIntegers(1, "shape"));
}

Value tf::importFill(OpReader &reader) {
  Value value = reader.getTensor(1, 0);
  return buildBroadcast(reader, value, reader.getIntegers(0, "shape"));
}

Value tf::importZerosLike(OpReader &reader) {
  Value source = reader.getTensor(0, reader.getSharedRank());
  if (!source)
    return {};
  Type type = getElementTypeOrSelf(source);
  if (getStorageType(type) != type)
    return reader.reportUnsupportedType(type);
  return reader.fill(reader.getSizes(source), type,
                     createZero(reader.builder, reader.loc, type));
}

Value tf::importOnesLike(OpReader &reader) {
  Value zeros = importZerosLike(reader);
  return buildPointwise(reader, Domain::Reals, zeros,
                        [](ArrayRef<Scalar> x) { return x[0].materialize(1); });
}

Value tf::importRoll(OpReader &reader) {
  Value source = reader.getTensor(0, reader.getSharedRank());
  SmallVector<Expr> shifts = reader.getIntegers(1, "shift");
  return buildRoll(reader, source, shifts, reader.getConstants(2, "axis"));
}

Value tf::importShape(OpReader &reader) {
  return buildShape(reader,
                    reader.getTensor(reader.getResult().getResultNumber()));
}

Value tf::importRank(OpReader &reader) {
  Value source = reader.getTensor(0);
  return source ? reader.createIntegerTensor({{}, {getRankOf(source)}})
                : source;
}

Value tf::importPack(OpReader &reader) {
  SmallVector<Value> operands = reader.getTensors();
  return buildJoin(reader, operands, reader.getInteger("axis", 0),
                   /*isNewAxis=*/true);
}

Value tf::importConcat(OpReader &reader) {
  unsigned count = std::max(reader.getOp()->getNumOperands(), 1U) - 1;
  SmallVector<Value> operands = reader.getTensors(count);
  return buildJoin(reader, operands, reader.getConstant(count, "the axis"),
                   /*isNewAxis=*/false);
}

Value tf::gatherAlong(OpReader &reader, int64_t axis) {
  SmallVector<Value> operands = reader.getTensors(2);
  return buildTake(reader, operands[0], operands[1], axis,
                   reader.getInteger("batch_dims", 0), NegativeIndex::Invalid);
}

Value tf::importGather(OpReader &reader) {
  return gatherAlong(reader, reader.getConstant(2, "the axis"));
}

Value tf::importGatherND(OpReader &reader) {
  SmallVector<Value> operands = reader.getTensors(2);
  return buildGatherND(reader, operands[0], operands[1], /*batchRank=*/0,
                       NegativeIndex::Invalid);
}

Value tf::importScatterUpdate(OpReader &reader) {
  SmallVector<Value> operands = reader.getTensors(3);
  return buildScatterND(reader, operands[0], operands[1], operands[2],
                        NegativeIndex::Invalid);
}
