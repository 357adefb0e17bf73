//===- GpuModule.cpp - Gathers all device code in one module --------------===//

#include "../MachineModel/GpuModel.h"
#include "../Memory/Buffers.h"
#include "Launch.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/GPU/Transforms/Passes.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/RegionUtils.h"
#include "reblock/Codegen/Passes.h"
namespace mlir::reblock {
#define GEN_PASS_DEF_GPUMODULEPASS
#include "reblock/Codegen/Passes.h.inc"
} // namespace mlir::reblock

using namespace mlir;
using namespace mlir::reblock;

/// The bytes that a value of `type` takes among a kernel's parameters.
static int64_t getParameterBytes(Type type) {
  constexpr int64_t kFieldBytes = 8;
  auto buffer = dyn_cast<MemRefType>(type);
  return kFieldBytes * (buffer ? 3 + 2 * buffer.getRank() : 1);
}

static int64_t sumParameterBytes(ValueRange values) {
  return llvm::sum_of(llvm::map_range(values.getTypes(), getParameterBytes),
                      int64_t{0});
}

/// Passes a compact operand to the launch at the builder without its sizes and
/// strides, and takes those from the loops.
static void passAsPointer(ExprEmitter &emitter, SymbolScope &scope,
                          linalg::LinalgOp op, OpOperand &operand,
                          ArrayRef<Range> ranges) {
  auto type = dyn_cast<MemRefType>(operand.get().getType());
  AffineMap map = op.getMatchingIndexingMap(&operand);
  if (!type || !type.getLayout().isIdentity() || !map.isProjectedPermutation())
    return;
  OpBuilder &builder = emitter.getBuilder();
  OpBuilder host(op);
  host.setInsertionPointAfterValue(operand.get());
  OpFoldResult zero = builder.getIndexAttr(0);
  Value pointer = memref::ReinterpretCastOp::create(
      host, op.getLoc(), MemRefType::get({}, type.getElementType()),
      operand.get(), zero, ArrayRef<OpFoldResult>(), ArrayRef<OpFoldResult>());
  SmallVector<Expr> extents;
  for (unsigned dim : llvm::seq(map.getNumResults()))
    extents.push_back(scope.getParameter(ranges[map.getDimPosition(dim)].size));
  SmallVector<OpFoldResult> sizes, strides;
  for (auto [dim, size, stride] :
       llvm::enumerate(type.getShape(), type.getStridesAndOffset().first)) {
    auto emit = [&](int64_t known, const Expr &value) {
      return ShapedType::isStatic(known) ? builder.getIndexAttr(known)
                                         : OpFoldResult(emitter.emit(value));
    };
    sizes.push_back(emit(size, extents[dim]));
    strides.push_back(
        emit(stride, product(ArrayRef(extents).drop_front(dim + 1))));
  }
  operand.set(memref::ReinterpretCastOp::create(builder, op.getLoc(), type,
                                                pointer, zero, sizes, strides));
}

/// Gives each point of the op's parallel loops a thread.
static LogicalResult mapToThreads(IRRewriter &rewriter, linalg::LinalgOp op) {
  rewriter.setInsertionPoint(op);
  auto generic = dyn_cast<linalg::GenericOp>(op.getOperation());
  if (!generic)
    generic = linalg::generalizeNamedOp(rewriter, op).value_or(nullptr);
  if (generic)
    op = generic;
  rewriter.setInsertionPoint(op);
  Location loc = op.getLoc();
  SymbolScope scope(SymbolScope::Reach::Operands, SymbolScope::Rules::Hold);
  ExprEmitter emitter(rewriter, loc, scope);
  SmallVector<Range> ranges = op.createLoopRanges(rewriter, loc);

  // A loop that the outputs do not tell apart stays within a thread.
  SmallVector<Expr> extents;
  for (auto [loop, range] : llvm::enumerate(ranges)) {
    AffineExpr index = rewriter.getAffineDimExpr(loop);
    bool isParallel =
        llvm::all_of(op.getDpsInitsMutable(), [&](OpOperand &init) {
          return op.getMatchingIndexingMap(&init)
              .getResultPosition(index)
              .has_value();
        });
    extents.push_back(isParallel ? scope.getParameter(range.size) : 1);
  }
  LogicalResult result = success();
  emitThreadLaunch(
      emitter, product(extents), /*fitsIn32Bits=*/false, [&](Value thread) {
        if (sumParameterBytes(op->getOperands()) >
            GpuModel::kMaxParameterBytes / 2)
          for (OpOperand &operand : op->getOpOperands())
            passAsPointer(emitter, scope, op, operand, ranges);
        InductionVar iv = InductionVarFactory().create(product(extents));
        emitter.bind(iv, thread);
        Expr rest = iv.getValue();
        SmallVector<OpFoldResult> offsets, sizes;
        for (auto [extent, range] :
             llvm::reverse(llvm::zip_equal(extents, ranges))) {
          offsets.insert(offsets.begin(), emitter.emitMixed(mod(rest, extent)));
          sizes.insert(sizes.begin(),
                       extent == 1 ? range.size : emitter.emitMixed(1));
          rest = floorDiv(rest, extent);
        }
        FailureOr<TilingResult> tiled =
            cast<TilingInterface>(op.getOperation())
                .getTiledImplementation(rewriter, offsets, sizes);
        if (failed(result = tiled))
          return;
        auto own = cast<linalg::LinalgOp>(tiled->tiledOps.front());
        rewriter.setInsertionPoint(own);
        result = linalg::linalgOpToLoops(rewriter, own);
        rewriter.eraseOp(own);
      });
  if (failed(result))
    return op.emitOpError("cannot be mapped to GPU threads");
  rewriter.eraseOp(op);
  return success();
}

