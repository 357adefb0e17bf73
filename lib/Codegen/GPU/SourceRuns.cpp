//===- SourceRuns.cpp - The contiguous reads of a tile --------------------===//

#include "SourceRuns.h"

#include "../MachineModel/GpuModel.h"
#include "../Tile/Strides.h"
#include "../Tile/Tile.h"
#include "reblock/Dialect/ElementTypes.h"

using namespace mlir;
using namespace mlir::reblock;

SourceRuns::SourceRuns(const Assignment &assignment) {
  assignment.scalarExpr.walk([&](const ScalarExpr &node) {
    if (node.kind == ScalarExpr::Kind::Load)
      sources.push_back({getElementBytes(node.type), {}});
  });
  Strides strides(assignment);
  for (auto [position, iv] : llvm::enumerate(assignment.domain.ivs)) {
    extents.push_back(estimate(iv.extent));
    for (auto [source, stride] :
         llvm::zip_equal(sources, strides.getSources(iv)))
      if (stride.estimate != 0)
        source.loops.emplace_back(stride.estimate * source.laneBytes, position);
  }
  for (Source &source : sources)
    llvm::sort(source.loops);
}

std::optional<SourceRuns::Run>
SourceRuns::findShortest(ArrayRef<int64_t> shape) const {
  std::optional<Run> shortest;
  for (const Source &source : sources) {
    int64_t bytes = source.laneBytes;
    std::optional<size_t> limit;
    for (auto [stride, position] : source.loops) {
      // A short gap costs nothing if no other tile reads it.
      if (limit ? stride > bytes : stride >= bytes + GpuModel::kSectorBytes)
        break;
      bytes += (shape[position] - 1) * stride;
      if (!limit && shape[position] < extents[position])
        limit = position;
    }
    if (limit && (!shortest || bytes < shortest->bytes))
      shortest = {bytes, *limit};
  }
  return shortest;
}
