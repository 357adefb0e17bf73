//===- TileEmitter.cpp - Emits a tile as vector ops -----------------------===//

#include "TileEmitter.h"

#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/TypeUtilities.h"
#include "reblock/Dialect/ElementTypes.h"

using namespace mlir;
using namespace mlir::reblock;

using Kind = ScalarExpr::Kind;
using Instruction = ShufflePlan::Instruction;

IntegerType reblock::getBitsType(Type type) {
  return IntegerType::get(type.getContext(), 8 * getElementBytes(type));
}

/// Converts between bits and the lanes that they stand for.
static Value convert(OpBuilder &builder, Location loc, Value value,
                     Type laneType) {
  Type from = getElementTypeOrSelf(value);
  if (from == laneType)
    return value;
  auto vector = dyn_cast<VectorType>(value.getType());
  Type to = vector ? vector.clone(laneType) : laneType;
  // As in NumPy and C, every byte but 0 is true.
  if (laneType.isInteger(1))
    return arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::ne, value,
                                 createZero(builder, loc, value.getType()));
  if (from.isInteger(1))
    return arith::ExtUIOp::create(builder, loc, to, value);
  return arith::BitcastOp::create(builder, loc, to, value);
}

void reblock::takeScalarsAsBits(ScalarExpr &scalarExpr, Location loc) {
  DenseMap<std::pair<Value, unsigned>, Value> taken;
  scalarExpr.walk([&](ScalarExpr &leaf) {
    auto value = dyn_cast_if_present<Value>(leaf.scalar);
    if (!value)
      return;
    Value &bits = taken[{value, leaf.part}];
    if (!bits) {
      OpBuilder builder(loc.getContext());
      builder.setInsertionPointAfterValue(value);
      if (isa<ComplexType>(value.getType()))
        value = leaf.part == 0
                    ? complex::ReOp::create(builder, loc, value).getResult()
                    : complex::ImOp::create(builder, loc, value).getResult();
      bits =
          convert(builder, loc, castSignedness(builder, loc, value, leaf.type),
                  getBitsType(leaf.type));
    }
    leaf.scalar = bits;
  });
}

namespace {
/// Emits the vector with a given index, as bits. Vectors are emitted only when
/// they are stored, which keeps few of them alive at once.
using Vectors = std::function<Value(unsigned)>;

class TileEmitter {
public:
  TileEmitter(ExprEmitter &emitter, TileMemory &memory, TileCallbacks callbacks)
      : emitter(emitter), builder(emitter.getBuilder()), loc(emitter.getLoc()),
        memory(memory), callbacks(callbacks) {}

  void emit(const Tile &tile) {
    branch(tile.predicate, {}, [&] {
      if (callbacks.beforeTile)
        callbacks.beforeTile();
      emitStores(tile, tile.root, /*isInside=*/false);
      return SmallVector<Value>();
    });
  }

private:
  using BranchFn = function_ref<SmallVector<Value>()>;

  SmallVector<Value> branch(ArrayRef<RangeCheck> predicate, TypeRange types,
                            BranchFn then, BranchFn otherwise = nullptr) {
    if (predicate.empty())
      return then();
    auto op = scf::IfOp::create(builder, loc, types, emitter.emit(predicate),
                                /*addThenBlock=*/true,
                                /*addElseBlock=*/static_cast<bool>(otherwise));
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToStart(op.thenBlock());
    scf::YieldOp::create(builder, loc, then());
    if (otherwise) {
      builder.setInsertionPointToStart(op.elseBlock());
      scf::YieldOp::create(builder, loc, otherwise());
    }
    return op.getResults();
  }

  void emitStores(const Tile &tile, const TileNode &node, bool isInside) {
    // Storing in each branch saves handing every vector out of it.
    if (node.scalarExpr.kind == Kind::Select && !isInside &&
        !sharesFill(node)) {
      auto store = [&](const TileNode &value, bool isThen) {
        emitStores(tile, value, isThen);
        return SmallVector<Value>();
      };
      branch(
          node.scalarExpr.rangeChecks, {}, [&] { return store(node, true); },
          [&] { return store(node.operands[1], false); });
      return;
    }
    Vectors vectors =
        isInside ? emitBlends(node, emitFillIfBlended(node)) : emitNode(node);
    for (const Tile::ContiguousRange &range : tile.ranges)
      emitRange(tile, range, vectors);
  }

