//===- TileWindows.cpp - Tiles and vectorizes reductions ------------------===//
//
// These are the convolutions, matrix products, pooling and other reductions
// that are in no kernel. The op's own tiling interface cuts it into rows of one
// vector, upstream's vectorizer turns each into vector ops, and a few rows at a
// time accumulate on the stack, which LLVM keeps in registers.
//
//===----------------------------------------------------------------------===//

#include "../../MachineModel/CpuModel.h"
#include "../../Tile/ShufflePlan.h"
#include "../Emit/Outline.h"
#include "PackedConstants.h"
#include "Threading.h"
#include "Utils/AffineExprs.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "reblock/Codegen/Passes.h"
#include "reblock/Dialect/ElementTypes.h"
#include "reblock/Dialect/ExprEmitter.h"

namespace mlir::reblock {
#define GEN_PASS_DEF_TILEWINDOWSPASS
#include "reblock/Codegen/Passes.h.inc"
} // namespace mlir::reblock

using namespace mlir;
using namespace mlir::reblock;

namespace {
/// `count` tiles of `size`, from `begin`.
struct TileRange {
  Expr begin, count;
  int64_t size;
};
} // namespace

/// Covers `extent` with tiles of static sizes, the first of `sizes` if
/// possible.
static SmallVector<TileRange> coverWithTiles(const Expr &extent,
                                             ArrayRef<int64_t> sizes) {
  SmallVector<TileRange> ranges;
  Expr done = 0;
  for (int64_t size : sizes) {
    Expr rest = extent - done;
    if (rest == 0)
      break;
    if (rest.isConstant())
      size = std::min(sizes.front(), rest.getConstantTerm());
    ranges.push_back({done, floorDiv(rest, size), size});
    done = done + ranges.back().count * size;
  }
  return ranges;
}

/// LLVM packs the bits of a vector, but gives each scalar whole bytes.
static bool hasVectorLayout(Type type) {
  Type element = getElementTypeOrSelf(type);
  return element.isIntOrFloat() &&
         element.getIntOrFloatBitWidth() == 8 * getElementBytes(element);
}

/// Upstream's tiling takes each index for a sum of loops with positive weights.
static bool isIncreasing(AffineMap map) {
  return llvm::none_of(map.getResults(), [&](AffineExpr index) {
    return index
               .walk([](AffineExpr part) {
                 auto constant = dyn_cast<AffineConstantExpr>(part);
                 return WalkResult(success(
                     constant ? constant.getValue() >= 0
                              : llvm::is_contained({AffineExprKind::Add,
                                                    AffineExprKind::Mul,
                                                    AffineExprKind::DimId},
                                                   part.getKind())));
               })
               .wasInterrupted() ||
           (!isa<AffineDimExpr>(index) &&
            AffineMap::get(map.getNumDims(), 0, index)
                    .compose(SmallVector<int64_t>(map.getNumDims()))
                    .front() != 0);
  });
}

/// Whether `op` reduces into one buffer of numbers, with a body of plain
/// arithmetic.
static bool isTileable(linalg::LinalgOp op) {
  if (!op.hasPureBufferSemantics() || op.getNumDpsInits() != 1 ||
      op.getNumReductionLoops() == 0 || op->getParentOfType<scf::ParallelOp>())
    return false;
  AffineMap map = op.getIndexingMapsArray().back();
  SmallVector<utils::IteratorType> iterators = op.getIteratorTypesArray();
  return map.isProjectedPermutation() &&
         map.getNumResults() == op.getNumParallelLoops() &&
         map.getNumResults() != 0 &&
         llvm::all_of(llvm::seq(map.getNumResults()),
                      [&](unsigned dim) {
                        return linalg::isParallelIterator(
                            iterators[map.getDimPosition(dim)]);
                      }) &&
         getElementTypeOrSelf(op.getDpsInits()[0]).isSignlessIntOrFloat() &&
         llvm::all_of(op->getOperandTypes(), hasVectorLayout) &&
         llvm::all_of(op.getIndexingMapsArray(), isIncreasing) &&
         llvm::all_of(op.getBlock()->without_terminator(),
                      [](Operation &scalar) {
                        return isa<arith::ArithDialect, math::MathDialect>(
                                   scalar.getDialect()) &&
                               isPure(&scalar);
                      });
}

