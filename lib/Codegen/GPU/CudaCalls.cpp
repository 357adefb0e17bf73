//===- CudaCalls.cpp - Launches and device buffers as runtime calls -------===//
//
// Upstream's lowering loads modules in global constructors, makes its own
// stream and cannot report an error. These calls, declared in Runtime/Cuda.h,
// take the caller's stream and return a message.
//
//===----------------------------------------------------------------------===//

#include "../Checks/CheckOps.h"
#include "../Memory/Buffers.h"
#include "CudaImage.h"
#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/LLVMIR/FunctionCallUtils.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Utils/MemRefUtils.h"
#include "reblock/Codegen/Passes.h"
#include "reblock/Dialect/ElementTypes.h"

namespace mlir::reblock {
#define GEN_PASS_DEF_CUDACALLSPASS
#include "reblock/Codegen/Passes.h.inc"
} // namespace mlir::reblock

using namespace mlir;
using namespace mlir::reblock;

static Value getRoot(Value value) {
  auto buffer = dyn_cast<MemrefValue>(value);
  return buffer ? memref::skipViewLikeOps(buffer) : value;
}

/// Unloads `image` with the library.
static void createDestructor(SymbolTable &symbols, LLVM::GlobalOp image) {
  Location loc = image.getLoc();
  auto builder =
      OpBuilder::atBlockEnd(cast<ModuleOp>(symbols.getOp()).getBody());
  Type nothing = LLVM::LLVMVoidType::get(builder.getContext());
  auto function = LLVM::LLVMFuncOp::create(
      builder, loc, "reblock.unload", LLVM::LLVMFunctionType::get(nothing, {}),
      LLVM::Linkage::Internal);
  constexpr int32_t kDefaultPriority = 65535;
  LLVM::GlobalDtorsOp::create(
      builder, loc, builder.getArrayAttr(SymbolRefAttr::get(function)),
      builder.getI32ArrayAttr(kDefaultPriority),
      builder.getArrayAttr(LLVM::ZeroAttr::get(builder.getContext())));
  builder.setInsertionPointToStart(function.addEntryBlock(builder));
  Value address = LLVM::AddressOfOp::create(builder, loc, image);
  LLVM::CallOp::create(builder, loc,
                       *LLVM::lookupOrCreateFn(builder, symbols.getOp(),
                                               "reblockCudaUnload",
                                               address.getType(), nothing),
                       address);
  LLVM::ReturnOp::create(builder, loc, ValueRange());
}

namespace {
class CudaLowering {
public:
  CudaLowering(func::FuncOp function, SymbolTable &symbols,
               LLVM::GlobalOp image)
      : function(function), symbols(symbols), image(image),
        builder(function.getContext()), converter(function.getContext()),
        pointer(LLVM::LLVMPointerType::get(function.getContext())) {}

  LogicalResult run() {
    if (failed(findHostBuffers()))
      return failure();
    SmallVector<Operation *> ops;
    function.walk([&](Operation *op) { ops.push_back(op); });
    // Launches go first, since they find their buffers' roots.
    for (Operation *op : ops)
      if (auto launch = dyn_cast<gpu::LaunchFuncOp>(op))
        lowerLaunch(launch);
    for (Operation *op : llvm::reverse(ops)) {
      if (auto dealloc = dyn_cast<memref::DeallocOp>(op);
          dealloc && !onHost.contains(getRoot(dealloc.getMemref())))
        lowerDealloc(dealloc);
      else if (auto alloc = dyn_cast<memref::AllocOp>(op);
               alloc && !onHost.contains(alloc))
        lowerAlloc(alloc);
      else if (isa<gpu::LaunchFuncOp>(op))
        op->erase();
    }
    return success();
  }

private:
  /// A buffer is the host's if the host touches its elements.
  LogicalResult findHostBuffers() {
    for (BlockArgument argument : function.getArguments())
      if (function.removeArgAttr(argument.getArgNumber(), kOnHostAttr))
        onHost.insert(argument);
    DenseSet<Value> stored;
    function.walk([&](memref::StoreOp store) {
      stored.insert(getRoot(store.getMemRef()));
    });
    // Deallocation has a helper, which writes whether to free each buffer.
    function.walk([&](func::CallOp call) {
      stored.insert_range(llvm::map_range(call.getOperands(), getRoot));
    });
    auto reportError = [](Operation *op) {
      return WalkResult(
          op->emitError("cannot compile for a GPU: the host would need "
                        "elements that the device "
                        "holds; pass sizes and paddings as arguments, or "
                        "compute them from shapes"));
    };
    // Of the functions that hold the program's ops, only the body is private,
    // and has a stream.
    bool hasStream = function.isPrivate();
    WalkResult walk = function.walk([&](Operation *op) {
      if (isa<gpu::LaunchFuncOp>(op) && !hasStream)
        return reportError(op);
      if (auto alloc = dyn_cast<memref::AllocOp>(op); alloc && !hasStream)
        onHost.insert(alloc);
      if (!isa<memref::LoadOp, memref::StoreOp>(op))
        return WalkResult::advance();
      Value root = getRoot(op->getOperand(isa<memref::StoreOp>(op) ? 1 : 0));
      bool isHosts =
          onHost.contains(root) || root.getDefiningOp<memref::GetGlobalOp>() ||
          root.getDefiningOp<memref::AllocaOp>() ||
          root.getDefiningOp<UnrealizedConversionCastOp>() ||
          (root.getDefiningOp<memref::AllocOp>() && stored.contains(root));
      onHost.insert(root);
      return isHosts ? WalkResult::advance() : reportError(op);
    });
    return failure(walk.wasInterrupted());
  }

