//===- KernelRewriter.cpp - Replaces ops by kernels -----------------------===//

#include "KernelRewriter.h"

#include "../Fusion/BufferLayout.h"
#include "../Fusion/Insertions.h"
#include "../Tile/PlanPrinter.h"
#include "Utils/DeadOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/IR/TypeUtilities.h"
#include "reblock/Dialect/ElementTypes.h"
#include "reblock/Dialect/MovementOpInterface.h"

using namespace mlir;
using namespace mlir::reblock;

static MemRefType getFlatType(Value buffer, Type elementType) {
  return MemRefType::get(ShapedType::kDynamic, elementType, AffineMap(),
                         cast<MemRefType>(buffer.getType()).getMemorySpace());
}

Value KernelMemory::viewAs(Value memref, Type elementType) {
  MemRefType type = getFlatType(memref, elementType);
  if (memref.getType() == type)
    return memref;
  // Both types lower to one descriptor, since pointers are opaque.
  return UnrealizedConversionCastOp::create(emitter.getBuilder(),
                                            emitter.getLoc(), type, memref)
      .getResult(0);
}

Value KernelMemory::getAddress(Value memref, const Expr &offset) {
  OpBuilder &builder = emitter.getBuilder();
  Value start = memref::ExtractAlignedPointerAsIndexOp::create(
      builder, emitter.getLoc(), memref);
  return arith::IndexCastOp::create(
      builder, emitter.getLoc(), builder.getI64Type(),
      emitter.create<arith::AddIOp>(start, emitter.emit(offset)));
}

vector::LoadOp KernelMemory::createLoad(Value memref, const Expr &address,
                                        VectorType type) {
  return vector::LoadOp::create(emitter.getBuilder(), emitter.getLoc(), type,
                                viewAs(memref, type.getElementType()),
                                emitter.emit(address));
}

vector::StoreOp KernelMemory::createStore(const Expr &address, Value vector) {
  return vector::StoreOp::create(emitter.getBuilder(), emitter.getLoc(), vector,
                                 viewAs(dest, getElementTypeOrSelf(vector)),
                                 emitter.emit(address));
}

/// A view from the start of the allocation. Its size only matters if `buffer`
/// is compact.
static Value flatten(ExprEmitter &emitter, Value buffer, ArrayRef<Expr> sizes) {
  OpBuilder &builder = emitter.getBuilder();
  MemRefType type = getFlatType(buffer, getElementTypeOrSelf(buffer));
  return memref::ReinterpretCastOp::create(
      builder, emitter.getLoc(), type, buffer, builder.getIndexAttr(0),
      ArrayRef<OpFoldResult>(emitter.emit(product(sizes))),
      ArrayRef<OpFoldResult>(builder.getIndexAttr(1)));
}

static void printIndexMap(raw_ostream &os, Operation *op, SymbolScope &scope) {
  MovementOpInterface movement = getMovement(op);
  if (movement && !isSureToFail(op, scope))
    os << op->getName() << ": " << op->getResult(0).getType() << '\n'
       << movement.getIndexMap(scope);
}

static void printFusedForm(raw_ostream &os, const Assignment &assignment) {
  PlanPrinter printer(os);
  if (!assignment.domain.ivs.empty()) {
    os << "  for ";
    printer.print(assignment.domain.ivs);
    os << '\n';
  }
  printer.print(assignment, /*indent=*/4);
  printer.printDefinitions(/*indent=*/2);
}

namespace {
class KernelRewriter {
public:
  KernelRewriter(SymbolScope &scope, int64_t bufferAlignment,
                 const KernelOptions &options,
                 function_ref<void(const KernelEmitContext &)> emit)
      : scope(scope), bufferAlignment(bufferAlignment), allOps(options.allOps),
        explain(options.explain),
        explanation(explain == ExplainLevel::Plan ? &llvm::outs() : nullptr),
        emit(emit) {}

  void rewrite(Kernel &kernel) {
    // The code follows the root, whose sizes it may ask for.
    OpBuilder builder(kernel.root->getContext());
    builder.setInsertionPointAfter(kernel.root);
    ExprEmitter emitter(builder,
                        builder.getFusedLoc(llvm::map_to_vector(
                            kernel.ops, std::mem_fn(&Operation::getLoc))),
                        scope);
    SmallVector<Expr> sizes = scope.getSizes(kernel.result);
    llvm::MapVector<Value, Value> sources;
    Expr sourceBytes;
    kernel.walk([&](ScalarExpr &node) {
      if (!node.tensor || sources.contains(node.tensor))
        return;
      sources[node.tensor] = flatten(emitter, getBuffer(node.tensor, emitter),
                                     scope.getSizes(node.tensor));
      sourceBytes = sourceBytes + getBytes(node.tensor);
    });

    Attribute memorySpace;
    for (Value source : llvm::make_second_range(sources))
      if (!memorySpace)
        memorySpace = cast<MemRefType>(source.getType()).getMemorySpace();
    Value dest = getDest(kernel, emitter, sizes, memorySpace);

    printHeading(kernel);
    KernelMemory memory(emitter, flatten(emitter, dest, sizes),
                        std::move(sources));
    emitVersions(
        {kernel, memory, getBytes(kernel.result), sourceBytes, explanation});

    if (kernel.root->getNumResults() == 0) {
      copies.push_back(kernel.root);
      return;
    }
    results[kernel.result] = bufferization::ToTensorOp::create(
        builder, emitter.getLoc(), kernel.result.getType(), dest,
        /*restrict=*/true, /*writable=*/true);
    memorySpaces[kernel.result] = memorySpace;
  }

