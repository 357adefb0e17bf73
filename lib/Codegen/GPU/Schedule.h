//===- Schedule.h - The launches of a GPU kernel ----------------*- C++ -*-===//

#ifndef REBLOCK_CODEGEN_GPU_SCHEDULE_H
#define REBLOCK_CODEGEN_GPU_SCHEDULE_H

#include "BlockTile.h"

#include <variant>

namespace mlir::reblock {

/// Threads are numbered through `parts` in turn, and store what they compute.
struct DirectLaunch {
  Expr countThreads() const;

  std::vector<ThreadTile> parts;
  /// Whether it stores to the version's temporary, rather than to the result.
  bool writesTemporary = false;
};

/// One way to run a kernel.
struct LaunchVersion {
  /// What it needs of the sizes.
  Predicate predicate;
  /// Whether it needs each buffer to have the widest access's alignment.
  bool isAligned;
  /// Whether its indices have 32 bits.
  bool uses32BitIndices;
  std::vector<std::variant<DirectLaunch, BlockTile>> launches;
  /// The size of the temporary between the launches.
  Expr temporaryBytes = 0;
};

/// Versions in order of preference. The last can always run.
std::vector<LaunchVersion> scheduleForGpu(const Assignment &assignment,
                                          InductionVarFactory &factory);

} // namespace mlir::reblock

#endif // REBLOCK_CODEGEN_GPU_SCHEDULE_H
