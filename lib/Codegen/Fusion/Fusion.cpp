//===- Fusion.cpp - Groups tensor ops into kernels ------------------------===//
//
// A kernel starts as a load of its own result. Each load is then replaced by
// what its tensor's producer computes, for as long as that saves bytes.
//
//===----------------------------------------------------------------------===//

#include "Fusion.h"

#include "../MachineModel/CompileBudget.h"
#include "../MachineModel/FusionModel.h"
#include "../Tile/Tile.h"
#include "ConvToScalarExpr.h"
#include "Insertions.h"
#include "LinalgToScalarExpr.h"
#include "Utils/DeadOps.h"
#include "Utils/Elementwise.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/Remarks.h"
#include "reblock/Dialect/ElementTypes.h"
#include "reblock/Dialect/Reblock.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::reblock;

using Kind = ScalarExpr::Kind;

/// How deeply mirrors nest in `expr`. Each repeats its operand three times when
/// it is expanded.
static unsigned getMirrorDepth(const Expr &expr) {
  unsigned depth = 0;
  for (const Expr::Term &term : expr.getTerms())
    for (const AtomRef &atom : term.factors)
      if (atom->hasInductionVars && !atom->isVariable())
        depth = std::max(depth, getMirrorDepth(atom->lhs) +
                                    (atom->kind == AtomKind::Reflect ||
                                     atom->kind == AtomKind::Symmetric));
  return depth;
}

/// Whether a buffer of `sizes` can only exist if a dynamic size is zero. Its
/// addresses would overflow in a plan.
static bool exceedsMemory(ArrayRef<Expr> sizes) {
  constexpr uint64_t kMaxElements = uint64_t(1) << 56;
  uint64_t count = 1;
  for (const Expr &size : sizes)
    count = llvm::SaturatingMultiply<uint64_t>(count,
                                               size.getConstant().value_or(1));
  return count > kMaxElements;
}

static bool isView(Operation *op) {
  if (auto expand = dyn_cast<tensor::ExpandShapeOp>(op))
    return llvm::all_of(
        expand.getReassociationIndices(), [&](ArrayRef<int64_t> group) {
          return isExpandable(expand.getResultType().getShape().slice(
              group.front(), group.size()));
        });
  return isa<tensor::CastOp, tensor::CollapseShapeOp>(op);
}

static bool isDynamicReshape(Operation *op) {
  return isa<tensor::CollapseShapeOp, tensor::ExpandShapeOp, tensor::ReshapeOp>(
             op) &&
         !cast<ShapedType>(op->getResultTypes().front()).hasStaticShape();
}

/// Whether an address takes a division at each iteration of the innermost loop,
/// which then has no vector loads.
static bool dividesEachIndex(const Assignment &assignment) {
  bool divides = false;
  if (assignment.domain.ivs.empty())
    return false;
  assignment.scalarExpr.walk([&](const ScalarExpr &node) {
    for (const Expr &coordinate : node.coordinates)
      coordinate.walk([&](const Atom &atom) {
        divides |=
            (atom.kind == AtomKind::FloorDiv || atom.kind == AtomKind::Mod) &&
            atom.lhs.dependsOn(assignment.domain.ivs.back().id);
      });
  });
  return divides;
}

/// Says why `op` is `outcome`, unless it moves no data.
static void remarkMissed(Operation *op, StringRef outcome, StringRef reason) {
  if (isView(op) || isa<bufferization::ToTensorOp>(op) ||
      matchPattern(op, m_Constant()))
    return;
  remark::missed(op->getLoc(),
                 remark::RemarkOpts::name("fusion").category("reblock"))
      << remark::reason("'{0}' is {1}: {2}", op->getName().getStringRef(),
                        outcome, reason);
}

/// The arithmetic of `scalarExpr`, in additions.
static unsigned estimateArithmetic(const ScalarExpr &scalarExpr) {
  unsigned cost = 0;
  scalarExpr.walk([&](const ScalarExpr &node) {
    for (Operation *op : node.ops) {
      if (isa<math::MathDialect>(op->getDialect()) || isa<arith::DivFOp>(op))
        cost += FusionModel::kFunctionCost;
      // A comparison and its select are usually one maximum or minimum.
      else if (!isa<arith::CmpFOp, arith::CmpIOp>(op))
        ++cost;
    }
  });
  return cost;
}

