//===- ProcessorCheck.cpp - Reports a missing processor feature -----------===//
//
// This reads what `__builtin_cpu_supports` reads: words that the C compiler's
// runtime fills when the library is loaded.
//
//===----------------------------------------------------------------------===//

#include "MachineCode.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/TargetParser/X86TargetParser.h"

using namespace mlir;
using namespace mlir::reblock;

/// Word `index` of the feature bits.
static llvm::Value *loadFeatureWord(llvm::IRBuilder<> &builder,
                                    llvm::Module &module, unsigned index) {
  // The first word follows the vendor, type and subtype. The others are an
  // array.
  constexpr unsigned kFirstWordOffset = 3;
  auto *type = llvm::ArrayType::get(builder.getInt32Ty(), kFirstWordOffset + 1);
  llvm::GlobalVariable *words = module.getOrInsertGlobal(
      index == 0 ? "__cpu_model" : "__cpu_features2", type);
  words->setVisibility(llvm::GlobalValue::HiddenVisibility);
  return builder.CreateLoad(
      builder.getInt32Ty(),
      builder.CreateConstGEP2_32(type, words, 0,
                                 index == 0 ? kFirstWordOffset : index - 1));
}

static llvm::Value *emitHasFeatures(llvm::IRBuilder<> &builder,
                                    llvm::Module &module,
                                    ArrayRef<StringRef> features) {
  llvm::Value *missing = builder.getInt32(0);
  for (auto [index, mask] :
       llvm::enumerate(llvm::X86::getCpuSupportsMask(features)))
    if (mask != 0)
      missing = builder.CreateOr(
          missing, builder.CreateAnd(builder.CreateNot(loadFeatureWord(
                                         builder, module, index)),
                                     mask));
  return builder.CreateIsNull(missing);
}

void reblock::addProcessorCheck(llvm::Module &module, const CpuTarget &target,
                                ArrayRef<std::string> names) {
  SmallVector<StringRef> baseline, needed;
  llvm::X86::getFeaturesForCPU("x86-64", baseline);
  for (StringRef feature : target.features)
    if (feature.consume_front("+") && !llvm::is_contained(baseline, feature))
      needed.push_back(feature);
  // Only the compiler runtimes of ELF systems are sure to have those words.
  if (!target.triple.isX86_64() || !target.triple.isOSBinFormatELF() ||
      needed.empty())
    return;

  for (const std::string &name : names) {
    llvm::Function *tuned = module.getFunction(name);
    tuned->setName(name + ".tuned");
    tuned->setLinkage(llvm::GlobalValue::InternalLinkage);
    auto *entry = llvm::Function::Create(tuned->getFunctionType(),
                                         llvm::GlobalValue::ExternalLinkage,
                                         name, module);
    entry->addFnAttr("target-cpu", "x86-64");
    entry->addFnAttr("target-features", "");

    llvm::LLVMContext &context = module.getContext();
    llvm::IRBuilder<> builder(llvm::BasicBlock::Create(context, "", entry));
    auto *run = llvm::BasicBlock::Create(context, "", entry);
    auto *failure = llvm::BasicBlock::Create(context, "", entry);
    builder.CreateCondBr(emitHasFeatures(builder, module, needed), run,
                         failure);
    builder.SetInsertPoint(run);
    builder.CreateRet(builder.CreateCall(
        tuned, llvm::to_vector_of<llvm::Value *>(
                   llvm::make_pointer_range(entry->args()))));
    builder.SetInsertPoint(failure);
    builder.CreateRet(builder.CreateGlobalString(
        "this processor lacks one of " + llvm::join(needed, ", ") +
        "; compile the library again with an older --cpu"));
  }
}
