//===- Device.h - Runs a CUDA program on host arrays ------------*- C++ -*-===//

#ifndef REBLOCK_TOOLS_RUN_DEVICE_H
#define REBLOCK_TOOLS_RUN_DEVICE_H

#include "Call.h"

namespace mlir::reblock {

/// Makes the first device current. With `emulator`, the path of that library,
/// it stands in for the driver.
llvm::Error openDevice(StringRef emulator);

/// Copies the inputs, but for parameters, to the device, runs `executable`
/// there, and copies the outputs back.
llvm::Error runOnDevice(const Executable &executable, ArrayRef<Array> inputs,
                        ArrayRef<Array> outputs);

/// Prints what the library at `emulator` counts while `run` runs.
llvm::Error printEmulatorCounts(raw_ostream &os, StringRef emulator,
                                function_ref<llvm::Error()> run,
                                ArrayRef<Array> inputs,
                                ArrayRef<Array> outputs);

} // namespace mlir::reblock

#endif // REBLOCK_TOOLS_RUN_DEVICE_H