  /// Changes uses only now, since the plans refer to the old values.
  void finish() {
    for (Operation *copy : copies)
      copy->erase();
    for (auto [result, replacement] : results)
      for (OpOperand *use : getElementUses(result))
        use->set(replacement);
  }

private:
  void printHeading(const Kernel &kernel) {
    if (explain != ExplainLevel::Fused && explain != ExplainLevel::Plan)
      return;
    llvm::outs() << "kernel " << numKernels++ << ": "
                 << kernel.result.getType();
    if (explain == ExplainLevel::Fused)
      printFusedForm(llvm::outs() << '\n', kernel.assignment);
  }

  void emitVersions(const KernelEmitContext &emitContext) {
    ExprEmitter &emitter = emitContext.memory.emitter;
    Kernel &kernel = emitContext.kernel;
    takeScalarsAsBits(kernel.assignment.scalarExpr, emitter.getLoc());
    if (!kernel.fallback)
      return emit(emitContext);

    OpBuilder &builder = emitter.getBuilder();
    auto branch = scf::IfOp::create(builder, emitter.getLoc(),
                                    emitter.emit(kernel.predicate),
                                    /*withElseRegion=*/true);
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToStart(branch.thenBlock());
    emit(emitContext);
    if (explanation)
      *explanation << "  fallback";
    builder.setInsertionPointToStart(branch.elseBlock());
    takeScalarsAsBits(kernel.fallback->assignment.scalarExpr, emitter.getLoc());
    emit({*kernel.fallback, emitContext.memory, emitContext.bytes,
          emitContext.sourceBytes, explanation, /*isFallback=*/true});
  }

  Expr getBytes(Value tensor) {
    return product(scope.getSizes(tensor)) *
           getElementBytes(getElementTypeOrSelf(tensor));
  }

  Value getDest(const Kernel &kernel, ExprEmitter &emitter,
                ArrayRef<Expr> sizes, Attribute memorySpace) {
    if (auto copy =
            dyn_cast<bufferization::MaterializeInDestinationOp>(kernel.root))
      return copy.getDest();
    MemRefType type = getCompactType(kernel.result, memorySpace);
    SmallVector<Value> dynamicSizes;
    for (auto [dim, size] : llvm::enumerate(sizes))
      if (type.isDynamicDim(dim))
        dynamicSizes.push_back(emitter.emit(size));
    OpBuilder &builder = emitter.getBuilder();
    return memref::AllocOp::create(builder, emitter.getLoc(), type,
                                   dynamicSizes,
                                   builder.getI64IntegerAttr(bufferAlignment));
  }

  MemRefType getSourceType(Value tensor) {
    if (TypedValue<MemRefType> strided = getStridedBuffer(tensor))
      return strided.getType();
    if (!allOps && ArgumentLayouts::hasLayout(tensor))
      return ArgumentLayouts::getBufferType(tensor);
    return getCompactType(tensor, findMemorySpace(tensor, memorySpaces));
  }

  Value getBuffer(Value tensor, ExprEmitter &emitter) {
    return bufferization::ToBufferOp::create(
        emitter.getBuilder(), emitter.getLoc(), getSourceType(tensor), tensor,
        /*read_only=*/true);
  }

  SymbolScope &scope;
  int64_t bufferAlignment;
  bool allOps;
  ExplainLevel explain;
  raw_ostream *explanation;
  function_ref<void(const KernelEmitContext &)> emit;
  unsigned numKernels = 0;
  llvm::MapVector<Value, Value> results;
  MemorySpaces memorySpaces;
  SmallVector<Operation *> copies;
};
} // namespace

void reblock::rewriteKernels(
    Operation *root, int64_t bufferAlignment, const KernelOptions &options,
    function_ref<void(const KernelEmitContext &)> emit) {
  convertToSliceWrites(root, options.allOps);
  SymbolScope scope(SymbolScope::Reach::Producers, SymbolScope::Rules::Hold);
  SmallVector<Block *> blocks;
  SmallVector<Operation *> tensorOps;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    scope.visit(op);
    if (options.explain == ExplainLevel::Maps)
      printIndexMap(llvm::outs(), op, scope);
    if (options.allOps
            ? llvm::any_of(op->getResultTypes(), llvm::IsaPred<TensorType>)
            : needsLowering(op))
      tensorOps.push_back(op);
    if (isa<linalg::LinalgOp, tensor::PadOp, tensor::GenerateOp>(op))
      return WalkResult::skip();
    for (Region &region : op->getRegions())
      llvm::append_range(blocks, llvm::make_pointer_range(region));
    return WalkResult::advance();
  });

  ArgumentLayouts arguments;
  std::vector<Kernel> kernels;
  for (Block *block : blocks)
    llvm::move(
        findKernels(*block, scope, options.allOps ? nullptr : &arguments),
        std::back_inserter(kernels));
  KernelRewriter rewriter(scope, bufferAlignment, options, emit);
  for (Kernel &kernel : kernels) {
    rewriter.rewrite(kernel);
    llvm::copy_if(kernel.ops, std::back_inserter(tensorOps),
                  [](Operation *op) { return op->getNumResults() != 0; });
  }
  rewriter.finish();
  eraseDeadOps(tensorOps);
  arguments.eraseUnusedViews();
}
