//===- Module.cpp - A module, and errors as exceptions --------------------===//

#include "Module.h"

#include "Driver/Source.h"
#include "reblock/Pipelines/Pipelines.h"

#include <mutex>
#include <nanobind/nanobind.h>
#include <pthread.h>

using namespace mlir;
using namespace mlir::reblock;
using namespace mlir::reblock::python;

/// `fork` waits for it, so that no lock of LLVM's is held in the child.
static std::mutex &getCompilerMutex() {
  static std::mutex mutex;
  [[maybe_unused]] static int status = pthread_atfork(
      [] { mutex.lock(); }, [] { mutex.unlock(); }, [] { mutex.unlock(); });
  return mutex;
}

static void printDiagnostic(raw_ostream &os, Diagnostic &diagnostic) {
  Location loc = diagnostic.getLocation();
  if (auto file = loc->findInstanceOf<FileLineColLoc>())
    os << file.getFilename().getValue() << ':' << file.getLine() << ':'
       << file.getColumn() << ": ";
  else if (auto name = loc->findInstanceOf<NameLoc>())
    os << name.getName().getValue() << ": ";
  os << diagnostic << '\n';
}

void python::runCompiler(MLIRContext &context,
                         function_ref<LogicalResult()> work) {
  std::mutex &mutex = getCompilerMutex();
  nanobind::gil_scoped_release release;
  std::scoped_lock lock(mutex);
  std::string message;
  llvm::raw_string_ostream os(message);
  ScopedDiagnosticHandler handler(&context, [&](Diagnostic &diagnostic) {
    if (diagnostic.getSeverity() != DiagnosticSeverity::Error)
      return;
    printDiagnostic(os, diagnostic);
    for (Diagnostic &note : diagnostic.getNotes())
      printDiagnostic(os << "note: ", note);
  });
  if (failed(work()))
    throw Error(StringRef(message).rtrim().str());
}

Module::Module()
    : context(std::make_shared<MLIRContext>(MLIRContext::Threading::DISABLED)) {
  DialectRegistry registry;
  registerPipelineDialects(registry);
  context->appendDialectRegistry(registry);
  context->allowUnregisteredDialects();
  context->printOpOnDiagnostic(false);
  op = ModuleOp::create(UnknownLoc::get(context.get()));
}

template <typename SourceT, typename ParseFn>
static Module parseModule(SourceT source, ParseFn parse) {
  Module module;
  llvm::SourceMgr sources;
  runCompiler(*module.context, [&] {
    module.op = parse(std::move(source), sources, *module.context);
    return success(module.op.get() != nullptr);
  });
  return module;
}

Module Module::parse(StringRef source) {
  return parseModule(normalizeSource({source, "<string>"}), parseProgram);
}

Module Module::load(StringRef path) { return parseModule(path, loadProgram); }
