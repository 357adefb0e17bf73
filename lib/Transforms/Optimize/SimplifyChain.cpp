//===- SimplifyChain.cpp - Replaces a chain by at most one op -------------===//
//
// There is no pattern for any pair of ops. A chain's index maps are composed,
// candidates are derived from the composition, and one is taken only if its own
// index map is proved equal.
//
//===----------------------------------------------------------------------===//

#include "Chain.h"
#include "Rewrites.h"
#include "Utils/DeadOps.h"
#include "Utils/Elementwise.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "reblock/Algebra/IterationDomain.h"

using namespace mlir;
using namespace mlir::reblock;

/// Whether two fills of elements of `type` have the same bits.
static bool isSameFill(Value lhs, Value rhs, Type type) {
  auto canonicalize = [&](Value fill) -> OpFoldResult {
    if (!fill || (getStorageType(type) == type &&
                  (matchPattern(fill, m_Zero()) ||
                   matchPattern(fill, m_PosZeroFloat()))))
      return {};
    return getAsOpFoldResult(fill);
  };
  return canonicalize(lhs) == canonicalize(rhs);
}

Chain Chain::start(Value result, SymbolScope &scope,
                   InductionVarFactory &factory) {
  SmallVector<Expr> sizes = scope.getSizes(result);
  SmallVector<InductionVar> ivs = factory.create(sizes);
  return {result, sizes, sizes, ivs, getValues(ivs)};
}

LogicalResult Chain::prepend(MovementOpInterface op, SymbolScope &scope,
                             InductionVarFactory &factory) {
  if (isSureToFail(op, scope))
    return failure();
  IndexMap map = op.getIndexMap(scope);
  SourceIndexing indexing = map.computeSourceIndexing(coordinates, factory);
  Value added = op.getFill();
  if (!indexing.reductions.empty() || llvm::is_contained(map.extents, 0) ||
      llvm::is_contained(map.getSourceSizes(), 0) ||
      llvm::any_of(indexing.coordinates, [](const Expr &coordinate) {
        return coordinate.getComplexity() > kMaxChainComplexity;
      }))
    return failure();
  if (!indexing.rangeChecks.empty()) {
    if (!rangeChecks.empty() &&
        !isSameFill(fill, added, getElementTypeOrSelf(source)))
      return failure();
    // The fill of a `tensor.pad` may be defined inside it.
    if (added && op->isAncestor(added.getParentBlock()->getParentOp()))
      return failure();
    fill = added;
  }
  llvm::append_range(rangeChecks, indexing.rangeChecks);
  dropImpliedRangeChecks(rangeChecks);
  coordinates = indexing.coordinates;
  source = op.getSource();
  sourceSizes = scope.getSizes(source);
  ops.push_back(op);
  return success();
}

static bool areEqual(ArrayRef<Expr> lhs, ArrayRef<Expr> rhs) {
  return llvm::equal(lhs, rhs, provablyEqual);
}

bool reblock::readAlike(Chain lhs, Chain rhs, InductionVarFactory &factory) {
  Expr left = linearize(lhs.coordinates, lhs.sourceSizes);
  Expr right = linearize(rhs.coordinates, rhs.sourceSizes);
  auto areAlike = [&] {
    auto isSame = [](const RangeCheck &a, const RangeCheck &b) {
      return provablyEqual(a.value, b.value) && provablyEqual(a.size, b.size);
    };
    return provablyEqual(left, right) &&
           std::is_permutation(lhs.rangeChecks.begin(), lhs.rangeChecks.end(),
                               rhs.rangeChecks.begin(), rhs.rangeChecks.end(),
                               isSame);
  };
  if (areAlike())
    return true;
  SmallVector<Expr *> exprs{&left, &right};
  for (RangeCheck &rangeCheck :
       llvm::concat<RangeCheck>(lhs.rangeChecks, rhs.rangeChecks))
    exprs.push_back(&rangeCheck.value);
  Assumptions assumptions;
  IterationDomain{lhs.ivs, {}}.simplify(exprs, assumptions, factory);
  dropImpliedRangeChecks(lhs.rangeChecks);
  dropImpliedRangeChecks(rhs.rangeChecks);
  return areAlike();
}

/// Whether `candidate` has the chain's sizes, and is valid wherever that is.
static bool fitsChain(MovementOpInterface candidate, const Chain &chain,
                      SymbolScope &scope) {
  ShapeRule own(scope), given(scope);
  if (findViolation(candidate) ||
      !areEqual(candidate.applyShapeRule(own), chain.sizes) ||
      own.getViolation())
    return false;
  for (MovementOpInterface op : chain.ops)
    op.applyShapeRule(given);
  return llvm::all_of(own.getUndecided(), [&](const Constraint &needed) {
    return needed.kind == Constraint::Kind::Fits ||
           llvm::any_of(given.getUndecided(), [&](const Constraint &known) {
             return known.kind == needed.kind &&
                    provablyEqual(known.rhs - known.lhs,
                                  needed.rhs - needed.lhs);
           });
  });
}

