//===- CompileToObject.cpp - Runs LLVM's optimizer and back end -----------===//

#include "MachineCode.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/SmallVectorMemoryBuffer.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/IPO/CalledValuePropagation.h"
#include "llvm/Transforms/Scalar/IndVarSimplify.h"
#include "llvm/Transforms/Scalar/SeparateConstOffsetFromGEP.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

#include <mutex>

using namespace mlir;
using namespace mlir::reblock;

/// Keeps the loop vectoriser from loops that divide by a variable. If a lane
/// skips the division, LLVM 22 gives a masked load a poison address.
static void keepDivisionsScalar(llvm::Function &function) {
  if (function.isDeclaration())
    return;
  llvm::DominatorTree dominators(function);
  llvm::LoopInfo loops(dominators);
  for (llvm::Instruction &instruction : llvm::instructions(function)) {
    llvm::Loop *loop = loops.getLoopFor(instruction.getParent());
    if (loop && instruction.isIntDivRem() &&
        !isa<llvm::Constant>(instruction.getOperand(1)))
      llvm::addStringMetadataToLoop(loop, "llvm.loop.isvectorized", 1);
  }
}

static void optimize(llvm::Module &module, llvm::TargetMachine &machine) {
  // The kernels arrive unrolled and vectorised. Doing that again takes several
  // times as long as the rest. Other loops still get the loop vectoriser.
  llvm::PipelineTuningOptions tuning;
  tuning.LoopUnrolling = tuning.LoopInterleaving = false;
  tuning.SLPVectorization = false;
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
  // Indices are 64 bits wide from the start, and proving facts about each of a
  // tile's addresses can take longer than all other passes together. Nor is
  // there an indirect call, and looking for one is quadratic in a function's
  // calls.
  llvm::PassInstrumentationCallbacks callbacks;
  callbacks.registerShouldRunOptionalPassCallback(
      [](StringRef pass, const llvm::Any &) {
        return pass != llvm::IndVarSimplifyPass::name() &&
               pass != llvm::CalledValuePropagationPass::name();
      });
  llvm::PassBuilder builder(&machine, tuning, std::nullopt, &callbacks);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  // A tile's addresses are to share one register. With one for each they spill,
  // and a spill between vector stores can halve their speed.
  builder.registerPipelineStartEPCallback(
      [](llvm::ModulePassManager &passes, llvm::OptimizationLevel) {
        passes.addPass(llvm::createModuleToFunctionPassAdaptor(
            llvm::SeparateConstOffsetFromGEPPass()));
      });
  builder.buildPerModuleDefaultPipeline(llvm::OptimizationLevel::O2)
      .run(module, modules);
}

/// Gives a value to each poison lane of a constant. The optimizer leaves those
/// when it moves an op across a shuffle, and on some of them LLVM 22's x86 back
/// end never finishes.
static void fillPoisonLanes(llvm::Function &function) {
  for (llvm::Instruction &instruction : llvm::instructions(function)) {
    for (llvm::Use &operand : instruction.operands()) {
      auto *vector = dyn_cast<llvm::ConstantVector>(operand.get());
      if (!vector)
        continue;
      llvm::Constant *fill = vector->getSplatValue(/*AllowPoison=*/true);
      if (!fill)
        fill =
            llvm::Constant::getNullValue(vector->getType()->getElementType());
      operand.set(llvm::Constant::replaceUndefsWith(vector, fill));
    }
  }
}

/// Defines the function that LLVM's back end calls to narrow a `bf16` that it
/// has carried as `f32`. Only GCC 13's runtime and later have it.
static void defineBFloatRounding(llvm::Module &module) {
  auto usesBFloat = [](llvm::Function &function) {
    return llvm::any_of(
        llvm::instructions(function), [](llvm::Instruction &instruction) {
          return instruction.getType()->getScalarType()->isBFloatTy();
        });
  };
  if (llvm::none_of(module, usesBFloat))
    return;
  llvm::IRBuilder<> builder(module.getContext());
  auto *function = llvm::Function::Create(
      llvm::FunctionType::get(builder.getBFloatTy(), builder.getFloatTy(),
                              /*isVarArg=*/false),
      llvm::GlobalValue::InternalLinkage, "__truncsfbf2", module);
  builder.SetInsertPoint(
      llvm::BasicBlock::Create(module.getContext(), "", function));
  llvm::Value *real = function->getArg(0);
  llvm::Value *bits = builder.CreateBitCast(real, builder.getInt32Ty());
  llvm::Value *isOdd = builder.CreateAnd(builder.CreateLShr(bits, 16), 1);
  llvm::Value *rounded = builder.CreateAdd(builder.CreateAdd(bits, isOdd),
                                           builder.getInt32(0x7FFF));
  // A NaN keeps its upper bits, and stays a NaN if they alone would not be one.
  llvm::Value *lowerBits = builder.CreateAnd(bits, 0xFFFF);
  llvm::Value *quietBit = builder.CreateShl(
      builder.CreateZExt(builder.CreateIsNotNull(lowerBits), bits->getType()),
      22);
  llvm::Value *isNaN = builder.CreateFCmpUNO(real, real);
  bits = builder.CreateSelect(isNaN, builder.CreateOr(bits, quietBit), rounded);
  builder.CreateRet(builder.CreateBitCast(
      builder.CreateTrunc(builder.CreateLShr(bits, 16), builder.getInt16Ty()),
      builder.getBFloatTy()));
}

