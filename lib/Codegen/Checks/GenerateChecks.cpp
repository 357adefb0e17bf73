//===- GenerateChecks.cpp - Checks the shape rules at run time ------------===//

#include "BodyChecks.h"
#include "CheckOps.h"
#include "Utils/DeadOps.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "reblock/Codegen/Passes.h"
#include "reblock/Dialect/Reblock.h"
#include "llvm/ADT/TypeSwitch.h"

namespace mlir::reblock {
#define GEN_PASS_DEF_GENERATECHECKSPASS
#include "reblock/Codegen/Passes.h.inc"
} // namespace mlir::reblock

using namespace mlir;
using namespace mlir::reblock;

namespace {
/// States what an upstream op without an index map requires.
class UpstreamRules {
public:
  UpstreamRules(OpBuilder &builder, ShapeRule &rule)
      : builder(builder), rule(rule), scope(rule.getScope()) {}

  void apply(Operation *op) {
    TypeSwitch<Operation *>(op)
        .Case<bufferization::AllocTensorOp, memref::AllocOp, memref::AllocaOp,
              tensor::EmptyOp, tensor::SplatOp>([&](auto allocation) {
          // A copy takes its sizes from its source.
          auto type = cast<ShapedType>(allocation.getType());
          if (!allocation.getDynamicSizes().empty() || type.hasStaticShape())
            requireValidSizes(type, allocation.getDynamicSizes());
        })
        .Case<tensor::InsertSliceOp, tensor::ParallelInsertSliceOp>(
            [&](auto insert) {
              requireSliceFits(insert, insert.getDest());
              requireSliceSizes(insert, insert.getSource(),
                                insert.getDroppedDims());
            })
        .Case<memref::SubViewOp, tensor::ExtractSliceOp>(
            [&](auto slice) { requireSliceFits(slice, slice.getSource()); })
        .Case<memref::DimOp, tensor::DimOp>([&](auto dimOp) {
          if (auto type = cast<ShapedType>(dimOp.getSource().getType());
              type.hasRank()) {
            Expr dim = scope.getIndex(dimOp.getIndex());
            rule.requireEqual(outside(dim, type.getRank()), 0,
                              {"expected dimension {} to be inside rank {}",
                               {dim, type.getRank()}});
          }
        })
        .Case<bufferization::MaterializeInDestinationOp, memref::CopyOp>(
            [&](auto) {
              requireEqualSizes(op->getOperand(0), op->getOperand(1));
            })
        .Case([&](memref::CastOp cast) {
          requireStaticSizes(cast.getSource(), cast.getType());
        })
        .Case<vector::LoadOp, vector::StoreOp>([&](auto access) {
          VectorType type = access.getVectorType();
          SmallVector<int64_t> lengths(access.getIndices().size(), 1);
          if (!isa<VectorType>(access.getMemRefType().getElementType()))
            llvm::copy(type.getShape(), lengths.end() - type.getRank());
          requireRangesFit(access.getBase(), access.getIndices(), lengths);
        })
        .Case([&](VectorTransferOpInterface transfer) {
          requireTransferFits(transfer);
        })
        .Case([&](scf::ForOp loop) {
          if (!loop.getStep().getType().isIndex())
            return;
          Expr step = scope.getIndex(loop.getStep());
          rule.requireLessEqual(
              1, step, {"expected a positive step, but got {}", {step}});
        });
  }

  void requireIndex(const Precondition &precondition) {
    Expr index = scope.getIndex(precondition.operand->get());
    Expr size = getSizes(precondition.container)[precondition.dim];
    rule.requireEqual(outside(index, size), 0,
                      {"expected index {} to be inside size {} of dimension {}",
                       {index, size, precondition.dim}});
  }

private:
  SmallVector<Expr> getSizes(Value shaped) {
    return getShapedSizes(builder, scope, shaped);
  }

  void requireValidSizes(ShapedType type, ValueRange dynamicSizes) {
    SmallVector<Expr> sizes = scope.getParameters(
        getMixedValues(type.getShape(), dynamicSizes, builder));
    for (auto [dim, size] : llvm::enumerate(sizes))
      rule.requireNonNegative(size, "size", static_cast<int64_t>(dim));
    if (Type element = type.getElementType(); isSupportedElementType(element))
      rule.requireAddressable(sizes, getElementBytes(element));
  }

  void requireEqualSize(const Expr &actual, const Expr &expected, size_t dim) {
    rule.requireEqual(actual, expected,
                      {"expected size {} in dimension {}, but got {}",
                       {expected, static_cast<int64_t>(dim), actual}});
  }

  static bool hasRank(Type type) { return cast<ShapedType>(type).hasRank(); }

  void requireEqualSizes(Value source, Value dest) {
    if (hasRank(source.getType()) && hasRank(dest.getType()))
      for (auto [dim, actual, expected] :
           llvm::enumerate(getSizes(source), getSizes(dest)))
        requireEqualSize(actual, expected, dim);
  }

  void requireStaticSizes(Value source, ShapedType type) {
    if (hasRank(source.getType()) && type.hasRank())
      for (auto [dim, actual, expected] :
           llvm::enumerate(getSizes(source), type.getShape()))
        if (ShapedType::isStatic(expected))
          requireEqualSize(actual, expected, dim);
  }

