//===- PrintGpuPlan.cpp - Prints the launches of a kernel -----------------===//

#include "PrintGpuPlan.h"

#include "../Tile/PlanPrinter.h"

using namespace mlir;
using namespace mlir::reblock;

static void printThreads(raw_ostream &os, PlanPrinter &printer,
                         const ThreadTile &part, StringRef destName) {
  printer.destName = destName;
  os << "    threads [";
  printer.print(part.loops);
  os << "]\n";
  for (const ThreadTile::Variant &variant : part.variants) {
    if (!variant.predicate.empty()) {
      os << "      if ";
      printer.print(variant.predicate);
      os << '\n';
    } else if (part.variants.size() > 1) {
      os << "      else\n";
    }
    printer.print(variant.tile, variant.assignment,
                  /*indent=*/part.variants.size() > 1 ? 8 : 6);
  }
}

static void printHeading(raw_ostream &os, PlanPrinter &printer,
                         const LaunchVersion &version, const Expr &gridSize) {
  os << "  launch grid ";
  printer.print(gridSize);
  os << ", block " << GpuModel::kBlockThreadCount << ", "
     << (version.uses32BitIndices ? 32 : 64) << "-bit indices"
     << (version.isAligned ? ", if aligned" : "");
  if (!version.predicate.empty()) {
    os << ", if ";
    printer.print(version.predicate);
  }
  os << '\n';
}

void reblock::printGpuPlan(raw_ostream &os, ArrayRef<LaunchVersion> versions) {
  os << '\n';
  PlanPrinter printer(os);
  for (const LaunchVersion &version : versions) {
    for (const auto &launch : version.launches) {
      if (const auto *direct = std::get_if<DirectLaunch>(&launch)) {
        printHeading(
            os, printer, version,
            ceilDiv(direct->countThreads(), GpuModel::kBlockThreadCount));
        for (const ThreadTile &part : direct->parts)
          printThreads(os, printer, part,
                       direct->writesTemporary ? "buffer" : "out");
        continue;
      }
      const auto &tile = std::get<BlockTile>(launch);
      printHeading(os, printer, version, countIterations(tile.loops));
      os << "    blocks [";
      printer.print(tile.loops);
      os << "], tile ";
      llvm::interleave(tile.shape, os, "x");
      os << ", " << tile.sharedBytes << " bytes of shared memory\n";
      printThreads(os, printer, tile.copyIn, "buffer");
      os << "    barrier\n";
      printThreads(os, printer, tile.copyVectors, "out");
      if (tile.copyEnds)
        printThreads(os, printer, *tile.copyEnds, "out");
    }
  }
  printer.printDefinitions(/*indent=*/2);
}