/// Upstream would fill the vector in a loop, through memory.
static void unrollStridedRead(vector::TransferReadOp read) {
  VectorType type = read.getVectorType();
  if (type.getRank() != 1 || read.getIndices().size() != 1 ||
      cast<MemRefType>(read.getShapedType()).isLastDimUnitStride())
    return;
  IRRewriter rewriter(read);
  auto elements = llvm::map_to_vector(
      llvm::seq(type.getNumElements()), [&](int64_t lane) -> Value {
        Value index = rewriter.createOrFold<arith::AddIOp>(
            read.getLoc(), read.getIndices().front(),
            arith::ConstantIndexOp::create(rewriter, read.getLoc(), lane));
        return memref::LoadOp::create(rewriter, read.getLoc(), read.getBase(),
                                      index);
      });
  rewriter.replaceOpWithNewOp<vector::FromElementsOp>(read, type, elements);
}

namespace {
class WindowTiler {
public:
  WindowTiler(linalg::GenericOp op, SymbolTable &symbols, bool isParallel)
      : op(op), rewriter(op), loc(op.getLoc()), symbols(symbols),
        isParallel(isParallel), emitter(rewriter, loc, scope) {
    for (const Range &range :
         cast<linalg::LinalgOp>(*op).createLoopRanges(rewriter, loc))
      extents.push_back(scope.getParameter(range.size));
    for (AffineExpr index : op.getIndexingMapsArray().back().getResults())
      outputLoops.push_back(cast<AffineDimExpr>(index).getPosition());
    op.getReductionDims(reductionLoops);

    rowLoop = findRowLoop();
  }

  void tile(const CpuModel &model, PackedConstants &constants) {
    int64_t numSums = model.getAccumulatorCount();
    int64_t lanes =
        model.vectorBytes / getElementBytes(getOutputType().getElementType());
    int64_t widest = static_cast<int64_t>(llvm::bit_floor<uint64_t>(
                         numSums / model.minAccumulatorRowCount)) *
                     lanes;
    // More rows would each need a cache line for each lane.
    if (gathersEachRow()) {
      widest = lanes;
      numSums = 1;
    }
    packOperands(constants, widest);
    hasLargeFilter =
        llvm::any_of(op.getDpsInputOperands(), [&](OpOperand *operand) {
          auto type = dyn_cast<MemRefType>(operand->get().getType());
          return isSharedByRows(op.getMatchingIndexingMap(operand)) &&
                 (!type.hasStaticShape() ||
                  type.getNumElements() >
                      model.maxCachedFilterBytes /
                          getElementBytes(type.getElementType()));
        });
    for (const TileRange &columns :
         coverWithTiles(extents[getColumnLoop()], {widest, lanes, 1})) {
      // LLVM keeps a vector in several registers only if its width is a power
      // of two.
      SmallVector<VectorSlice> slices = coverWithVectors(columns.size, widest);
      if (columns.size < lanes)
        slices = {{0, static_cast<unsigned>(columns.size)}};
      int64_t numVectors = 0;
      for (const VectorSlice &slice : slices)
        numVectors += llvm::divideCeilSigned(int64_t{slice.width}, lanes);
      int64_t numRows = std::clamp<int64_t>(numSums / numVectors, 1,
                                            model.maxAccumulatorRowCount);
      for (const TileRange &rows :
           coverWithTiles(rowLoop ? extents[*rowLoop] : 1, {numRows, 1}))
        emitTiles(rows, columns, slices);
    }
    op.erase();
  }

private:
  unsigned getColumnLoop() const { return outputLoops.back(); }
  /// Rows should share the vectors of an input, as they do a filter's.
  std::optional<unsigned> findRowLoop() {
    std::optional<unsigned> innermost;
    for (unsigned loop : llvm::reverse(ArrayRef(outputLoops).drop_back())) {
      if (extents[loop] == 1)
        continue;
      if (llvm::any_of(op.getIndexingMapsArray(), [&](AffineMap map) {
            return map.isFunctionOfDim(getColumnLoop()) &&
                   !map.isFunctionOfDim(loop);
          }))
        return loop;
      innermost = innermost.value_or(loop);
    }
    return innermost;
  }