namespace {
/// How often the elements of a tensor would be computed if it were fused.
struct Reuse {
  /// Whether this kernel reads some of them several times.
  bool isRepeated = false;
  /// Whether another op needs them too.
  bool isShared = false;
  /// The arithmetic that may still be recomputed.
  unsigned maxCost = std::numeric_limits<unsigned>::max();
};

/// What the ops around a kernel's root allow it.
struct FusionLimits {
  /// The tensors that later ops read from memory.
  DenseSet<Value> inMemory;
  /// No op before this one may be fused, if it is not null.
  Operation *barrier = nullptr;
  /// Null unless the program is a host compiler's.
  ArgumentLayouts *hostArguments = nullptr;
  /// Whether a kernel may hold a dynamic reshape and other ops.
  bool fusesDynamicReshapes = true;
};

class KernelBuilder {
public:
  KernelBuilder(Operation *root, Value result, SymbolScope &scope,
                const FusionLimits &limits, Assumptions::Mode mode)
      : scope(scope), limits(limits), kernel{root, result, {}, {}}, mode(mode) {
    kernel.ops.insert(root);
    Assignment &assignment = kernel.assignment;
    assignment.assumptions = Assumptions(mode);
    SmallVector<Expr> sizes = scope.getSizes(result);
    if (exceedsMemory(sizes))
      sizes.front() = 0;
    assignment.domain.ivs = kernel.factory.create(sizes);
    SmallVector<Expr> coordinates = getValues(assignment.domain.ivs);
    assignment.scalarExpr = ScalarExpr::getLoad(result, coordinates);
    if (isa<ComplexType>(getElementTypeOrSelf(result))) {
      assignment.domain.ivs.push_back(kernel.factory.create(2));
      part = assignment.domain.ivs.back().getValue();
    }
    TypedValue<MemRefType> buffer;
    if (auto copy = dyn_cast<bufferization::MaterializeInDestinationOp>(root))
      buffer = cast<TypedValue<MemRefType>>(Value(copy.getDest()));
    assignment.dest = getAddress(assignment.scalarExpr, buffer);
  }

  /// Fails if the root's own op cannot be in a kernel.
  std::expected<Kernel, std::string> build() {
    Assignment &assignment = kernel.assignment;
    if (kernel.root == kernel.result.getDefiningOp()) {
      ScalarExprOrReason scalarExpr = expand(assignment.scalarExpr);
      if (!scalarExpr)
        return std::unexpected(scalarExpr.error());
      propagateReuse(kernel.result, {}, *scalarExpr);
      assignment.scalarExpr = std::move(*scalarExpr);
      isViewOfLoad = isView(kernel.root);
    }
    if (assignment.isEmpty()) {
      assignment.scalarExpr =
          ScalarExpr::getScalar({}, assignment.scalarExpr.type, part);
      return std::move(kernel);
    }
    for (unsigned step = 0; step < CompileBudget::kMaxFusionStepCount; ++step) {
      simplify();
      if (!fuseOne(assignment.scalarExpr))
        break;
    }
    assignment.scalarExpr.walk([&](const ScalarExpr &node) {
      if (node.tensor && node.tensor.getDefiningOp() &&
          !kept.contains(node.tensor))
        keep(node.tensor, "the kernel has too many ops");
    });
    assignment.scalarExpr.walk([&](ScalarExpr &node) {
      if (node.kind != Kind::Load)
        return;
      if (isa<BlockArgument>(node.tensor) &&
          exceedsMemory(scope.getSizes(node.tensor))) {
        node = ScalarExpr::getScalar({}, node.type, part);
        return;
      }
      TypedValue<MemRefType> buffer = getSourceBuffer(node.tensor);
      node.coordinates = {getAddress(node, buffer)};
      if (!buffer)
        node.size = product(scope.getSizes(node.tensor)) *
                    (getElementBytes(getElementTypeOrSelf(node.tensor)) /
                     getElementBytes(node.type));
    });
    dropEmptinessTests();
    assignment.simplify(kernel.factory,
                        CompileBudget::kMaxSplitsWithoutProgress);
    return std::move(kernel);
  }

