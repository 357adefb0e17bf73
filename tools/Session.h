//===- Session.h - Shared by reblock-run and -compile -----------*- C++ -*-===//

#ifndef REBLOCK_TOOLS_SESSION_H
#define REBLOCK_TOOLS_SESSION_H

#include "CompileFlags.h"
#include "Driver/Source.h"

namespace mlir::reblock {

/// The context of one run of a tool. Diagnostics go to standard error.
class Session {
public:
  explicit Session(const CompileFlags &flags) {
    DialectRegistry registry;
    registerPipelineDialects(registry);
    context.appendDialectRegistry(registry);
    context.allowUnregisteredDialects();
    context.printOpOnDiagnostic(false);
    applyDefaultTimingManagerCLOptions(timingManager);
    timing = timingManager.getRootScope();
    flags.configure(options);
    options.configurePasses = applyPassManagerCLOptions;
    options.timing = &timing;
  }

  /// Returns null after an error.
  OwningOpRef<ModuleOp> load(const CompileFlags &flags) {
    TimingScope parsing = timing.nest("Parser");
    return succeeded(flags.remarks.apply(context))
               ? loadProgram(flags.file, sources, context)
               : nullptr;
  }

  CompileOptions options;

private:
  DefaultTimingManager timingManager;
  TimingScope timing;
  MLIRContext context{MLIRContext::Threading::DISABLED};
  llvm::SourceMgr sources;
  SourceMgrDiagnosticHandler diagnostics{sources, &context};
};

} // namespace mlir::reblock

#endif // REBLOCK_TOOLS_SESSION_H
