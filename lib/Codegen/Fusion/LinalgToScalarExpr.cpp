//===- LinalgToScalarExpr.cpp - Converts a linalg payload -----------------===//

#include "LinalgToScalarExpr.h"

#include "../MachineModel/CompileBudget.h"
#include "Utils/AffineExprs.h"
#include "Utils/IndexReader.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "reblock/Dialect/ElementTypes.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::reblock;

/// Finds the boundary mode that `expandBoundary` decomposed into `min(lhs,
/// rhs)`.
static std::optional<Expr> matchBoundary(const Expr &lhs, const Expr &rhs) {
  const Atom *raised = lhs.getAtom();
  if (!raised || raised->kind != AtomKind::Max || !raised->hasInductionVars)
    return std::nullopt;
  for (auto [value, other] :
       {std::pair{raised->lhs, raised->rhs}, {raised->rhs, raised->lhs}}) {
    if (other == 0 && !rhs.hasInductionVars() && provablyLessEqual(-1, rhs))
      return Expr::apply(AtomKind::Clamp, value, rhs + 1);
    Expr mirror = value + other;
    auto [size, rest] = divide(rhs + value + mirror + 2, 2);
    if ((mirror == 0 || mirror == -1) && rest == 0 && !size.hasInductionVars())
      return Expr::apply(mirror == 0 ? AtomKind::Reflect : AtomKind::Symmetric,
                         value, size);
  }
  return std::nullopt;
}

/// Lanes that a range check will discard compute too, so the op must not trap.
static bool isVectorizable(Operation *op) {
  auto isComputable = [](Type type) {
    return type.isSignlessIntOrFloat() &&
           (isSummable(type) || type.isInteger(1));
  };
  return isa_and_present<arith::ArithDialect, math::MathDialect>(
             op->getDialect()) &&
         op->hasTrait<OpTrait::Vectorizable>() && isPure(op) &&
         op->getNumResults() == 1 && isComputable(op->getResultTypes()[0]) &&
         llvm::all_of(op->getOperandTypes(), isComputable);
}

namespace {
class PayloadConverter {
public:
  PayloadConverter(linalg::LinalgOp op, ArrayRef<Expr> coordinates,
                   const Expr &part, SymbolScope &scope,
                   InductionVarFactory &factory, const ScalarExpr *init)
      : op(op), coordinates(coordinates), part(part), scope(scope),
        factory(factory), init(init), indices(op, coordinates, scope) {}

  ScalarExprOrReason convert() {
    if (std::optional<ScalarExpr> result =
            read(op.getBlock()->getTerminator()->getOperand(0)))
      return std::move(*result);
    if (numNodes > CompileBudget::kMaxNodeCount)
      return std::unexpected(llvm::formatv(
          "its payload has more than {0} nodes", CompileBudget::kMaxNodeCount));
    if (Operation *producer = unsupported.getDefiningOp())
      return std::unexpected(
          llvm::formatv("'{0}' of {1} in its payload has no vector form",
                        producer->getName(), unsupported.getType()));
    return std::unexpected(llvm::formatv(
        "its payload reads an argument of {0}, which has no vector form",
        unsupported.getType()));
  }

private:
  std::optional<ScalarExpr> read(Value value) {
    std::optional<ScalarExpr> result = readValue(value);
    if (result)
      unsupported = {};
    else if (!unsupported)
      unsupported = value;
    return result;
  }

  std::optional<ScalarExpr> readValue(Value value) {
    // A shared value is read once for each use, so the reads are counted.
    if (++numNodes > CompileBudget::kMaxNodeCount ||
        !isSupportedElementType(value.getType()))
      return std::nullopt;
    if (indices.isOutside(value) || matchPattern(value, m_Constant()))
      return readScalar(value);
    if (auto argument = dyn_cast<BlockArgument>(value))
      return readArgument(argument);

    Operation *producer = value.getDefiningOp();
    if (auto extract = dyn_cast<tensor::ExtractOp>(producer))
      return readExtract(extract);
    if (auto loop = dyn_cast<scf::ForOp>(producer))
      return convertToReduction(loop);
    if (auto branch = dyn_cast<scf::IfOp>(producer)) {
      unsigned index = cast<OpResult>(value).getResultNumber();
      return readChoice(branch.getCondition(),
                        branch.thenYield().getOperand(index),
                        branch.elseYield().getOperand(index));
    }
    if (auto select = dyn_cast<arith::SelectOp>(producer))
      if (auto choice = readChoice(select.getCondition(), select.getTrueValue(),
                                   select.getFalseValue()))
        return choice;
    if (isa<UnrealizedConversionCastOp>(producer) &&
        producer->getNumOperands() == 1 &&
        getArithmeticType(producer->getOperand(0).getType()) ==
            getArithmeticType(value.getType()))
      return read(producer->getOperand(0));
    return readCompute(producer);
  }