  /// Whether an input has its lanes in different rows of memory, as that of a
  /// softmax does, and the rows of a tile do not share it.
  bool gathersEachRow() {
    return llvm::any_of(op.getIndexingMapsArray(), [&](AffineMap map) {
      return map.isFunctionOfDim(getColumnLoop()) &&
             !map.getResults().back().isFunctionOfDim(getColumnLoop()) &&
             !isSharedByRows(map);
    });
  }

  /// Packs the constants of which the rows of a tile share `width` columns.
  void packOperands(PackedConstants &constants, int64_t width) {
    packedWidth = width;
    if (extents[getColumnLoop()].getConstant().value_or(0) <= width)
      return;
    for (OpOperand *operand : op.getDpsInputOperands()) {
      AffineMap map = op.getMatchingIndexingMap(operand);
      if (map.getNumResults() > 1 && map.isProjectedPermutation() &&
          map.getDimPosition(map.getNumResults() - 1) == getColumnLoop() &&
          isSharedByRows(map))
        if (Value packed = constants.getPacked(rewriter, operand->get(), width))
          packedOperands.emplace_back(operand, packed);
    }
  }

  /// What `operand` holds for `slice` of the tile at `at`, as a view of
  /// `packed`.
  Value getPackedRow(OpOperand *operand, Value packed, ArrayRef<Expr> at,
                     VectorSlice slice) {
    SmallVector<Expr> offsets{floorDiv(at[getColumnLoop()], packedWidth)};
    for (AffineExpr index : op.getMatchingIndexingMap(operand).getResults())
      offsets.push_back(convertAffineExpr(index, at));
    offsets.back() = slice.start;
    SmallVector<OpFoldResult> strides(offsets.size(), rewriter.getIndexAttr(1)),
        sizes = strides;
    sizes.back() = rewriter.getIndexAttr(slice.width);
    SmallVector<OpFoldResult> begins = emitter.emitMixed(offsets);
    SmallVector<int64_t> shape(offsets.size() - 1, 1);
    shape.back() = slice.width;
    return memref::SubViewOp::create(
        rewriter, loc,
        memref::SubViewOp::inferRankReducedResultType(
            shape, cast<MemRefType>(packed.getType()), begins, sizes, strides),
        packed, begins, sizes, strides);
  }

  bool isSharedByRows(AffineMap map) const {
    return rowLoop && map.isFunctionOfDim(getColumnLoop()) &&
           !map.isFunctionOfDim(*rowLoop);
  }

  MemRefType getOutputType() {
    return cast<MemRefType>(op.getOutputs()[0].getType());
  }