  /// The `ReblockCudaCall`, from the body's last two arguments. Its first use
  /// also defines the constants.
  Value getCall() {
    if (callRecord)
      return callRecord;
    Location loc = function.getLoc();
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToStart(&function.front());
    ValueRange arguments = function.getArguments();
    SmallVector<Value> fields{LLVM::AddressOfOp::create(builder, loc, image),
                              arguments.back(), arguments.drop_back().back()};
    auto type = LLVM::LLVMStructType::getLiteral(
        builder.getContext(), llvm::to_vector(ValueRange(fields).getTypes()));
    Value record = LLVM::PoisonOp::create(builder, loc, type);
    for (auto [index, field] : llvm::enumerate(fields))
      record = LLVM::InsertValueOp::create(builder, loc, record, field,
                                           static_cast<int64_t>(index));
    callRecord = reserve(loc, type);
    LLVM::StoreOp::create(builder, loc, record, callRecord);
    for (auto global : llvm::to_vector(
             cast<ModuleOp>(symbols.getOp()).getOps<memref::GlobalOp>())) {
      if (!global->removeAttr(kOnDeviceAttr))
        continue;
      Value buffer = memref::GetGlobalOp::create(builder, loc, global.getType(),
                                                 global.getName());
      callChecked(loc, "reblockCudaDefineConstant",
                  {callRecord, createName(loc, global.getName()),
                   MemRefDescriptor(toLLVM(buffer)).alignedPtr(builder, loc)});
    }
    return callRecord;
  }

  Value createName(Location loc, StringRef name) {
    return LLVM::createGlobalString(loc, builder, (name + "_name").str(),
                                    (name + Twine('\0')).str(),
                                    LLVM::Linkage::Private);
  }

  Value toInteger(Location loc, Value index) {
    return builder.createOrFold<arith::IndexCastOp>(loc, builder.getI64Type(),
                                                    index);
  }

  Value toLLVM(Value value) {
    Type type = converter.convertType(value.getType());
    if (type == value.getType())
      return value;
    return UnrealizedConversionCastOp::create(builder, value.getLoc(), type,
                                              value)
        .getResult(0);
  }

  /// A stack slot of `count` elements, in the entry block.
  Value reserve(Location loc, Type type, int64_t count = 1) {
    auto entry = OpBuilder::atBlockBegin(&function.front());
    return LLVM::AllocaOp::create(
        entry, loc, pointer, type,
        arith::ConstantIntOp::create(entry, loc, count, 64));
  }

  Value storeArray(Location loc, Type type, ArrayRef<Value> values) {
    Value array = reserve(loc, type, static_cast<int64_t>(values.size()) + 1);
    for (auto [index, value] : llvm::enumerate(values))
      LLVM::StoreOp::create(
          builder, loc, value,
          LLVM::GEPOp::create(
              builder, loc, pointer, type, array,
              ArrayRef<LLVM::GEPArg>{static_cast<int32_t>(index)}));
    return array;
  }

  LLVM::CallOp call(Location loc, StringRef name, ValueRange arguments) {
    LLVM::LLVMFuncOp callee =
        *LLVM::lookupOrCreateFn(builder, symbols.getOp(), name,
                                llvm::to_vector(arguments.getTypes()), pointer);
    return LLVM::CallOp::create(builder, loc, callee, arguments);
  }

  void callChecked(Location loc, StringRef name, ValueRange arguments) {
    Value message = call(loc, name, arguments).getResult();
    Value null = LLVM::ZeroOp::create(builder, loc, pointer);
    check::PropagateOp::create(builder, loc,
                               LLVM::ICmpOp::create(builder, loc,
                                                    LLVM::ICmpPredicate::eq,
                                                    message, null),
                               message);
  }

  Value getBytes(Location loc, Type elementType, ArrayRef<OpFoldResult> sizes) {
    SymbolScope scope(SymbolScope::Reach::Local, SymbolScope::Rules::Hold);
    ExprEmitter emitter(builder, loc, scope);
    int64_t bytes = elementType.isIndex() ? 8 : getElementBytes(elementType);
    return toInteger(loc,
                     emitter.emit(product(scope.getParameters(sizes)) * bytes));
  }