  /// Whether the kernel would only copy a buffer to give it another shape.
  bool isViewOfLoad = false;
  /// The producers that could have a kernel of their own, and why they are not
  /// in this one.
  SmallVector<std::pair<Operation *, StringRef>> unfusedProducers;

private:
  /// Null if `tensor` is compact, or is assumed to be.
  TypedValue<MemRefType> getSourceBuffer(Value tensor) {
    if (!limits.hostArguments || !ArgumentLayouts::hasLayout(tensor))
      return getStridedBuffer(tensor);
    if (mode == Assumptions::Mode::Fixed)
      return limits.hostArguments->getView(tensor);
    limits.hostArguments->assumeCompact(tensor, scope,
                                        kernel.assignment.assumptions);
    return nullptr;
  }

  /// Without a `buffer`, the loaded tensor is compact.
  Expr getAddress(const ScalarExpr &load, TypedValue<MemRefType> buffer) {
    Assumptions *assumptions = mode == Assumptions::Mode::Speculative
                                   ? &kernel.assignment.assumptions
                                   : nullptr;
    Expr position =
        buffer && !buffer.getType().getLayout().isIdentity()
            ? getStridedAddress(buffer, load.coordinates, scope, assumptions)
            : linearize(load.coordinates, scope.getSizes(load.tensor));
    if (isa<ComplexType>(getElementTypeOrSelf(load.tensor)))
      return position * 2 + part;
    return position;
  }

  void dropEmptinessTests() {
    Assignment &assignment = kernel.assignment;
    // An extent goes first, since the emptiness of the domain may rest on its
    // test.
    for (InductionVar &iv : assignment.domain.ivs)
      iv.extent = assignment.assumptions.dropEmptinessTests(iv.extent);
    assignment.assumptions.assumeNonEmpty(assignment.domain.ivs);
    for (Expr *expr : assignment.getAllExprs())
      *expr = assignment.assumptions.dropEmptinessTests(*expr);
  }

  void simplify() {
    Assignment &assignment = kernel.assignment;
    dropEmptinessTests();
    assignment.scalarExpr.simplify();
    SmallVector<Expr *> exprs = assignment.getExprs();
    exprs.push_back(&part);
    assignment.domain.simplify(exprs, assignment.assumptions, kernel.factory);
  }

  /// What the producer of the loaded tensor computes at the loaded position.
  ScalarExprOrReason expand(const ScalarExpr &load) {
    Operation *producer = load.tensor.getDefiningOp();
    Type type = getElementTypeOrSelf(load.tensor);
    if (isa<tensor::EmptyOp>(producer))
      return ScalarExpr::getScalar({}, type, part);
    if (SplatElementsAttr splat; matchPattern(producer, m_Constant(&splat)))
      return ScalarExpr::getScalar(splat.getSplatValue<Attribute>(), type,
                                   part);

    if (auto concat = dyn_cast<tensor::ConcatOp>(producer))
      return convertConcat(concat, load.coordinates, scope);
    if (auto insertion = dyn_cast<tensor::InsertSliceOp>(producer))
      return convertInsertion(insertion, load.coordinates, scope);
    if (MovementOpInterface movement = getMovement(producer)) {
      ScalarExpr fill = ScalarExpr::getScalar(
          movement.getFill() ? OpFoldResult(movement.getFill()) : nullptr, type,
          part);
      // Its kernel never runs, and its sizes do not fit its map.
      if (isSureToFail(producer, scope))
        return fill;
      IndexMap map = movement.getIndexMap(scope);
      if (llvm::is_contained(map.getSourceSizes(), 0))
        return fill;
      SourceIndexing indexing =
          map.computeSourceIndexing(load.coordinates, kernel.factory);
      ScalarExpr read = ScalarExpr::getSelect(
          indexing.rangeChecks,
          ScalarExpr::getLoad(movement.getSource(), indexing.coordinates),
          fill);
      if (indexing.reductions.empty())
        return read;
      return ScalarExpr::getReduction(indexing.reductions, std::move(read),
                                      indexing.sumOrder);
    }
    linalg::LinalgOp pointwise = getPointwise(producer);
    ScalarExprOrReason body =
        pointwise ? convertPayload(pointwise, load.coordinates, part, scope,
                                   kernel.factory)
                  : convertConvolution(producer, load.coordinates, scope,
                                       kernel.factory);
    bool readsKernelTensors = true;
    if (body)
      body->walk([&](const ScalarExpr &node) {
        readsKernelTensors &= !node.tensor || isKernelTensor(node.tensor);
      });
    if (!readsKernelTensors)
      return std::unexpected(
          "an operand has an encoding or an unsupported element type");
    return body;
  }