  void emitTiles(const TileRange &rows, const TileRange &columns,
                 ArrayRef<VectorSlice> slices) {
    SmallVector<unsigned> order;
    SmallVector<TileRange> ranges;
    for (unsigned loop : ArrayRef(outputLoops).drop_back()) {
      order.push_back(loop);
      ranges.push_back(loop == rowLoop ? rows : TileRange{0, extents[loop], 1});
    }

    // One part of a large filter stays in the cache. With a small one, each
    // thread keeps the pixels that it has in other kernels.
    size_t position = hasLargeFilter ? 0 : order.size();
    order.insert(order.begin() + position, getColumnLoop());
    ranges.insert(ranges.begin() + position, columns);

    Outlined tile = outline(
        rewriter, loc, symbols, "reblock_window", ranges.size(),
        [&](ValueRange at) {
          SmallVector<Expr> origin(extents.size());
          for (auto [loop, range, index] : llvm::zip_equal(order, ranges, at)) {
            InductionVar iv = factory.create(range.count);
            emitter.bind(iv, index);
            origin[loop] = range.begin + iv.getValue() * range.size;
          }
          emitTile(origin, rows.size, slices);
        });
    tile.function.walk(unrollStridedRead);
    SmallVector<Value> zeros(ranges.size(), emitter.emit(0));
    SmallVector<Value> ones(ranges.size(), emitter.emit(1));
    SmallVector<Value> counts =
        llvm::map_to_vector(ranges, [&](const TileRange &range) {
          return emitter.emit(range.count);
        });
    auto body = [&](OpBuilder &builder, Location, ValueRange at) {
      tile.call(builder, at);
    };
    outline(rewriter, loc, symbols, "reblock_launch", 0, [&](ValueRange) {
      if (isParallel)
        scf::ParallelOp::create(rewriter, loc, zeros, counts, ones, body);
      else
        scf::buildLoopNest(rewriter, loc, zeros, counts, ones, body);
    }).call(rewriter, {});
  }

  /// The op on a piece of one row of outputs, at one iteration of its
  /// reductions.
  linalg::GenericOp getRow(SmallVector<Expr> at, int64_t row,
                           VectorSlice slice) {
    if (rowLoop)
      at[*rowLoop] = at[*rowLoop] + row;
    auto packedRows = llvm::map_to_vector(packedOperands, [&](auto entry) {
      return getPackedRow(entry.first, entry.second, at, slice);
    });
    at[getColumnLoop()] = at[getColumnLoop()] + slice.start;
    SmallVector<Expr> sizes(at.size(), 1);
    sizes[getColumnLoop()] = slice.width;
    SmallVector<OpFoldResult> offsets = emitter.emitMixed(at);
    FailureOr<TilingResult> tiled =
        cast<TilingInterface>(op.getOperation())
            .getTiledImplementation(rewriter, offsets,
                                    emitter.emitMixed(sizes));
    Operation *result = tiled->tiledOps.front();
    for (auto [operand, packedRow] :
         llvm::zip_equal(llvm::make_first_range(packedOperands), packedRows)) {
      Operation *original =
          result->getOperand(operand->getOperandNumber()).getDefiningOp();
      result->setOperand(operand->getOperandNumber(), packedRow);
      original->erase();
    }
    return cast<linalg::GenericOp>(result);
  }

  /// `row` has at most one loop that is longer than 1. It stays a loop if it
  /// skips elements, as a stride does with channels first.
  void vectorize(linalg::GenericOp row) {
    OpBuilder::InsertionGuard guard(rewriter);
    rewriter.setInsertionPoint(row);
    int64_t width =
        cast<MemRefType>(row.getOutputs()[0].getType()).getNumElements();
    auto isStrided = [&](Type type) {
      auto buffer = dyn_cast<MemRefType>(type);
      return buffer && buffer.getNumElements() > width;
    };
    if (width == 1 || llvm::any_of(row->getOperandTypes(), isStrided))
      return;
    // Upstream drops unit dimensions only from buffers without strides.
    SmallVector<AffineMap> maps;
    for (OpOperand &operand : row->getOpOperands()) {
      auto type = dyn_cast<MemRefType>(operand.get().getType());
      bool isRow = type && type.getNumElements() == width;
      if (type)
        operand.set(*memref::SubViewOp::rankReduceIfNeeded(
            rewriter, loc, operand.get(),
            isRow ? ArrayRef(width) : ArrayRef<int64_t>()));
      maps.push_back(AffineMap::getMinorIdentityMap(1, isRow, op.getContext()));
    }
    row.setIndexingMapsAttr(rewriter.getAffineMapArrayAttr(maps));
    row.setIteratorTypesAttr(
        rewriter.getArrayAttr(rewriter.getAttr<linalg::IteratorTypeAttr>(
            utils::IteratorType::parallel)));
    // A row that cannot be vectorized is still right, as a loop.
    if (succeeded(linalg::vectorize(rewriter, row)))
      rewriter.eraseOp(row);
  }