  std::optional<ScalarExpr> readScalar(Value value) {
    ScalarExpr leaf = ScalarExpr::getScalar(value, value.getType(), part);
    auto remaining = dyn_cast_if_present<Value>(leaf.scalar);
    if (remaining && !indices.isOutside(remaining))
      return std::nullopt;
    return leaf;
  }

  std::optional<ScalarExpr> readArgument(BlockArgument argument) {
    if (argument.getOwner() != op.getBlock())
      return std::nullopt;
    OpOperand *operand = op.getMatchingOpOperand(argument);
    if (init && op.isDpsInit(operand))
      return *init;
    if (op.isScalar(operand))
      return readScalar(operand->get());
    SmallVector<Expr> at;
    for (AffineExpr index : op.getMatchingIndexingMap(operand).getResults())
      at.push_back(convertAffineExpr(index, coordinates));
    return ScalarExpr::getLoad(operand->get(), at);
  }

  std::optional<ScalarExpr> readExtract(tensor::ExtractOp extract) {
    if (!indices.isOutside(extract.getTensor()))
      return std::nullopt;
    SmallVector<Expr> at;
    for (auto [index, size] : llvm::zip_equal(
             extract.getIndices(), scope.getSizes(extract.getTensor()))) {
      std::optional<Expr> coordinate = indices.read(index);
      if (!coordinate)
        return std::nullopt;
      // A boundary mode agrees with its decomposition wherever the read is in
      // bounds.
      if (const Atom *atom = coordinate->getAtom();
          atom && atom->kind == AtomKind::Min)
        for (const std::optional<Expr> &rule :
             {matchBoundary(atom->lhs, atom->rhs),
              matchBoundary(atom->rhs, atom->lhs)})
          if (rule && rule->getAtom() && rule->getAtom()->rhs == size)
            coordinate = rule;
      at.push_back(*coordinate);
    }
    return ScalarExpr::getLoad(extract.getTensor(), at);
  }

  std::optional<ScalarExpr> readChoice(Value predicate, Value inside,
                                       Value outside) {
    SmallVector<RangeCheck> rangeChecks;
    std::optional<ScalarExpr> then, otherwise;
    if (!indices.readRangeChecks(predicate, rangeChecks) ||
        !(then = read(inside)) || !(otherwise = read(outside)) ||
        otherwise->count(ScalarExpr::Kind::Load) != 0)
      return std::nullopt;
    return ScalarExpr::getSelect(rangeChecks, std::move(*then),
                                 std::move(*otherwise));
  }

