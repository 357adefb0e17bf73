//===- LoadedCode.cpp - Loads code into this process ----------------------===//

#include "MachineCode.h"

#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/ExecutionUtils.h"
#include "llvm/ExecutionEngine/Orc/LLJIT.h"

using namespace mlir;
using namespace mlir::reblock;

using llvm::Expected;

/// Stands in for the runtime of emulated thread-local storage, which the JIT
/// lacks. The only such variable is the buffer of a message, and its control
/// block starts with its size.
static void *getMessageBuffer(const size_t *controlBlock) {
  static thread_local std::vector<char> buffer;
  buffer.resize(*controlBlock);
  return buffer.data();
}

/// The JIT runs no destructor of an object file. Returns their names.
static SmallVector<std::string> exportDestructors(llvm::Module &module) {
  SmallVector<std::string> names;
  for (auto destructor : llvm::orc::getDestructors(module)) {
    destructor.Func->setLinkage(llvm::GlobalValue::ExternalLinkage);
    names.push_back(destructor.Func->getName().str());
  }
  return names;
}

Expected<LoadedCode> LoadedCode::load(llvm::Module &module,
                                      const CpuTarget &target,
                                      Symbols symbols) {
  namespace orc = llvm::orc;
  Expected<CpuTarget> host = CpuTarget::get("native");
  if (!host)
    return host.takeError();
  if (!target.isThisSystem())
    return llvm::createStringError("this processor cannot run code for " +
                                   target.triple.str());
  for (StringRef feature : target.features)
    if (feature.consume_front("+") && !host->has(feature))
      return llvm::createStringError("this processor lacks " + feature +
                                     ", which " + target.cpu + " has");

  bool usesOpenMP = module.getFunction("__kmpc_fork_call") != nullptr;
  SmallVector<std::string> destructorNames = exportDestructors(module);
  auto object = compileToObject(module, target, /*emulatesTls=*/true);
  if (!object)
    return object.takeError();
  auto jit = orc::LLJITBuilder().create();
  if (!jit)
    return jit.takeError();
  orc::JITDylib &library = (*jit)->getMainJITDylib();
  orc::SymbolMap provided;
  Symbols::value_type tls{"__emutls_get_address",
                          reinterpret_cast<void *>(getMessageBuffer)};
  for (auto [name, address] :
       llvm::concat<const Symbols::value_type>(symbols, Symbols(tls)))
    provided[(*jit)->mangleAndIntern(name)] = {
        orc::ExecutorAddr::fromPtr(address), llvm::JITSymbolFlags::Exported};
  if (llvm::Error error = library.define(orc::absoluteSymbols(provided)))
    return error;
  // A host such as Python need not have these among its global symbols.
  SmallVector<const char *> runtimes{"libm.so.6", "libgcc_s.so.1"};
  if (usesOpenMP)
    runtimes.push_back(kOpenMPLibrary);
  for (const char *name : runtimes) {
    auto runtime = (*jit)->loadPlatformDynamicLibrary(name);
    if (!runtime)
      return runtime.takeError();
    library.addToLinkOrder(*runtime);
  }
  if (llvm::Error error = (*jit)->addObjectFile(std::move(*object)))
    return error;
  SmallVector<void (*)()> destructors;
  for (StringRef name : destructorNames) {
    auto address = (*jit)->lookup(name);
    if (!address)
      return address.takeError();
    destructors.push_back(address->toPtr<void (*)()>());
  }
  LoadedCode code;
  code.jit.reset(jit->release(), [destructors](orc::LLJIT *unloaded) {
    for (auto *destructor : destructors)
      destructor();
    delete unloaded;
  });
  return code;
}

Expected<void *> LoadedCode::lookup(StringRef name) const {
  auto address = jit->lookup(name);
  if (!address)
    return address.takeError();
  return address->toPtr<void *>();
}