  /// Whether `producer` reads some elements of its operands several times.
  bool repeatsReads(Operation *producer) {
    if (MovementOpInterface movement = getMovement(producer))
      return movement.getIndexMap(scope).repeatsSource();
    auto linalgOp = dyn_cast<linalg::LinalgOp>(producer);
    return linalgOp && !getElementwise(producer);
  }

  double estimateElementCount(Value tensor) {
    double count = 1;
    for (const Expr &size : scope.getSizes(tensor))
      count *= static_cast<double>(estimate(size));
    return count;
  }

  /// Passes the `reuse` of `tensor` on to the tensors that its `replacement`
  /// loads.
  void propagateReuse(Value tensor, Reuse reuse,
                      const ScalarExpr &replacement) {
    Operation *producer = tensor.getDefiningOp();
    bool repeats = repeatsReads(producer);
    reuse.maxCost -= estimateArithmetic(replacement);
    if (isa<linalg::ConvolutionOpInterface>(producer))
      reuse.maxCost = std::min(reuse.maxCost, FusionModel::kMaxCostInWindow);
    replacement.walk([&](const ScalarExpr &leaf) {
      if (!leaf.tensor)
        return;
      Reuse &own = reuses[leaf.tensor];
      own.isRepeated |= reuse.isRepeated || repeats;
      own.isShared |= reuse.isShared;
      own.maxCost = std::min(own.maxCost, reuse.maxCost);
      // A mirror pad repeats only its border.
      if ((repeats || isa<linalg::LinalgOp>(producer)) &&
          estimateElementCount(tensor) >= 2 * estimateElementCount(leaf.tensor))
        own.maxCost = std::min(own.maxCost, FusionModel::kMaxRecomputedCost);
    });
  }

  /// Why `replacement` should not replace a load, if so.
  std::optional<StringRef> findFusionObstacle(const ScalarExpr &replacement,
                                              const Reuse &reuse) {
    auto isLoad = [](const ScalarExpr &node) {
      return node.kind == Kind::Load;
    };
    bool readsMore = replacement.countPerElement(isLoad) > 1 ||
                     replacement.count(Kind::Reduction) != 0;
    if (readsMore && (reuse.isRepeated || reuse.isShared))
      return "each element is used repeatedly, and takes several loads";
    if (estimateArithmetic(replacement) > reuse.maxCost)
      return "each element is used repeatedly, and takes too much arithmetic";
    bool isTooComplex = false, choosesSource = false;
    replacement.walk([&](const ScalarExpr &node) {
      choosesSource |= node.choosesSource();
      for (const Expr &coordinate : node.coordinates)
        isTooComplex |=
            coordinate.getComplexity() >
                CompileBudget::kMaxCoordinateComplexity ||
            getMirrorDepth(coordinate) > CompileBudget::kMaxMirrorDepth;
    });
    if (isTooComplex)
      return "the indices would be too complex";
    // Loops cannot be split where the source changes within a window.
    if (choosesSource && reuse.isRepeated)
      return "each element is used repeatedly, and has several possible "
             "sources";
    auto isNotSelect = [](const ScalarExpr &node) {
      return node.kind != Kind::Select;
    };
    unsigned loadCount = 0, nodeCount = 0, totalLoadCount = 0,
             totalNodeCount = 0;
    for (const ScalarExpr *tree :
         {&std::as_const(kernel.assignment.scalarExpr), &replacement}) {
      loadCount += tree->countPerElement(isLoad);
      nodeCount += tree->countPerElement(isNotSelect);
      totalLoadCount += tree->count(Kind::Load);
      tree->walk([&](const ScalarExpr &) { ++totalNodeCount; });
    }
    if (loadCount > CompileBudget::kMaxLoadCount ||
        nodeCount > CompileBudget::kMaxNodeCount ||
        totalLoadCount > CompileBudget::kMaxTotalLoadCount ||
        totalNodeCount > CompileBudget::kMaxTotalNodeCount)
      return "the kernel would be too large";
    return std::nullopt;
  }

