//===- RunMain.h - The entry point of reblock-run ---------------*- C++ -*-===//

#ifndef REBLOCK_TOOLS_RUN_RUNMAIN_H
#define REBLOCK_TOOLS_RUN_RUNMAIN_H

namespace mlir::reblock {

/// The tool's `main`. It may end the process.
int runRunTool(int argc, char **argv);

} // namespace mlir::reblock

#endif // REBLOCK_TOOLS_RUN_RUNMAIN_H