/// The lowering passes each `size_t` as 64 bits. A larger size than the
/// target's saturates, so that its allocation fails.
static void narrowSizeArguments(llvm::Module &module) {
  llvm::IntegerType *sizeType =
      module.getDataLayout().getIntPtrType(module.getContext());
  for (auto [name, index] : {std::pair{"malloc", 0U}, {"snprintf", 1U}}) {
    llvm::Function *wide = module.getFunction(name);
    if (!wide || wide->getArg(index)->getType() == sizeType)
      continue;
    SmallVector<llvm::Type *> parameters(wide->getFunctionType()->params());
    parameters[index] = sizeType;
    wide->setName("");
    llvm::FunctionCallee narrow = module.getOrInsertFunction(
        name, llvm::FunctionType::get(wide->getReturnType(), parameters,
                                      wide->isVarArg()));
    for (llvm::User *user : llvm::make_early_inc_range(wide->users())) {
      auto *call = cast<llvm::CallInst>(user);
      llvm::IRBuilder<> builder(call);
      llvm::Value *size = builder.CreateBinaryIntrinsic(
          llvm::Intrinsic::umin, call->getArgOperand(index),
          builder.getInt64(sizeType->getBitMask()));
      call->setArgOperand(index, builder.CreateTrunc(size, sizeType));
      call->setCalledFunction(narrow);
    }
    wide->eraseFromParent();
  }
}

llvm::Expected<std::unique_ptr<llvm::TargetMachine>>
reblock::createTargetMachine(const CpuTarget &target) {
  static std::once_flag isInitialized;
  std::call_once(isInitialized, [] {
    llvm::InitializeAllTargetInfos();
    llvm::InitializeAllTargets();
    llvm::InitializeAllTargetMCs();
    llvm::InitializeAllAsmPrinters();
  });
  std::string error;
  const llvm::Target *backend =
      llvm::TargetRegistry::lookupTarget(target.triple, error);
  if (!backend)
    return llvm::createStringError("this LLVM has no back end for " +
                                   target.triple.str());
  // LLVM would only warn, or end the process.
  std::unique_ptr<llvm::MCSubtargetInfo> subtarget(
      backend->createMCSubtargetInfo(target.triple, "", ""));
  if (!target.cpu.empty() && !subtarget->isCPUStringValid(target.cpu))
    return llvm::createStringError("unknown CPU '" + target.cpu + "' for " +
                                   target.triple.str());
  llvm::TargetOptions options;
  options.EmulatedTLS = target.triple.hasDefaultEmulatedTLS();
  options.UseInitArray = true;
  return std::unique_ptr<llvm::TargetMachine>(backend->createTargetMachine(
      target.triple, target.triple.isX86_64() ? "x86-64" : target.cpu,
      llvm::join(target.features, ","), options, llvm::Reloc::PIC_));
}

llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
reblock::compileToObject(llvm::Module &module, const CpuTarget &target,
                         bool emulatesTls) {
  std::unique_ptr<llvm::TargetMachine> machine;
  if (llvm::Error error = createTargetMachine(target).moveInto(machine))
    return error;
  machine->Options.EmulatedTLS |= emulatesTls;
  module.setTargetTriple(target.triple);
  module.setDataLayout(machine->createDataLayout());
  // Some processors' tuning would split the vectors that were planned.
  for (llvm::Function &function : module) {
    if (function.isDeclaration())
      continue;
    if (!target.cpu.empty())
      function.addFnAttr("tune-cpu", target.cpu);
    function.addFnAttr("min-legal-vector-width",
                       std::to_string(8 * target.getVectorBytes()));
  }
  narrowSizeArguments(module);
  llvm::for_each(module, keepDivisionsScalar);
  optimize(module, *machine);
  llvm::for_each(module, fillPoisonLanes);
  defineBFloatRounding(module);

  SmallVector<char, 0> object;
  llvm::raw_svector_ostream os(object);
  llvm::legacy::PassManager passes;
  if (machine->addPassesToEmitFile(passes, os, nullptr,
                                   llvm::CodeGenFileType::ObjectFile))
    return llvm::createStringError("this LLVM cannot write object files for " +
                                   target.triple.str());
  passes.run(module);
  return std::make_unique<llvm::SmallVectorMemoryBuffer>(
      std::move(object), /*RequiresNullTerminator=*/false);
}