  void lowerLaunch(gpu::LaunchFuncOp launch) {
    Location loc = launch.getLoc();
    builder.setInsertionPoint(launch);
    auto number = [&](size_t value) -> Value {
      return arith::ConstantIntOp::create(builder, loc,
                                          static_cast<int64_t>(value), 64);
    };
    SmallVector<Value> parameters, uploads;
    for (Value operand : launch.getKernelOperands()) {
      auto type = dyn_cast<MemRefType>(operand.getType());
      if (!type) {
        parameters.push_back(toLLVM(operand));
        continue;
      }
      // The aligned pointer is a descriptor's second field.
      if (Value root = getRoot(operand); onHost.contains(root))
        uploads.append({number(parameters.size() + 1),
                        getBytes(loc, type.getElementType(),
                                 memref::getMixedSizes(builder, loc, root))});
      MemRefDescriptor::unpack(builder, loc, toLLVM(operand), type, parameters);
    }
    for (Value &parameter : parameters)
      parameter = storeArray(loc, parameter.getType(), parameter);

    Value sharedBytes = launch.getDynamicSharedMemorySize();
    callChecked(loc, "reblockCudaLaunch",
                {getCall(), createName(loc, launch.getKernelName()),
                 toInteger(loc, launch.getGridSizeX()),
                 toInteger(loc, launch.getBlockSizeX()),
                 sharedBytes
                     ? sharedBytes
                     : arith::ConstantIntOp::create(builder, loc, 0, 32),
                 storeArray(loc, pointer, parameters),
                 storeArray(loc, builder.getI64Type(), uploads),
                 number(uploads.size() / 2)});
  }

  void lowerAlloc(memref::AllocOp alloc) {
    Location loc = alloc.getLoc();
    builder.setInsertionPoint(alloc);
    Value slot = reserve(loc, pointer);
    callChecked(loc, "reblockCudaAllocate",
                {getCall(), slot,
                 getBytes(loc, alloc.getType().getElementType(),
                          alloc.getMixedSizes())});
    SymbolScope scope(SymbolScope::Reach::Local, SymbolScope::Rules::Hold);
    ExprEmitter emitter(builder, loc, scope);
    alloc.replaceAllUsesWith(createBuffer(
        emitter, LLVM::LoadOp::create(builder, loc, pointer, slot),
        scope.getParameters(alloc.getMixedSizes()), alloc.getType()));
    alloc.erase();
  }

  void lowerDealloc(memref::DeallocOp dealloc) {
    // The pointer is read where the buffer is made, so that every failure after
    // that can free it.
    Location loc = dealloc.getLoc();
    builder.setInsertionPointAfterValue(dealloc.getMemref());
    Value data = MemRefDescriptor(toLLVM(dealloc.getMemref()))
                     .allocatedPtr(builder, loc);
    builder.setInsertionPoint(dealloc);
    call(loc, "reblockCudaFree", {data, getCall()})
        ->setAttr(kFreesAttr, builder.getUnitAttr());
    dealloc.erase();
  }

  func::FuncOp function;
  SymbolTable &symbols;
  LLVM::GlobalOp image;
  OpBuilder builder;
  LLVMTypeConverter converter;
  Type pointer;
  Value callRecord;
  DenseSet<Value> onHost;
};

struct CudaCallsPass : reblock::impl::CudaCallsPassBase<CudaCallsPass> {
  using Base::Base;

  void runOnOperation() override {
    ModuleOp module = getOperation();
    SymbolTable symbols(module);
    auto binaries = llvm::to_vector(module.getOps<gpu::BinaryOp>());
    StringRef code;
    if (!binaries.empty())
      code = cast<gpu::ObjectAttr>(binaries[0].getObjects()[0]).getObject();
    if (code.contains(".extern .func")) {
      module.emitError(
          "cannot link the kernels: their math ops need libdevice; set "
          "CUDA_ROOT to a CUDA toolkit");
      return signalPassFailure();
    }
    std::string bytes =
        createCudaImage(code, cubinChips, toolkitPath, module.getLoc());
    OpBuilder detached(&getContext());
    auto image = LLVM::GlobalOp::create(
        detached, module.getLoc(),
        LLVM::LLVMArrayType::get(detached.getI8Type(), bytes.size()),
        /*isConstant=*/false, LLVM::Linkage::Private, "reblock_image",
        detached.getStringAttr(bytes), /*alignment=*/16);
    symbols.insert(image);
    createDestructor(symbols, image);
    for (auto function : llvm::to_vector(module.getOps<func::FuncOp>()))
      if (function->hasAttr(kReturnsMessageAttr) &&
          failed(CudaLowering(function, symbols, image).run()))
        return signalPassFailure();
    for (gpu::BinaryOp binary : binaries)
      binary.erase();
    module->removeAttr(gpu::GPUDialect::getContainerModuleAttrName());
  }
};
} // namespace