  /// Leaves `tensor` in memory, and returns false.
  bool keep(Value tensor, StringRef reason) {
    kept.insert(tensor);
    unfusedProducers.emplace_back(tensor.getDefiningOp(), reason);
    return false;
  }

  /// Replaces one load under `node`. Returns false if none is left to replace.
  bool fuseOne(ScalarExpr &node) {
    if (node.kind != Kind::Load)
      return llvm::any_of(
          node.operands, [&](ScalarExpr &operand) { return fuseOne(operand); });
    Value tensor = node.tensor;
    Operation *producer = tensor.getDefiningOp();
    if (!producer || kept.contains(tensor))
      return false;
    if (limits.inMemory.contains(tensor))
      return keep(tensor, "a later op needs its result in memory");
    Reuse reuse = reuses.lookup(tensor);
    if (isShared(tensor)) {
      reuse.isShared = true;
      reuse.maxCost = std::min(reuse.maxCost, FusionModel::kMaxRecomputedCost);
    }
    if (producer->getBlock() != kernel.root->getBlock() &&
        !matchPattern(producer, m_Constant()))
      return keep(tensor, "it is in another block");
    if (limits.barrier && !matchPattern(producer, m_Constant()) &&
        producer->isBeforeInBlock(limits.barrier))
      return keep(tensor, "an op in between may write or free its operands");
    if (!limits.fusesDynamicReshapes &&
        isDynamicReshape(producer) != isDynamicReshape(kernel.root))
      return keep(tensor,
                  "a dynamic reshape would take a division for each element");
    ScalarExprOrReason replacement = expand(node);
    if (!replacement) {
      kept.insert(tensor);
      return false;
    }
    if (std::optional<StringRef> obstacle =
            findFusionObstacle(*replacement, reuse))
      return keep(tensor, *obstacle);
    propagateReuse(tensor, reuse, *replacement);
    isViewOfLoad &= isView(producer);
    kernel.ops.insert(producer);
    node = std::move(*replacement);
    return true;
  }

  SymbolScope &scope;
  const FusionLimits &limits;
  Kernel kernel;
  Assumptions::Mode mode;
  /// Which part of a complex element is meant.
  Expr part;
  DenseSet<Value> kept;
  DenseMap<Value, Reuse> reuses;
};
} // namespace

void Kernel::walk(function_ref<void(ScalarExpr &)> visit) {
  assignment.scalarExpr.walk(visit);
  if (fallback)
    fallback->walk(visit);
}

static std::optional<Kernel> buildKernel(Operation *root, Value result,
                                         SymbolScope &scope,
                                         FusionLimits &limits) {
  KernelBuilder builder(root, result, scope, limits,
                        Assumptions::Mode::Speculative);
  std::expected<Kernel, std::string> kernel = builder.build();
  if (!kernel)
    remarkMissed(root, "in no kernel", kernel.error());
  if (!kernel || builder.isViewOfLoad ||
      (limits.hostArguments && llvm::none_of(kernel->ops, needsLowering)))
    return std::nullopt;
  if (limits.fusesDynamicReshapes &&
      llvm::any_of(kernel->ops, isDynamicReshape) &&
      dividesEachIndex(kernel->assignment)) {
    llvm::SaveAndRestore restore(limits.fusesDynamicReshapes, false);
    if (!dividesEachIndex(KernelBuilder(root, result, scope, limits,
                                        Assumptions::Mode::Speculative)
                              .build()
                              ->assignment))
      return buildKernel(root, result, scope, limits);
  }
  for (auto [producer, reason] : builder.unfusedProducers)
    remarkMissed(producer, "not fused into its user", reason);
  kernel->predicate = kernel->assignment.assumptions.takePredicate();
  if (!kernel->predicate.empty())
    kernel->fallback = std::make_unique<Kernel>(
        *KernelBuilder(root, result, scope, limits, Assumptions::Mode::Fixed)
             .build());
  return std::move(*kernel);
}

