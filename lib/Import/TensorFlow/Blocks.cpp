//===- Blocks.cpp - Reads the batch, depth and pad ops --------------------===//

#include "Readers.h"

using namespace mlir;
using namespace mlir::reblock;

/// Reads an operand of shape [count, 2].
static LowAndHigh getPairs(OpReader &reader, unsigned index, StringRef name,
                           int64_t count) {
  LowAndHigh pairs;
  for (auto [i, amount] :
       llvm::enumerate(reader.getIntegers(index, name, {count, 2})))
    (i % 2 == 0 ? pairs.low : pairs.high).push_back(reader.emit(amount));
  return pairs;
}

/// The source and its paddings, each of which may tell the other's rank.
static std::pair<Value, LowAndHigh> getPadOperands(OpReader &reader) {
  std::optional<int64_t> rank = reader.getSharedRank();
  Value source = reader.getTensor(0, rank ? rank : reader.getStaticSize(1, 0));
  if (!source)
    return {};
  return {source, getPairs(reader, 1, "paddings",
                           cast<ShapedType>(source.getType()).getRank())};
}

Value tf::importPad(OpReader &reader) {
  auto [source, paddings] = getPadOperands(reader);
  Value fill = source && reader.hasOperand(2)
                   ? reader.getScalar(2, getElementTypeOrSelf(source))
                   : Value();
  return reader.create<PadOp>(source, paddings.low, paddings.high,
                              PadMode::Constant, fill);
}

Value tf::importScalarPad(OpReader &reader) {
  if (reader.hasOperand(2))
    reader.getTensor(2, /*rank=*/0);
  return importPad(reader);
}

template <typename OpTy>
static Value importMirror(OpReader &reader) {
  bool isReflect = reader.getChoice("mode", {"REFLECT", "SYMMETRIC"}) == 0;
  auto [source, paddings] = getPadOperands(reader);
  return reader.create<OpTy>(source, paddings.low, paddings.high,
                             isReflect ? PadMode::Reflect : PadMode::Symmetric);
}

Value tf::importMirrorPad(OpReader &reader) {
  return importMirror<PadOp>(reader);
}

Value tf::importMirrorPadGrad(OpReader &reader) {
  return importMirror<UnpadOp>(reader);
}

static LowAndHigh getAmounts(OpReader &reader, Direction direction,
                             unsigned index, int64_t count) {
  return getPairs(reader, index,
                  direction == Direction::FromSpace ? "paddings" : "crops",
                  count);
}

static int64_t getBlockSize(OpReader &reader) {
  int64_t size = reader.getInteger("block_size");
  if (size < 2)
    reader.reportInvalidOp(
        {"expected a block size of at least 2, but got {}", {size}});
  return size;
}

Value tf::importBatchND(OpReader &reader, Direction direction) {
  std::optional<int64_t> length = reader.getStaticSize(1, 0);
  if (!length)
    length = reader.getStaticSize(2, 0);
  if (!length)
    return reader.reportUnsupportedOp(
        "the number of block dimensions is unknown; give "
        "the block a static shape");
  SmallVector<Expr> block = reader.getIntegers(1, "block", *length);
  Value source = reader.getTensor(0, reader.getSharedRank());
  return buildBatchOp(reader, direction, source, block,
                      getAmounts(reader, direction, 2, std::ssize(block)));
}

Value tf::importBatch4D(OpReader &reader, Direction direction) {
  Value source = reader.getTensor(0, 4);
  SmallVector<Expr> block(2, getBlockSize(reader));
  return buildBatchOp(reader, direction, source, block,
                      getAmounts(reader, direction, 1, 2));
}

Value tf::importDepth(OpReader &reader, Direction direction) {
  enum Format : uint8_t { NHWC, NCHW, VectorNCHW };
  size_t format =
      reader.getChoice("data_format", {"NHWC", "NCHW", "NCHW_VECT_C"}, NHWC);
  auto move = [&](Value source) {
    return buildDepthOp(reader, direction, source, getBlockSize(reader),
                        format == NCHW ? Layout::ChannelsFirst
                                       : Layout::ChannelsLast);
  };
  if (format != VectorNCHW)
    return move(reader.getTensor(0, 4));

  // This format is [N, C / 4, H, W, 4].
  constexpr int64_t kLanes = 4;
  Value source = reader.getTensor(0, 5);
  if (!source)
    return {};
  Expr lanes = reader.getSizes(source).back();
  reader.rule.requireEqual(
      lanes, kLanes, {"expected size 4 in dimension 4, but got {}", {lanes}});
  Value moved = move(
      reader.collapse(reader.transpose(source, {0, 2, 3, 1, 4}), {1, 1, 1, 2}));
  if (!moved)
    return {};
  SmallVector<Expr> sizes = reader.getSizes(moved);
  sizes.back() = reader.rule.divide(sizes.back(), "channel count", 1, kLanes,
                                    "vector length");
  sizes.push_back(kLanes);
  if (!reader.emitChecks())
    return {};
  return reader.transpose(reader.reshape(moved, sizes), {0, 3, 1, 2, 4});
}
