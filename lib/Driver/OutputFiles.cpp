//===- OutputFiles.cpp - Writes all files or none -------------------------===//

#include "OutputFiles.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Signals.h"
#include "llvm/Support/raw_ostream.h"

#include <fcntl.h>
#include <filesystem>
#include <unistd.h>

using namespace mlir;
using namespace mlir::reblock;

namespace fs = llvm::sys::fs;

/// A descriptor that writes to `path`. Opening a log again would truncate it.
static std::optional<int> findOpenDescriptor(StringRef path) {
  if (path == "-")
    return STDOUT_FILENO;
  std::error_code error;
  for (fs::directory_iterator it("/dev/fd", error), end; !error && it != end;
       it.increment(error)) {
    int descriptor = 0;
    if (!StringRef(it->path())
             .rsplit('/')
             .second.getAsInteger(10, descriptor) &&
        (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY &&
        fs::equivalent(path, it->path()))
      return descriptor;
  }
  return std::nullopt;
}

bool reblock::isOutputStream(StringRef path) {
  return findOpenDescriptor(path) ||
         (fs::exists(path) && !fs::is_regular_file(path));
}

/// The file that `path` names, which need not exist.
static llvm::Expected<std::filesystem::path>
resolvePath(const std::string &path) {
  constexpr unsigned kMaxLinkCount = 40;
  std::error_code error;
  std::filesystem::path resolved = std::filesystem::absolute(path, error);
  for (unsigned count = 0;
       count < kMaxLinkCount && fs::is_symlink_file(resolved.native()); ++count)
    resolved =
        resolved.parent_path() / std::filesystem::read_symlink(resolved, error);
  resolved = std::filesystem::weakly_canonical(resolved, error);
  if (error)
    return llvm::createFileError(path, error);
  return resolved;
}

static llvm::Error writeToDescriptor(int descriptor, const OutputFile &file) {
  llvm::raw_fd_ostream os(descriptor, /*shouldClose=*/false);
  file.write(os);
  os.flush();
  std::error_code error = os.error();
  os.clear_error();
  return error ? llvm::createFileError(file.path, error)
               : llvm::Error::success();
}

static llvm::Error writeToStream(const OutputFile &file) {
  llvm::outs().flush();
  if (std::optional<int> descriptor = findOpenDescriptor(file.path))
    return writeToDescriptor(*descriptor, file);
  int descriptor = 0;
  if (std::error_code error =
          fs::openFileForWrite(file.path, descriptor, fs::CD_OpenExisting))
    return llvm::createFileError(file.path, error);
  llvm::scope_exit closeStream([&] { close(descriptor); });
  return writeToDescriptor(descriptor, file);
}

static llvm::Error checkIsNoInput(const std::string &path,
                                  ArrayRef<std::string> inputPaths) {
  for (const std::string &input : inputPaths)
    if (fs::is_regular_file(path) &&
        fs::equivalent(path, input == "-" ? "/dev/stdin" : input))
      return llvm::createStringError("the output '" + path +
                                     "' would overwrite the input '" + input +
                                     "'; choose another path");
  return llvm::Error::success();
}

llvm::Error reblock::writeOutputFiles(ArrayRef<OutputFile> files,
                                      ArrayRef<std::string> inputPaths) {
  // Each temporary file, and the path that it will get.
  SmallVector<std::pair<std::string, std::string>> temporaries;
  llvm::scope_exit removeTemporaries([&] {
    for (const auto &[temporary, path] : temporaries) {
      (void)fs::remove(temporary);
      llvm::sys::DontRemoveFileOnSignal(temporary);
    }
  });
  llvm::StringSet<> resolvedPaths;
  SmallVector<const OutputFile *> streams;
  for (const OutputFile &file : files) {
    if (llvm::Error error = checkIsNoInput(file.path, inputPaths))
      return error;
    if (isOutputStream(file.path)) {
      streams.push_back(&file);
      continue;
    }
    llvm::Expected<std::filesystem::path> path = resolvePath(file.path);
    if (!path)
      return path.takeError();
    if (!resolvedPaths.insert(path->native()).second)
      return llvm::createStringError("two outputs have the path '" + file.path +
                                     "'");
    std::string temporary =
        path->parent_path() /
        (".reblock-" + std::to_string(llvm::sys::Process::GetRandomNumber()));
    llvm::sys::RemoveFileOnSignal(temporary);
    int descriptor = 0;
    if (std::error_code error =
            fs::openFileForWrite(temporary, descriptor, fs::CD_CreateNew))
      return llvm::createFileError(file.path, error);
    llvm::scope_exit closeFile([&] { close(descriptor); });
    temporaries.emplace_back(temporary, *path);
    if (llvm::ErrorOr<fs::perms> mode = fs::getPermissions(path->native()))
      if (std::error_code error = fs::setPermissions(descriptor, *mode))
        return llvm::createFileError(file.path, error);
    if (llvm::Error error = writeToDescriptor(descriptor, file))
      return error;
  }
  for (const OutputFile *stream : streams)
    if (llvm::Error error = writeToStream(*stream))
      return error;
  for (const auto &[temporary, path] : temporaries)
    if (std::error_code error = fs::rename(temporary, path))
      return llvm::createFileError(path, error);
  return llvm::Error::success();
}
