//===- HostKernels.cpp - Makes NVVM IR run on the host --------------------===//

#include "HostKernels.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using mlir::reblock::AccessKind;
using mlir::reblock::HostKernel;
using mlir::reblock::HostLibrary;
using mlir::reblock::KernelHooks;
using mlir::reblock::Registers;

constexpr unsigned kSharedAddressSpace = 3;
constexpr StringLiteral kBarrierPrefix = "llvm.nvvm.barrier";

static Value *getHostAddress(IRBuilder<> &builder, const void *address) {
  return ConstantExpr::getIntToPtr(
      builder.getInt64(reinterpret_cast<uintptr_t>(address)),
      builder.getPtrTy());
}

/// Replaces the calls of an NVVM intrinsic. Launches have one dimension.
static Error replaceIntrinsic(Function &intrinsic, const KernelHooks &hooks) {
  Registers *registers = hooks.registers;
  StringRef name = intrinsic.getName();
  bool isBarrier = name.starts_with(kBarrierPrefix);
  name.consume_front("llvm.nvvm.read.ptx.sreg.");
  const uint32_t *source = llvm::StringSwitch<const uint32_t *>(name)
                               .Case("tid.x", &registers->thread)
                               .Case("ctaid.x", &registers->block)
                               .Case("ntid.x", &registers->blockSize)
                               .Case("nctaid.x", &registers->gridSize)
                               .Default(nullptr);
  if (!source && !isBarrier && !intrinsic.use_empty())
    return createStringError("the emulator lacks " + intrinsic.getName());
  for (User *user : make_early_inc_range(intrinsic.users())) {
    auto *call = cast<Instruction>(user);
    IRBuilder<> builder(call);
    if (isBarrier)
      builder.CreateCall(
          FunctionType::get(builder.getVoidTy(), /*isVarArg=*/false),
          getHostAddress(builder, reinterpret_cast<void *>(hooks.onBarrier)));
    else
      call->replaceAllUsesWith(
          builder.CreateLoad(call->getType(), getHostAddress(builder, source)));
    call->eraseFromParent();
  }
  intrinsic.eraseFromParent();
  return Error::success();
}

/// Null for a thread's own memory, a parameter or a constant.
static std::optional<AccessKind> getAccessKind(Instruction &access) {
  Value *address = getLoadStorePointerOperand(&access);
  if (!address)
    return std::nullopt;
  bool isStore = isa<StoreInst>(access);
  SmallVector<const Value *> objects;
  getUnderlyingObjects(address, objects, /*LI=*/nullptr, /*MaxLookup=*/0);
  if (objects.front()->getType()->getPointerAddressSpace() ==
      kSharedAddressSpace)
    return isStore ? AccessKind::SharedStore : AccessKind::SharedLoad;
  auto isBuffer = [&](const Value *object) {
    const auto *parameter = dyn_cast<Argument>(object);
    return parameter && !parameter->hasByValAttr() &&
           access.getFunction()->getCallingConv() == CallingConv::PTX_Kernel;
  };
  if (!all_of(objects, isBuffer))
    return std::nullopt;
  return isStore ? AccessKind::GlobalStore : AccessKind::GlobalLoad;
}

static void watchAccess(Instruction &access, AccessKind kind,
                        const KernelHooks &hooks) {
  IRBuilder<> builder(&access);
  Type *i64 = builder.getInt64Ty(), *pointer = builder.getPtrTy();
  uint64_t bytes =
      access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access));
  Value *checked = builder.CreateCall(
      FunctionType::get(pointer, {pointer, i64, i64, i64}, /*isVarArg=*/false),
      getHostAddress(builder, reinterpret_cast<void *>(hooks.onAccess)),
      {builder.CreateAddrSpaceCast(getLoadStorePointerOperand(&access),
                                   pointer),
       builder.getInt64(bytes),
       builder.getInt64(getLoadStoreAlignment(&access).value()),
       builder.getInt64(std::to_underlying(kind))});
  access.setOperand(isa<StoreInst>(access) ? 1 : 0, checked);
}

/// Counts the instructions that `function` has now, and watches its accesses.
static void instrument(Function &function, const KernelHooks &hooks) {
  SmallVector<std::pair<Instruction *, AccessKind>> accesses;
  for (Instruction &instruction : instructions(function))
    if (std::optional<AccessKind> kind = getAccessKind(instruction))
      accesses.emplace_back(&instruction, *kind);
  for (BasicBlock &block : function) {
    IRBuilder<> builder(block.getTerminator());
    Value *counter =
        getHostAddress(builder, &hooks.registers->instructionCount);
    Value *count = builder.getInt64(block.size());
    builder.CreateStore(
        builder.CreateAdd(builder.CreateLoad(builder.getInt64Ty(), counter),
                          count),
        counter);
  }
  for (auto [access, kind] : accesses)
    watchAccess(*access, kind, hooks);
}

