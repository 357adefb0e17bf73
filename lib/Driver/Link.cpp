//===- Link.cpp - Links an object into a library --------------------------===//

#include "MachineCode.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Object/ArchiveWriter.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/Program.h"

#include <sys/mman.h>
#include <unistd.h>

using namespace mlir;
using namespace mlir::reblock;

using llvm::Expected;

// The source, since a library may be for another architecture.
static constexpr unsigned char kCudaRuntime[] = {
#embed "../../include/reblock/Runtime/Cuda.h"
    ,
#embed "../Runtime/Cuda.c"
};

namespace {
/// A file in memory that child processes can open. A signal leaves none behind.
class MemoryFile {
public:
  explicit MemoryFile(StringRef contents = {})
      : descriptor(memfd_create("reblock", 0)),
        path("/dev/fd/" + std::to_string(descriptor)) {
    // If this fails, so does the tool that reads the file.
    llvm::raw_fd_ostream os(descriptor, /*shouldClose=*/false);
    os << contents;
    os.flush();
    os.clear_error();
  }
  MemoryFile(const MemoryFile &) = delete;
  MemoryFile &operator=(const MemoryFile &) = delete;
  ~MemoryFile() { close(descriptor); }

  StringRef getPath() const { return path; }

private:
  int descriptor;
  std::string path;
};
} // namespace

static llvm::Error runClang(const CpuTarget &target,
                            ArrayRef<StringRef> arguments,
                            const MemoryFile &output) {
  std::string name = "clang-" + std::to_string(LLVM_VERSION_MAJOR);
  llvm::ErrorOr<std::string> clang = llvm::sys::findProgramByName(name);
  if (!clang)
    return llvm::createStringError(
        "cannot find " + name +
        " in PATH; it links shared libraries and "
        "compiles the CUDA runtime, but an object file needs neither");
  std::string triple = "--target=" + target.triple.str(), reason;
  SmallVector<StringRef> command{*clang, triple, "-o", "-"};
  llvm::append_range(command, arguments);
  if (llvm::sys::ExecuteAndWait(*clang, command, std::nullopt,
                                {std::nullopt, output.getPath(), std::nullopt},
                                0, 0, &reason) == 0)
    return llvm::Error::success();
  return llvm::createStringError("cannot link with " + *clang + " and lld" +
                                 (reason.empty() ? "" : ": " + reason));
}

static llvm::Error compileCudaRuntime(const CpuTarget &target,
                                      const MemoryFile &output) {
  MemoryFile source(llvm::toStringRef(ArrayRef(kCudaRuntime)));
  return runClang(target,
                  {"-c", "-O1", "-fPIC", "-fvisibility=hidden", "-std=c23",
                   "-xc", source.getPath()},
                  output);
}

/// Linker flags that define the OpenMP functions that `object` calls.
static Expected<SmallVector<std::string>>
getOpenMPStubs(const llvm::MemoryBuffer &object) {
  auto file = llvm::object::ObjectFile::createObjectFile(object);
  if (!file)
    return file.takeError();
  SmallVector<std::string> flags;
  for (const llvm::object::SymbolRef &symbol : (*file)->symbols())
    if (StringRef name = llvm::cantFail(symbol.getName());
        name.starts_with("__kmpc_") || name.starts_with("omp_"))
      flags.push_back(("-Wl,--defsym=" + name + "=_init").str());
  return flags;
}

Expected<std::unique_ptr<llvm::MemoryBuffer>>
reblock::linkSharedLibrary(const llvm::MemoryBuffer &object,
                           const CpuTarget &target, StringRef soname,
                           bool withCudaRuntime) {
  MemoryFile input(object.getBuffer()), runtime, library;
  SmallVector<StringRef> arguments{"-shared",
                                   "-fuse-ld=lld",
                                   input.getPath(),
                                   "-Xlinker",
                                   "-soname",
                                   "-Xlinker",
                                   soname,
                                   "-Wl,-Bsymbolic,--as-needed,--no-undefined",
                                   "-lm"};
  if (withCudaRuntime) {
    if (llvm::Error error = compileCudaRuntime(target, runtime))
      return error;
    arguments.append({runtime.getPath(), "-ldl", "-pthread"});
  }
  std::string openmp = std::string("-l:") + kOpenMPLibrary;
  if (target.isThisSystem()) {
    arguments.push_back(openmp);
  } else {
    // The loading program brings the OpenMP runtime, so a trial link with stubs
    // finds any other undefined symbol.
    Expected<SmallVector<std::string>> stubs = getOpenMPStubs(object);
    if (!stubs)
      return stubs.takeError();
    SmallVector<StringRef> trial = arguments;
    trial.append(stubs->begin(), stubs->end());
    if (llvm::Error error = runClang(target, trial, MemoryFile()))
      return error;
    arguments.push_back("-Wl,-z,undefs");
  }
  if (llvm::Error error = runClang(target, arguments, library))
    return error;
  return llvm::errorOrToExpected(
      llvm::MemoryBuffer::getFile(library.getPath()));
}

Expected<std::unique_ptr<llvm::MemoryBuffer>>
reblock::createArchive(const llvm::MemoryBuffer &object,
                       const CpuTarget &target, StringRef memberName,
                       bool withCudaRuntime) {
  SmallVector<llvm::NewArchiveMember, 2> members;
  members.emplace_back(llvm::MemoryBufferRef(object.getBuffer(), memberName));
  MemoryFile runtime;
  if (withCudaRuntime) {
    if (llvm::Error error = compileCudaRuntime(target, runtime))
      return error;
    auto member = llvm::NewArchiveMember::getFile(runtime.getPath(),
                                                  /*Deterministic=*/true);
    if (!member)
      return member.takeError();
    members.emplace_back(std::move(*member)).MemberName = "reblock_cuda.o";
  }
  return llvm::writeArchiveToBuffer(
      members, llvm::SymtabWritingMode::NormalSymtab,
      llvm::object::Archive::getDefaultKindForTriple(target.triple),
      /*Deterministic=*/true, /*Thin=*/false);
}