MovementOpInterface reblock::buildNamedOp(
    const Chain &chain, TensorBuilder &tensors, InductionVarFactory &factory,
    Region &discarded,
    function_ref<CandidateVerdict(MovementOpInterface)> screen) {
  SymbolScope &scope = tensors.scope;
  for (const CandidateBuilder &buildCandidate :
       findCandidateOps(chain, scope)) {
    Block &block = discarded.emplaceBlock();
    OpBuilder builder(chain.source.getContext());
    builder.setInsertionPointToEnd(&block);
    TensorBuilder scratch(builder, tensors.loc, scope);
    auto op = cast<MovementOpInterface>(buildCandidate(scratch));
    CandidateVerdict verdict = screen(op);
    Chain named = chain.restart(op.getResult());
    if (verdict == CandidateVerdict::Try && fitsChain(op, chain, scope) &&
        succeeded(named.prepend(op, scope, factory)) &&
        readAlike(chain, named, factory)) {
      tensors.builder.getInsertionBlock()->getOperations().splice(
          tensors.builder.getInsertionPoint(), block.getOperations());
      return op;
    }
    block.dropAllReferences();
    if (verdict == CandidateVerdict::Stop)
      break;
  }
  return nullptr;
}

/// The op if it maps one tensor to another, element by element.
static linalg::LinalgOp getUnary(Operation *op) {
  linalg::LinalgOp unary = getElementwise(op);
  if (!unary || unary.getNumDpsInputs() != 1 ||
      !unary.getIndexingMapsArray().front().isIdentity() ||
      unary.isScalar(unary.getDpsInputOperand(0)) ||
      !isSupportedElementType(getElementTypeOrSelf(op->getOperand(0))))
    return nullptr;
  return unary;
}

namespace {
struct Candidate {
  Chain chain;
  /// The elementwise ops within the chain, last first.
  SmallVector<linalg::LinalgOp> elementwise;
  /// Other ops use a value inside the chain, so its start stays.
  bool isShared = false;
};

class ChainSimplifier {
public:
  ChainSimplifier(TensorBuilder &tensors, Region &discarded)
      : tensors(tensors), scope(tensors.scope), discarded(discarded) {}

  Value simplify(MovementOpInterface op) {
    start = Chain::start(op.getResult(), scope, factory);
    std::vector<Candidate> candidates = collect();
    for (const Candidate &candidate : llvm::reverse(candidates)) {
      Value result = replace(candidate);
      if (!result)
        continue;
      for (linalg::LinalgOp unary : llvm::reverse(candidate.elementwise))
        result = cloneElementwise(tensors, unary, result, start.sizes);
      return result;
    }
    return {};
  }

private:
  /// The chains that end in the op, shortest first.
  std::vector<Candidate> collect() {
    std::vector<Candidate> candidates;
    Candidate current{start, {}};
    for (unsigned length = 0; length < kMaxChainLength; ++length) {
      Value source = current.chain.source;
      current.isShared |= length != 0 && isShared(source);
      if (linalg::LinalgOp unary = getUnary(source.getDefiningOp())) {
        current.elementwise.push_back(unary);
        current.chain.source = unary->getOperand(0);
        continue;
      }
      MovementOpInterface producer = getMovement(source.getDefiningOp());
      if (!producer || failed(current.chain.prepend(producer, scope, factory)))
        break;
      candidates.push_back(current);
    }
    return candidates;
  }

  Value replace(const Candidate &candidate) {
    const Chain &chain = candidate.chain;
    bool crosses = !candidate.elementwise.empty();
    // An elementwise op would change a fill that it moved across.
    if (crosses && (candidate.isShared || !chain.rangeChecks.empty()))
      return {};

    if (areEqual(chain.sizes, chain.sourceSizes) &&
        readAlike(chain, start, factory))
      return isa<tensor::CastOp>(chain.ops.front()) && chain.ops.size() == 1
                 ? Value()
                 : chain.source;

    // Views cost nothing, and one op is only worth exchanging for a simpler
    // one.
    SmallVector<Operation *> movers;
    for (Operation *op : chain.ops)
      if (!isa<tensor::CastOp>(op))
        movers.push_back(op);
    if (candidate.isShared || (movers.size() == 1 && !isReblockOp(movers[0])) ||
        llvm::all_of(
            movers,
            llvm::IsaPred<tensor::CollapseShapeOp, tensor::ExpandShapeOp,
                          tensor::ExtractSliceOp>))
      return {};
    MovementOpInterface named = buildNamedOp(
        chain, tensors, factory, discarded, [&](MovementOpInterface op) {
          if (movers.size() == 1 && op->getName() == movers[0]->getName())
            return CandidateVerdict::Stop;
          // Moving an elementwise op behind one that repeats would add work.
          return crosses && isa<PadOp, ExtractPatchesOp>(op)
                     ? CandidateVerdict::Skip
                     : CandidateVerdict::Try;
        });
    return named ? named.getResult() : Value();
  }

  TensorBuilder &tensors;
  SymbolScope &scope;
  Region &discarded;
  InductionVarFactory factory;
  /// The chain of no ops at the result.
  Chain start;
};
} // namespace

Value reblock::simplifyChain(MovementOpInterface op, TensorBuilder &tensors,
                             Region &discarded) {
  return ChainSimplifier(tensors, discarded).simplify(op);
}
