//===- OptMain.h - The entry point of reblock-opt ---------------*- C++ -*-===//

#ifndef REBLOCK_TOOLS_OPT_OPTMAIN_H
#define REBLOCK_TOOLS_OPT_OPTMAIN_H

namespace mlir::reblock {

/// The tool's `main`. It may end the process.
int runOptTool(int argc, char **argv);

} // namespace mlir::reblock

#endif // REBLOCK_TOOLS_OPT_OPTMAIN_H