  /// Reads nested loops that add to one accumulator, which starts at zero.
  std::optional<ScalarExpr> convertToReduction(scf::ForOp loop) {
    if (loop.getNumResults() != 1 ||
        !ScalarExpr::getScalar(loop.getInitArgs()[0], loop.getResultTypes()[0],
                               part)
             .isZero() ||
        getAccumulatorType(loop.getResultTypes()[0]) !=
            loop.getResultTypes()[0])
      return std::nullopt;
    SmallVector<InductionVar> reductions;
    while (true) {
      std::optional<Expr> extent;
      if (!loop.getInductionVar().getType().isIndex() ||
          !isZeroInteger(loop.getLowerBound()) ||
          !isOneInteger(loop.getStep()) ||
          !(extent = indices.read(loop.getUpperBound())))
        return std::nullopt;
      reductions.push_back(factory.create(*extent));
      indices.define(loop.getInductionVar(), reductions.back().getValue());
      Operation *step = loop.getYieldedValues()[0].getDefiningOp();
      Value accumulator = loop.getRegionIterArg(0);
      if (isa_and_present<arith::AddFOp, arith::AddIOp, complex::AddOp>(step) &&
          step->getOperand(0) == accumulator) {
        std::optional<ScalarExpr> addend = read(step->getOperand(1));
        if (!addend)
          return std::nullopt;
        // A loop that adds sums is their last dimension.
        if (reductions.size() == 1 &&
            addend->kind == ScalarExpr::Kind::Reduction &&
            isa<scf::ForOp>(step->getOperand(1).getDefiningOp()) &&
            !addend->isInReductionExtent(reductions[0].id) &&
            (addend->reductions.size() == 1 ||
             addend->sumOrder == SumOrder::ByDimension)) {
          addend->reductions.push_back(reductions[0]);
          addend->sumOrder = SumOrder::ByDimension;
          return addend;
        }
        return ScalarExpr::getReduction(reductions, std::move(*addend));
      }
      loop = dyn_cast_if_present<scf::ForOp>(step);
      if (!loop || !llvm::equal(loop.getInitArgs(), ValueRange(accumulator)))
        return std::nullopt;
    }
  }

  /// Collects the arithmetic behind `producer`, operands first, and the values
  /// that it starts from. Returns whether it uses a value twice.
  bool collectArithmetic(Operation *producer, ScalarExpr &compute) {
    bool hasSharedValue = false;
    for (Value operand : producer->getOperands()) {
      Operation *inner = operand.getDefiningOp();
      bool isConstant = matchPattern(operand, m_Constant());
      if (llvm::is_contained(compute.inputs, operand) ||
          llvm::is_contained(compute.ops, inner))
        hasSharedValue |= !isConstant;
      else if (inner && !isConstant && !indices.isOutside(operand) &&
               isVectorizable(inner) && !isRangeCheckedSelect(inner))
        hasSharedValue |= collectArithmetic(inner, compute);
      else
        compute.inputs.push_back(operand);
    }
    compute.ops.push_back(producer);
    return hasSharedValue;
  }

  bool isRangeCheckedSelect(Operation *producer) {
    SmallVector<RangeCheck> rangeChecks;
    return isa<arith::SelectOp>(producer) &&
           indices.readRangeChecks(producer->getOperand(0), rangeChecks);
  }

  std::optional<ScalarExpr> readCompute(Operation *producer) {
    if (!isVectorizable(producer))
      return std::nullopt;
    ScalarExpr compute{ScalarExpr::Kind::Compute,
                       producer->getResultTypes()[0]};
    // In a tree, each use of a shared value would compute it again. So ops that
    // share one form a single node.
    if (!collectArithmetic(producer, compute)) {
      compute.ops = {producer};
      compute.inputs = llvm::to_vector<2>(producer->getOperands());
    }
    for (Value input : compute.inputs) {
      std::optional<ScalarExpr> scalarExpr = read(input);
      if (!scalarExpr)
        return std::nullopt;
      compute.operands.push_back(std::move(*scalarExpr));
    }
    return compute;
  }

  linalg::LinalgOp op;
  ArrayRef<Expr> coordinates;
  const Expr &part;
  SymbolScope &scope;
  InductionVarFactory &factory;
  const ScalarExpr *init;
  IndexReader indices;
  unsigned numNodes = 0;
  /// The innermost value that could not be read.
  Value unsupported;
};
} // namespace

ScalarExprOrReason reblock::convertPayload(linalg::LinalgOp op,
                                           ArrayRef<Expr> coordinates,
                                           const Expr &part, SymbolScope &scope,
                                           InductionVarFactory &factory,
                                           const ScalarExpr *init) {
  if (llvm::hasNItemsOrMore(*op.getBlock(), CompileBudget::kMaxPayloadOpCount))
    return std::unexpected(llvm::formatv("its payload has {0} ops or more",
                                         CompileBudget::kMaxPayloadOpCount));
  return PayloadConverter(op, coordinates, part, scope, factory, init)
      .convert();
}