/// The tensor that `op` would compute if it were the root of a kernel.
static Value getRootResult(Operation *op, const DenseSet<Value> &inMemory) {
  if (auto copy = dyn_cast<bufferization::MaterializeInDestinationOp>(op))
    return canWriteDirectly(copy) ? copy.getSource() : Value();
  if (op->getNumResults() != 1 || !inMemory.contains(op->getResult(0)) ||
      isa<tensor::EmptyOp>(op) || matchPattern(op, m_Constant()))
    return {};
  return op->getResult(0);
}

/// Whether `op` may write or free a buffer that a tensor views.
static bool mayChangeBuffers(Operation &op) {
  auto copy = dyn_cast<bufferization::MaterializeInDestinationOp>(op);
  if (isa<cf::AssertOp>(op) || (copy && copy.getRestrict()))
    return false;
  auto effects = getEffectsRecursively(&op);
  return !effects || llvm::any_of(*effects, [](const auto &effect) {
    return isa<MemoryEffects::Write, MemoryEffects::Free>(effect.getEffect());
  });
}

/// The ops of `block` that `needsLowering`, and those that depend on one.
static DenseSet<Operation *> findDependentOps(Block &block) {
  DenseSet<Operation *> ops;
  for (Operation &op : block) {
    if (!needsLowering(&op) && !ops.contains(&op))
      continue;
    ops.insert(&op);
    for (Operation *user : op.getUsers())
      ops.insert(block.findAncestorOpInBlock(*user));
  }
  return ops;
}

std::vector<Kernel> reblock::findKernels(Block &block, SymbolScope &scope,
                                         ArgumentLayouts *hostArguments) {
  bool allOps = hostArguments == nullptr;
  DenseSet<Operation *> dependentOps;
  SmallVector<Operation *> barriers;
  if (!allOps) {
    dependentOps = findDependentOps(block);
    if (dependentOps.empty())
      return {};
    barriers = llvm::to_vector(llvm::make_pointer_range(
        llvm::make_filter_range(block, mayChangeBuffers)));
  }

  std::vector<Kernel> kernels;
  FusionLimits limits;
  limits.hostArguments = hostArguments;
  DenseSet<Value> &inMemory = limits.inMemory;
  for (Operation &op : llvm::reverse(block)) {
    if (!barriers.empty() && barriers.back() == &op)
      barriers.pop_back();
    limits.barrier = barriers.empty() ? nullptr : barriers.back();
    // A loop or a branch must run even if only its result's sizes are read. A
    // host's dead op stays.
    bool isNeeded = !wouldOpBeTriviallyDead(&op) ||
                    (isa<RegionBranchOpInterface>(op) && !op.use_empty()) ||
                    (!allOps && !needsLowering(&op) &&
                     llvm::all_of(op.getResults(), [](Value result) {
                       return getElementUses(result).empty();
                     }));
    for (Value result : op.getResults()) {
      for (Operation *user : result.getUsers())
        if (!block.findAncestorOpInBlock(*user))
          inMemory.insert(result);
      isNeeded |=
          inMemory.contains(result) || !isa<TensorType>(result.getType());
    }
    if (!isNeeded ||
        (isa<tensor::DimOp>(op) && cast<tensor::DimOp>(op).getConstantIndex()))
      continue;

    std::optional<Kernel> kernel;
    bool mayBeRoot = allOps || dependentOps.contains(&op);
    Value result = mayBeRoot ? getRootResult(&op, inMemory) : Value();
    if (result && isKernelTensor(result))
      kernel = buildKernel(&op, result, scope, limits);
    else if (result && isa<TensorType>(result.getType()))
      remarkMissed(&op, "in no kernel",
                   "its result has an encoding or an unsupported element type");
    else if (mayBeRoot && isa<linalg::LinalgOp>(op) && op.getNumResults() > 1)
      remarkMissed(&op, "in no kernel", "it has several results");
    if (!kernel) {
      op.walk([&](Operation *nested) {
        inMemory.insert_range(nested->getOperands());
      });
      continue;
    }
    kernel->walk([&](const ScalarExpr &node) {
      if (node.tensor)
        inMemory.insert(node.tensor);
    });
    kernels.push_back(std::move(*kernel));
  }
  std::reverse(kernels.begin(), kernels.end());
  return kernels;
}