  void requireSliceSizes(OffsetSizeAndStrideOpInterface slice, Value source,
                         const llvm::SmallBitVector &dropped) {
    SmallVector<Expr> sizes = getSizes(source);
    const Expr *actual = sizes.begin();
    for (auto [dim, count] : llvm::enumerate(slice.getMixedSizes()))
      requireEqualSize(dropped[dim] ? 1 : *actual++, scope.getIndex(count),
                       dim);
  }

  void requireSliceFits(OffsetSizeAndStrideOpInterface slice, Value whole) {
    for (auto [dim, size] : llvm::enumerate(getSizes(whole))) {
      Expr first = scope.getIndex(slice.getMixedOffsets()[dim]);
      Expr count = scope.getIndex(slice.getMixedSizes()[dim]);
      Expr stride = scope.getIndex(slice.getMixedStrides()[dim]);
      CheckMessage message{
          "expected {} elements from offset {} by stride {} to fit in size "
          "{} of dimension {}",
          {count, first, stride, size, static_cast<int64_t>(dim)}};
      rule.requireLessEqual(0, count, message);
      // This keeps the last index from wrapping.
      if (Expr step = max(stride, -stride); step != 1)
        rule.requireLessEqual((count - 1) * outside(stride, 1),
                              floorDiv(max(size - 1, 0), max(step, 1)),
                              message);
      for (const Expr &end : {first, first + (count - 1) * stride})
        rule.requireEqual(min(count, 1) * outside(end, size), 0, message);
    }
  }

  /// A length of 0 leaves the end of its range unchecked.
  void requireRangesFit(Value whole, ValueRange starts,
                        ArrayRef<int64_t> lengths) {
    for (auto [dim, size, start, length] :
         llvm::enumerate(getSizes(whole), starts, lengths)) {
      Expr first = scope.getIndex(start);
      CheckMessage message{
          "expected {} elements from offset {} to fit in size {} "
          "of dimension {}",
          {length, first, size, static_cast<int64_t>(dim)}};
      rule.requireLessEqual(0, first, message);
      if (length != 0)
        rule.requireLessEqual(first, size - length, message);
    }
  }

  void requireTransferFits(VectorTransferOpInterface transfer) {
    SmallVector<int64_t> lengths(transfer.getIndices().size(), 1);
    for (auto [dim, result] :
         llvm::enumerate(transfer.getPermutationMap().getResults()))
      if (auto index = dyn_cast<AffineDimExpr>(result))
        lengths[index.getPosition()] =
            transfer.isDimInBounds(dim) && !transfer.getMask()
                ? transfer.getVectorType().getDimSize(dim)
                : 0;
    requireRangesFit(transfer.getBase(), transfer.getIndices(), lengths);
  }

  OpBuilder &builder;
  ShapeRule &rule;
  SymbolScope &scope;
};

class CheckGenerator {
public:
  void generate(Operation *op) {
    scope.visit(op);
    // A terminator's region holds nothing else.
    OpBuilder builder(
        isa<scf::InParallelOp>(op->getParentOp()) ? op->getParentOp() : op);
    ExprEmitter emitter(builder, op->getLoc(), scope);
    for (Operation *loop = op->getParentOp(); loop; loop = loop->getParentOp())
      for (const auto &[iv, value] : loopIvs.lookup(loop))
        emitter.bind(iv, value);

    ShapeRule rule(scope);
    if (MovementOpInterface movement = getMovement(op))
      applyAllRules(movement, rule);
    else if (auto structured = dyn_cast<linalg::LinalgOp>(op))
      BodyChecker(structured, emitter, scope, factory).emitSizeChecks();
    else
      UpstreamRules(builder, rule).apply(op);
    if (!op->getParentOfType<linalg::LinalgOp>()) {
      for (const Precondition &precondition : getPreconditions(op)) {
        if (precondition.container)
          UpstreamRules(builder, rule).requireIndex(precondition);
        else if (Value divisor = precondition.operand->get();
                 !provablyDiffers(divisor, 0, scope))
          emitDivisorCheck(builder, op, divisor);
      }
      if (auto loop = dyn_cast<scf::ForOp>(op);
          loop && loop.getStep().getType().isIndex() && !loop.getUnsignedCmp())
        defineInductionVar(loop, loop.getInductionVar(), loop.getLowerBound(),
                           loop.getUpperBound());
      if (auto loop = dyn_cast<scf::ForallOp>(op))
        for (auto [value, begin, end] :
             llvm::zip_equal(loop.getInductionVars(), loop.getMixedLowerBound(),
                             loop.getMixedUpperBound()))
          defineInductionVar(loop, value, begin, end);
    }
    emitChecks(emitter, op, rule);
  }

private:
  /// A check inside a loop makes the loop run for the checks too, so it pays to
  /// know the range of its induction variable.
  void defineInductionVar(Operation *loop, Value value, OpFoldResult begin,
                          OpFoldResult end) {
    if (!provablyLessEqual(0, scope.getIndex(begin)))
      return;
    InductionVar iv = factory.create(scope.getIndex(end));
    scope.define(value, iv.getValue());
    loopIvs[loop].emplace_back(iv, value);
  }

  SymbolScope scope{SymbolScope::Reach::Producers,
                    SymbolScope::Rules::Unchecked};
  InductionVarFactory factory;
  DenseMap<Operation *, SmallVector<std::pair<InductionVar, Value>, 0>> loopIvs;
};

struct GenerateChecksPass
    : reblock::impl::GenerateChecksPassBase<GenerateChecksPass> {
  void runOnOperation() override {
    CheckGenerator generator;
    for (Operation *op : getOpsWithin(getOperation()))
      generator.generate(op);
  }
};
} // namespace