  void emitRange(const Tile &tile, const Tile::ContiguousRange &range,
                 const Vectors &vectors) {
    auto indices =
        llvm::seq(range.firstStore, range.firstStore + range.numStores);
    const Element &start = tile.stores[range.firstStore];
    const MemoryAccessGroup &group = tile.accessGroups[start.group];
    // Other ranges may share the instructions, so those stay out of the branch.
    SmallVector<Value> early;
    if (!group.predicate.empty())
      early = llvm::map_to_vector(indices, vectors);
    branch(group.predicate, {}, [&] {
      if (callbacks.beforeRange)
        callbacks.beforeRange(&range - tile.ranges.data());
      for (auto [i, index] : llvm::enumerate(indices))
        memory.store(group.base + tile.stores[index].offset,
                     early.empty() ? vectors(index) : early[i]);
      return SmallVector<Value>();
    });
  }

  Vectors emitNode(const TileNode &node) {
    switch (node.scalarExpr.kind) {
    case Kind::Load: {
      if (callbacks.beforeLoad)
        callbacks.beforeLoad(node);
      auto instructions = std::make_shared<SmallVector<Value>>(
          node.shufflePlan.instructions.size());
      return [this, &node, instructions](unsigned index) {
        return emitInstruction(node, node.shufflePlan.results[index],
                               *instructions);
      };
    }
    case Kind::Scalar:
      return [this, &node](unsigned index) {
        return emitSplat(node.scalarExpr, node.widths[index]);
      };
    case Kind::Select:
      return emitSelect(node);
    case Kind::Compute:
      return emitCompute(node);
    case Kind::Reduction:
      return emitReduction(node);
    }
    llvm_unreachable("unknown kind of scalar expression");
  }

  static SmallVector<Value> emitAll(const TileNode &node,
                                    const Vectors &vectors) {
    return llvm::map_to_vector(llvm::seq<unsigned>(node.widths.size()),
                               vectors);
  }

  static Vectors fromValues(SmallVector<Value> values) {
    return [values = std::move(values)](unsigned i) { return values[i]; };
  }

  static VectorType getVectorType(const TileNode &node, unsigned width) {
    return VectorType::get(width, getBitsType(node.scalarExpr.type));
  }

  Value emitSplat(const ScalarExpr &scalar, unsigned width) {
    IntegerType bits = getBitsType(scalar.type);
    if (auto constant = dyn_cast<Attribute>(scalar.scalar)) {
      auto real = dyn_cast<FloatAttr>(constant);
      APInt value = real ? real.getValue().bitcastToAPInt()
                         : cast<IntegerAttr>(constant).getValue();
      return arith::ConstantOp::create(
          builder, loc,
          DenseElementsAttr::get(VectorType::get(width, bits),
                                 value.zext(bits.getWidth())));
    }
    return vector::BroadcastOp::create(
        builder, loc, VectorType::get(width, bits), cast<Value>(scalar.scalar));
  }

  Value emitFill(const TileNode &load, unsigned width) {
    return emitSplat(load.operands.empty()
                         ? ScalarExpr::getScalar({}, load.scalarExpr.type, 0)
                         : load.operands.front().scalarExpr,
                     width);
  }

  Value shuffle(Value lhs, Value rhs, ArrayRef<int> mask) {
    auto getWidth = [](Value vector) {
      return cast<VectorType>(vector.getType()).getNumElements();
    };
    int64_t width = std::max(getWidth(lhs), getWidth(rhs));
    // Upstream lowers a shuffle of unequal vectors lane by lane.
    for (Value *operand : {&lhs, &rhs}) {
      SmallVector<int64_t> lanes =
          llvm::to_vector(llvm::seq(getWidth(*operand)));
      lanes.resize(width, vector::ShuffleOp::kPoisonIndex);
      if (getWidth(*operand) != width)
        *operand =
            vector::ShuffleOp::create(builder, loc, *operand, *operand, lanes);
    }
    return vector::ShuffleOp::create(builder, loc, lhs, rhs,
                                     llvm::to_vector_of<int64_t>(mask));
  }

  /// Emits the load `index`. One branch serves all loads under one predicate.
  void emitLoads(const TileNode &node, unsigned index,
                 MutableArrayRef<Value> values) {
    ArrayRef<Instruction> instructions = node.shufflePlan.instructions;
    const Predicate &predicate =
        node.accessGroups[instructions[index].start.group].predicate;
    SmallVector<unsigned> batch{index};
    if (!predicate.empty())
      for (auto [other, instruction] : llvm::enumerate(instructions))
        if (other != index && instruction.kind == Instruction::Kind::Load &&
            node.accessGroups[instruction.start.group].predicate == predicate)
          batch.push_back(other);
    auto getType = [&](unsigned i) -> Type {
      return getVectorType(node, instructions[i].width);
    };
    auto load = [&](unsigned i) {
      const auto &[group, offset] = instructions[i].start;
      return memory.load(node.scalarExpr.tensor,
                         node.accessGroups[group].base + offset,
                         cast<VectorType>(getType(i)));
    };
    auto fill = [&](unsigned i) {
      return emitFill(node, instructions[i].width);
    };
    SmallVector<Value> loaded = branch(
        predicate, llvm::map_to_vector(batch, getType),
        [&] { return llvm::map_to_vector(batch, load); },
        [&] { return llvm::map_to_vector(batch, fill); });
    for (auto [i, value] : llvm::zip_equal(batch, loaded))
      values[i] = value;
  }