static bool isViewOfConstant(Operation *op) {
  while (auto view = dyn_cast_if_present<ViewLikeOpInterface>(op))
    op = view.getViewSource().getDefiningOp();
  return isa_and_present<memref::GetGlobalOp>(op);
}

/// Clones into `launch` the constants that it uses, and their views. Outlining
/// then copies the globals too. `sinkOperationsIntoLaunchOp` would leave a view
/// whose offsets the launch does not use otherwise.
static void sinkConstants(gpu::LaunchOp launch) {
  Region &body = launch.getBody();
  for (bool changed = true; std::exchange(changed, false);) {
    SetVector<Value> used;
    getUsedValuesDefinedAbove(body, used);
    for (Value value : used) {
      Operation *op = value.getDefiningOp();
      if (!op ||
          (!op->hasTrait<OpTrait::ConstantLike>() && !isViewOfConstant(op)))
        continue;
      Operation *clone = OpBuilder::atBlockBegin(&body.front()).clone(*op);
      replaceAllUsesInRegionWith(value, clone->getResult(0), body);
      changed = true;
    }
  }
}

/// Outlining makes a module for each kernel, but a library loads one image.
static void mergeModules(ModuleOp module) {
  SymbolTable outer(module);
  auto builder = OpBuilder::atBlockEnd(module.getBody());
  auto parts = llvm::to_vector(module.getOps<gpu::GPUModuleOp>());
  if (parts.empty())
    return;
  auto merged =
      gpu::GPUModuleOp::create(builder, module.getLoc(), "reblock_device");
  SymbolTable inner(merged);
  unsigned count = 0;
  module.walk([&](gpu::LaunchFuncOp launch) {
    auto part = outer.lookup<gpu::GPUModuleOp>(launch.getKernelModuleName());
    if (!part)
      return;
    StringAttr name = builder.getStringAttr("reblock_kernel_" + Twine(count++));
    SymbolTable::setSymbolName(part.lookupSymbol(launch.getKernelName()), name);
    for (Operation &symbol : llvm::make_early_inc_range(*part.getBody())) {
      if (inner.lookup(SymbolTable::getSymbolName(&symbol)))
        continue;
      symbol.remove();
      inner.insert(&symbol);
    }
    launch.setKernelAttr(
        SymbolRefAttr::get(merged.getNameAttr(), FlatSymbolRefAttr::get(name)));
  });
  for (gpu::GPUModuleOp part : parts)
    part.erase();
}

/// Upstream takes this declaration if there is one. Its own has internal
/// linkage, which PTX spells as a static variable of one byte.
static void declareSharedMemory(gpu::GPUModuleOp device) {
  constexpr unsigned kSharedAddressSpace = 3;
  if (!device
           .walk([](gpu::DynamicSharedMemoryOp) {
             return WalkResult::interrupt();
           })
           .wasInterrupted())
    return;
  OpBuilder builder(device.getContext());
  SymbolTable(device).insert(LLVM::GlobalOp::create(
      builder, device.getLoc(),
      LLVM::LLVMArrayType::get(builder.getI8Type(), 0),
      /*isConstant=*/false, LLVM::Linkage::External, "reblock_shared",
      Attribute(), GpuModel::kAccessBytes, kSharedAddressSpace));
}

/// Upstream would call libdevice, whose square root is approximate by default.
/// It does not allow `llvm.intr.sqrt` either.
static void useExactSquareRoot(math::SqrtOp op) {
  IRRewriter rewriter(op);
  if (LLVM::isCompatibleType(op.getType()))
    rewriter.replaceOpWithNewOp<LLVM::CallIntrinsicOp>(
        op, op.getType(), rewriter.getStringAttr("llvm.sqrt"), op.getOperand());
}

namespace {
struct GpuModulePass : reblock::impl::GpuModulePassBase<GpuModulePass> {
  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    registry.insert<LLVM::LLVMDialect>();
    createGpuKernelOutliningPass()->getDependentDialects(registry);
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    IRRewriter rewriter(&getContext());
    for (linalg::LinalgOp op : collectBufferOps(rewriter, module))
      if (failed(mapToThreads(rewriter, op)))
        return signalPassFailure();
    module.walk(useExactSquareRoot);
    module.walk(sinkConstants);
    OpPassManager outlining(ModuleOp::getOperationName());
    outlining.addPass(createGpuKernelOutliningPass());
    if (failed(runPipeline(outlining, module)))
      return signalPassFailure();
    mergeModules(module);
    module.walk(declareSharedMemory);
    module.walk([&](gpu::LaunchFuncOp launch) {
      int64_t bytes = sumParameterBytes(launch.getKernelOperands());
      if (bytes <= GpuModel::kMaxParameterBytes)
        return;
      launch.emitError("cannot compile for a GPU: expected at most ")
          << GpuModel::kMaxParameterBytes
          << " bytes of kernel parameters, but got " << bytes
          << "; split the op into several with fewer operands";
      signalPassFailure();
    });
  }
};
} // namespace