  void copy(Value from, Value to) {
    vectorize(linalg::makeMemRefCopyOp(rewriter, loc, from, to));
  }

  /// Pieces may overlap, since all are read before any is written.
  void emitTile(SmallVector<Expr> at, int64_t numRows,
                ArrayRef<VectorSlice> slices) {
    SmallVector<std::pair<int64_t, VectorSlice>> parts;
    for (int64_t row : llvm::seq(numRows))
      for (VectorSlice slice : slices)
        parts.emplace_back(row, slice);
    SmallVector<Value> outputs, sums;
    for (auto [row, slice] : parts) {
      linalg::GenericOp probe = getRow(at, row, slice);
      outputs.push_back(probe.getOutputs()[0]);
      probe.erase();
      auto type = cast<MemRefType>(outputs.back().getType());
      sums.push_back(memref::AllocaOp::create(
          rewriter, loc,
          MemRefType::get(type.getShape(), type.getElementType())));
      copy(outputs.back(), sums.back());
    }
    {
      OpBuilder::InsertionGuard guard(rewriter);
      for (unsigned loop : reductionLoops) {
        InductionVar iv = factory.create(extents[loop]);
        SmallVector<Value> bounds = emitter.emit({Expr(0), iv.extent, Expr(1)});
        auto nest =
            scf::ForOp::create(rewriter, loc, bounds[0], bounds[1], bounds[2]);
        rewriter.setInsertionPointToStart(nest.getBody());
        emitter.bind(iv, nest.getInductionVar());
        at[loop] = iv.getValue();
      }
      for (auto [part, sum] : llvm::zip_equal(parts, sums)) {
        linalg::GenericOp step = getRow(at, part.first, part.second);
        step.getOutputsMutable().assign(sum);
        vectorize(step);
      }
    }
    for (auto [sum, output] : llvm::zip_equal(sums, outputs))
      copy(sum, output);
  }

  linalg::GenericOp op;
  IRRewriter rewriter;
  Location loc;
  SymbolTable &symbols;
  bool isParallel;
  SymbolScope scope{SymbolScope::Reach::Operands, SymbolScope::Rules::Hold};
  ExprEmitter emitter;
  InductionVarFactory factory;
  SmallVector<Expr> extents;
  SmallVector<unsigned> outputLoops, reductionLoops;
  std::optional<unsigned> rowLoop;
  SmallVector<std::pair<OpOperand *, Value>> packedOperands;
  int64_t packedWidth = 0;
  bool hasLargeFilter = false;
};

struct TileWindowsPass : reblock::impl::TileWindowsPassBase<TileWindowsPass> {
  using Base::Base;

  void runOnOperation() override {
    FailureOr<CpuModel> model =
        CpuModel::get(cpu, tune, getOperation().getLoc());
    if (failed(model))
      return signalPassFailure();
    SmallVector<linalg::LinalgOp> ops;
    getOperation().walk([&](linalg::LinalgOp op) {
      if (isTileable(op))
        ops.push_back(op);
    });
    SymbolTable symbols(getOperation());
    PackedConstants constants(symbols);
    for (linalg::LinalgOp op : ops) {
      IRRewriter rewriter(op);
      FailureOr<linalg::GenericOp> generic =
          isa<linalg::GenericOp>(op) ? cast<linalg::GenericOp>(op)
                                     : linalg::generalizeNamedOp(rewriter, op);
      if (failed(generic))
        continue;
      // The frameworks fuse each multiplication with its addition too.
      for (Operation &scalar : *generic->getBody())
        if (isa<arith::MulFOp, arith::AddFOp>(scalar))
          scalar.setAttr("fastmath",
                         arith::FastMathFlagsAttr::get(
                             &getContext(), arith::FastMathFlags::contract));
      WindowTiler(*generic, symbols,
                  parallel && isWorthThreads(*generic, *model))
          .tile(*model, constants);
    }
    constants.eraseUnusedOriginals();
  }
};
} // namespace