  Value emitInstruction(const TileNode &node, unsigned index,
                        MutableArrayRef<Value> values) {
    const Instruction &instruction = node.shufflePlan.instructions[index];
    if (values[index])
      return values[index];
    if (instruction.kind == Instruction::Kind::Load) {
      emitLoads(node, index, values);
    } else if (instruction.kind == Instruction::Kind::Fill) {
      values[index] = emitFill(node, instruction.width);
    } else {
      Value lhs = emitInstruction(node, instruction.lhs, values);
      values[index] =
          shuffle(lhs, emitInstruction(node, instruction.rhs, values),
                  instruction.mask);
    }
    return values[index];
  }

  /// The vectors of a range check, given that the range checks of all lanes
  /// hold.
  Vectors emitBlends(const TileNode &node, Vectors fill) {
    return [this, &node, inside = emitNode(node.operands[0]),
            outside = std::move(fill)](unsigned index) {
      if (node.takesWholeFill(index))
        return outside(index);
      Value vector = inside(index);
      // Each call emits the operand again, with all selects nested in it.
      Value fill = node.blends[index].empty() ? Value() : outside(index);
      auto width = static_cast<int>(node.widths[index]);
      for (const TileNode::Blend &blend : node.blends[index]) {
        SmallVector<int> mask = llvm::to_vector(llvm::seq(width));
        for (unsigned lane : blend.lanes)
          mask[lane] += width;
        Value filled = shuffle(vector, fill, mask);
        vector = blend.predicate
                     ? arith::SelectOp::create(builder, loc,
                                               emitter.emit(*blend.predicate),
                                               vector, filled)
                     : filled;
      }
      return vector;
    };
  }

  Vectors emitFillIfBlended(const TileNode &node) {
    return node.hasBlends() ? emitNode(node.operands[1]) : nullptr;
  }

  /// Whether both sides of a select's branch need its second operand. Emitting
  /// that on each side would double the code with each nested select.
  static bool sharesFill(const TileNode &node) {
    return node.hasBlends() && node.operands[1].scalarExpr.kind != Kind::Scalar;
  }

  Vectors emitSelect(const TileNode &node) {
    if (node.scalarExpr.rangeChecks.empty())
      return emitBlends(node, emitFillIfBlended(node));
    const TileNode &fill = node.operands[1];
    Vectors shared =
        sharesFill(node) ? fromValues(emitAll(fill, emitNode(fill))) : nullptr;
    SmallVector<Type> types;
    for (unsigned width : node.widths)
      types.push_back(getVectorType(node, width));
    return fromValues(branch(
        node.scalarExpr.rangeChecks, types,
        [&] {
          return emitAll(
              node,
              emitBlends(node, shared ? shared : emitFillIfBlended(node)));
        },
        [&] { return emitAll(node, shared ? shared : emitNode(fill)); }));
  }

  Vectors emitCompute(const TileNode &node) {
    std::vector<Vectors> inputs;
    for (const TileNode &operand : node.operands)
      inputs.push_back(emitNode(operand));
    return [this, &node, inputs](unsigned index) {
      IRMapping vectors;
      for (auto [scalar, operand, input] :
           llvm::zip_equal(node.scalarExpr.inputs, node.operands, inputs))
        vectors.map(scalar, convert(builder, loc, input(index),
                                    operand.scalarExpr.type));
      Value result;
      for (Operation *op : node.scalarExpr.ops) {
        result = builder.clone(*op, vectors)->getResult(0);
        result.setType(VectorType::get(node.widths[index], result.getType()));
        // The body of a named linalg op has no locations.
        if (isa<UnknownLoc>(op->getLoc()))
          result.setLoc(loc);
      }
      return convert(builder, loc, result, getBitsType(node.scalarExpr.type));
    };
  }

  /// `count` accumulators for each vector of the sum `node`.
  SmallVector<Value> emitZeros(const TileNode &node, unsigned count) {
    SmallVector<Value> zeros;
    for (unsigned width : node.widths)
      zeros.append(count,
                   arith::ConstantOp::create(
                       builder, loc,
                       builder.getZeroAttr(VectorType::get(
                           width, getAccumulatorType(node.scalarExpr.type)))));
    return zeros;
  }

