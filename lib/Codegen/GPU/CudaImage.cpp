//===- CudaImage.cpp - The device code in a library -----------------------===//

#include "CudaImage.h"

#include "mlir/IR/Diagnostics.h"
#include "reblock/Runtime/Cuda.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"

#include <list>

using namespace mlir;
using namespace mlir::reblock;

static void writeCode(raw_ostream &os, uint64_t architecture, StringRef code) {
  constexpr size_t kHeaderBytes = sizeof(ReblockCudaCode);
  llvm::support::endian::write<uint64_t>(os, {architecture, code.size()},
                                         llvm::endianness::little);
  os << code;
  os.write_zeros(kHeaderBytes - code.size() % kHeaderBytes);
}

namespace {
/// A file that is removed with this object. If it cannot be made, `ptxas`
/// fails.
struct TemporaryFile {
  explicit TemporaryFile(StringRef suffix, StringRef contents = {}) {
    int descriptor = -1;
    if (llvm::sys::fs::createTemporaryFile("reblock", suffix, descriptor, path))
      return;
    remover.setFile(path);
    llvm::raw_fd_ostream os(descriptor, /*shouldClose=*/true);
    os << contents;
    os.close();
    os.clear_error();
  }

  llvm::SmallString<128> path;
  llvm::FileRemover remover;
};

struct Assembly {
  StringRef chip;
  TemporaryFile cubin{"cubin"};
  llvm::sys::ProcessInfo process = {};
};
} // namespace

static void writeCubins(raw_ostream &os, StringRef ptxas, StringRef ptx,
                        ArrayRef<std::string> chips, Location loc) {
  TemporaryFile source("ptx", ptx);
  std::list<Assembly> assemblies;
  for (StringRef chip : chips) {
    Assembly &assembly = assemblies.emplace_back(chip);
    assembly.process = llvm::sys::ExecuteNoWait(
        ptxas, {ptxas, "-arch", chip, source.path, "-o", assembly.cubin.path},
        std::nullopt);
  }
  for (Assembly &assembly : assemblies) {
    bool isDone =
        assembly.process.Pid != llvm::sys::ProcessInfo::InvalidPid &&
        llvm::sys::Wait(assembly.process, std::nullopt).ReturnCode == 0;
    auto cubin = llvm::MemoryBuffer::getFile(assembly.cubin.path);
    uint64_t architecture = 0;
    if (isDone && cubin &&
        !assembly.chip.split('_').second.getAsInteger(10, architecture))
      writeCode(os, architecture, (*cubin)->getBuffer());
    else
      emitWarning(loc) << ptxas << " made no cubin for " << assembly.chip
                       << "; the driver will compile the PTX";
  }
}

std::string reblock::createCudaImage(StringRef ptx, ArrayRef<std::string> chips,
                                     StringRef toolkitPath, Location loc) {
  std::string bytes;
  llvm::raw_string_ostream os(bytes);
  os.write_zeros(sizeof(ReblockCudaImage));
  llvm::ErrorOr<std::string> ptxas = llvm::sys::findProgramByName("ptxas");
  if (!ptxas && !toolkitPath.empty())
    ptxas = llvm::sys::findProgramByName(
        "ptxas", StringRef((toolkitPath + "/bin").str()));
  if (ptxas && !ptx.empty() && !chips.empty())
    writeCubins(os, *ptxas, ptx, chips, loc);
  writeCode(os, /*architecture=*/0, ptx);
  return bytes;
}