static HostKernel describeKernel(Function &kernel) {
  HostKernel description;
  for (Argument &parameter : kernel.args())
    description.parameterBytes.push_back(
        kernel.getDataLayout().getTypeAllocSize(
            parameter.hasByValAttr() ? parameter.getParamByValType()
                                     : parameter.getType()));
  description.hasBarrier =
      any_of(instructions(kernel), [](Instruction &instruction) {
        auto *call = dyn_cast<CallInst>(&instruction);
        return call &&
               call->getCalledOperand()->getName().starts_with(kBarrierPrefix);
      });
  return description;
}

/// Gives the kernel's name to a function that unpacks its parameters.
static void wrap(Function &kernel) {
  LLVMContext &context = kernel.getContext();
  Type *pointer = PointerType::getUnqual(context);
  auto *thread = Function::Create(
      FunctionType::get(Type::getVoidTy(context), pointer, false),
      GlobalValue::ExternalLinkage, "", kernel.getParent());
  thread->takeName(&kernel);
  kernel.setLinkage(GlobalValue::InternalLinkage);
  kernel.setCallingConv(CallingConv::C);
  IRBuilder<> builder(BasicBlock::Create(context, "", thread));
  SmallVector<Value *> arguments;
  for (Argument &parameter : kernel.args()) {
    Value *slot = builder.CreateConstGEP1_64(pointer, thread->getArg(0),
                                             parameter.getArgNo());
    Value *address = builder.CreateLoad(pointer, slot);
    arguments.push_back(parameter.hasByValAttr()
                            ? address
                            : builder.CreateAlignedLoad(parameter.getType(),
                                                        address, Align(1)));
  }
  kernel.setAttributes({});
  builder.CreateCall(&kernel, arguments);
  builder.CreateRetVoid();
}

/// Gives shared memory its address. Returns the sizes of the exported
/// variables.
static StringMap<uint64_t> placeGlobals(Module &module,
                                        const KernelHooks &hooks) {
  StringMap<uint64_t> sizes;
  IRBuilder<> builder(module.getContext());
  for (GlobalVariable &global : make_early_inc_range(module.globals())) {
    if (global.getAddressSpace() == kSharedAddressSpace) {
      global.replaceAllUsesWith(ConstantExpr::getIntToPtr(
          builder.getInt64(reinterpret_cast<uintptr_t>(hooks.sharedMemory)),
          global.getType()));
      global.eraseFromParent();
    } else if (global.hasExternalLinkage()) {
      sizes[global.getName()] =
          module.getDataLayout().getTypeAllocSize(global.getValueType());
    }
  }
  return sizes;
}

Expected<HostLibrary> mlir::reblock::compileForHost(StringRef bitcode,
                                                    const KernelHooks &hooks) {
  LLVMContext context;
  Expected<std::unique_ptr<Module>> module =
      parseBitcodeFile(MemoryBufferRef(bitcode, "kernels"), context);
  if (!module)
    return module.takeError();
  HostLibrary library;
  auto functions = to_vector(make_pointer_range(**module));
  for (Function *function : functions) {
    bool isKernel = function->getCallingConv() == CallingConv::PTX_Kernel;
    if (isKernel)
      library.kernels[function->getName()] = describeKernel(*function);
    instrument(*function, hooks);
    if (isKernel)
      wrap(*function);
  }
  for (Function *function : functions) {
    if (function->getName().starts_with("llvm.nvvm.")) {
      if (Error error = replaceIntrinsic(*function, hooks))
        return error;
    } else if (StringRef name = function->getName();
               function->isDeclaration() && name.consume_front("__nv_")) {
      // The C library has libdevice's functions under their plain names.
      function->setName(name.str());
    }
  }
  StringMap<uint64_t> globalSizes = placeGlobals(**module, hooks);

  Expected<CpuTarget> host = CpuTarget::get("native");
  if (!host)
    return host.takeError();
  if (Error error = LoadedCode::load(**module, *host).moveInto(library.code))
    return error;
  void *address = nullptr;
  for (auto &[name, kernel] : library.kernels) {
    if (Error error = library.code.lookup(name).moveInto(address))
      return error;
    kernel.run = reinterpret_cast<decltype(kernel.run)>(address);
  }
  for (const auto &[name, size] : globalSizes) {
    if (Error error = library.code.lookup(name).moveInto(address))
      return error;
    library.globals[name] = {static_cast<char *>(address), size};
  }
  return library;
}