  /// Shares `addendCount` addends evenly among `sums`, and adds them in turn.
  SmallVector<Value> add(SmallVector<Value> sums, size_t addendCount,
                         function_ref<Value(unsigned)> getAddend) {
    size_t share = addendCount / std::max<size_t>(sums.size(), 1);
    for (unsigned i : llvm::seq<unsigned>(addendCount))
      sums[i / share] = createAdd(builder, loc, sums[i / share], getAddend(i));
    return sums;
  }

  /// Adds the operand's vectors at one iteration of the sum's loops.
  SmallVector<Value> addOperand(const TileNode &node, SmallVector<Value> sums) {
    const TileNode &addend = node.operands.front();
    Type type = addend.scalarExpr.type;
    auto addAll = [&](const Vectors &addends) {
      return add(sums, node.widths.size() * node.numAddends, [&](unsigned i) {
        return convertFloat(builder, loc,
                            convert(builder, loc, addends(i), type),
                            getAccumulatorType(type));
      });
    };
    // A sum that starts at 0 is never -0, so adding 0 would change nothing.
    if (addend.scalarExpr.kind != Kind::Select ||
        !addend.operands[1].scalarExpr.isZero())
      return addAll(emitNode(addend));
    return branch(
        addend.scalarExpr.rangeChecks, ValueRange(sums).getTypes(),
        [&] { return addAll(emitBlends(addend, emitFillIfBlended(addend))); },
        [&] { return sums; });
  }

  SmallVector<Value> accumulate(const TileNode &node,
                                ArrayRef<InductionVar> loops,
                                SmallVector<Value> start) {
    if (loops.empty())
      return addOperand(node, start);
    bool isRowMajor = node.scalarExpr.sumOrder == SumOrder::RowMajor;
    const InductionVar &outer = isRowMajor ? loops.front() : loops.back();
    auto addIteration = [&](Value index, SmallVector<Value> sums) {
      emitter.bind(outer, index);
      if (isRowMajor || loops.size() == 1)
        return accumulate(node, loops.drop_front(), std::move(sums));
      SmallVector<Value> parts = accumulate(node, loops.drop_back(), start);
      return add(std::move(sums), parts.size(),
                 [&](unsigned i) { return parts[i]; });
    };
    if (node.repeatsBody) {
      SmallVector<Value> sums = start;
      for (int64_t index : llvm::seq(outer.extent.getConstantTerm()))
        sums = addIteration(emitter.emit(index), std::move(sums));
      return sums;
    }
    SmallVector<Value> bounds = emitter.emit({Expr(0), outer.extent, Expr(1)});
    auto loop = scf::ForOp::create(builder, loc, bounds[0], bounds[1],
                                   bounds[2], start, [](auto &&...) {});
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToStart(loop.getBody());
    scf::YieldOp::create(
        builder, loc,
        addIteration(loop.getInductionVar(),
                     llvm::to_vector_of<Value>(loop.getRegionIterArgs())));
    return loop.getResults();
  }

  /// Adds up `parts`, a row-major array of `shape`, along one dimension at a
  /// time.
  Value addByDimension(SmallVector<Value> parts, ArrayRef<unsigned> shape) {
    for (unsigned extent : shape) {
      size_t stride = parts.size() / extent;
      for (size_t i : llvm::seq(stride, parts.size()))
        parts[i % stride] =
            createAdd(builder, loc, parts[i % stride], parts[i]);
      parts.truncate(stride);
    }
    return parts.front();
  }

  Vectors emitReduction(const TileNode &node) {
    const ScalarExpr &sum = node.scalarExpr;
    // By dimension, the unrolled loops come last, so each of their iterations
    // has an accumulator.
    bool isByDimension = sum.sumOrder == SumOrder::ByDimension &&
                         sum.reductions.size() + node.addendShape.size() > 1;
    unsigned partCount = isByDimension ? node.numAddends : 1;
    SmallVector<Value> parts = accumulate(node, sum.reductions,
                                          emitZeros(node, partCount)),
                       sums;
    for (size_t index : llvm::seq(node.widths.size())) {
      Value total = isByDimension
                        ? addByDimension(llvm::to_vector(ArrayRef(parts).slice(
                                             index * partCount, partCount)),
                                         node.addendShape)
                        : parts[index];
      sums.push_back(convert(builder, loc,
                             convertFloat(builder, loc, total, sum.type),
                             getBitsType(sum.type)));
    }
    return fromValues(sums);
  }

  ExprEmitter &emitter;
  OpBuilder &builder;
  Location loc;
  TileMemory &memory;
  TileCallbacks callbacks;
};
} // namespace

void reblock::emitTile(const Tile &tile, ExprEmitter &emitter,
                       TileMemory &memory, TileCallbacks callbacks) {
  TileEmitter(emitter, memory, callbacks).emit(tile);
}
