//===- PrintCpuPlan.cpp - Prints the plan of a CPU kernel -----------------===//

#include "../../Tile/PlanPrinter.h"
#include "CpuPlan.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::reblock;

namespace {
class LoopNestPrinter {
public:
  explicit LoopNestPrinter(raw_ostream &os) : os(os), printer(os) {}

  void print(const CpuPlan &plan) {
    os << (plan.singleThreadCondition ? ", threaded" : ", on one thread");
    if (plan.singleThreadCondition &&
        !plan.singleThreadCondition->value.isConstant()) {
      os << " unless ";
      printer.print(*plan.singleThreadCondition);
    }
    if (plan.nonTemporalCondition) {
      os << ", non-temporal";
      printCondition(*plan.nonTemporalCondition);
    }
    os << '\n';
    print(plan.nest, /*indent=*/2);
    printer.printDefinitions(/*indent=*/2);
  }

private:
  void printCondition(const RangeCheck &condition) {
    if (provablyInside(condition.value, condition.size))
      return;
    os << " if ";
    printer.print(condition);
  }

  void print(const LoopNest &nest, unsigned indent) {
    if (nest.stores.isDirect)
      os.indent(indent) << "store directly if aligned\n";
    if (nest.stores.isCombined)
      os.indent(indent) << "store through a write-combining buffer\n";
    if (nest.partitionedLoopCount == 0 && !nest.isEmpty())
      os.indent(indent) << "on one thread\n";
    if (nest.segment)
      printSegment(*nest.segment, indent);
    if (!nest.loops.empty()) {
      os.indent(indent) << "for ";
      llvm::interleaveComma(llvm::seq(nest.loops.size()), os,
                            [&](size_t index) { printLoop(nest, index); });
      os << '\n';
      indent += 2;
    }
    std::visit([&](const auto &body) { printBody(body, indent); }, nest.body);
  }

  void printSegment(const WriteSegment &segment, unsigned indent) {
    os.indent(indent) << "reserve " << segment.ranges.size() << " x "
                      << segment.maxRangeBytes << " bytes\n";
  }

  void printLoop(const LoopNest &nest, size_t index) {
    printer.print(nest.loops[index]);
    if (index < nest.partitionedLoopCount.value_or(0))
      os << " parallel";
    if (nest.blocking && index == nest.blocking->position)
      os << " in blocks of " << nest.blocking->tripCount;
    if (nest.segment && nest.segment->isStartedBy(nest.loops[index]))
      os << " in segments of " << nest.segment->tripCount;
    if (llvm::is_contained(nest.alternatingLoops, nest.loops[index].id))
      os << " alternating";
    if (index + nest.unrolledLoopCount >= nest.loops.size())
      os << " unrolled";
  }

  void printBody(const Sequence &sequence, unsigned indent) {
    for (const LoopNest &part : sequence.parts)
      print(part, indent);
  }

  void printBody(const Versioning &versioning, unsigned indent,
                 StringRef keyword = "if ") {
    os.indent(indent) << keyword;
    printer.print(versioning.predicate);
    os << '\n';
    print(versioning.parts.front(), indent + 2);
    if (const auto *next = versioning.parts.back().getIf<Versioning>())
      return printBody(*next, indent, "else if ");
    os.indent(indent) << "else\n";
    print(versioning.parts.back(), indent + 2);
  }

  void printBody(const PromotedPair &pair, unsigned indent) {
    os.indent(indent) << "promote to a buffer of " << pair.bufferBytes
                      << " bytes\n";
    {
      llvm::SaveAndRestore<StringRef> destName(printer.destName, "buffer");
      print(pair.parts.front(), indent + 2);
    }
    print(pair.parts.back(), indent);
  }

  void printBody(const TiledAssignment &body, unsigned indent) {
    for (const Prefetches &prefetches : body.prefetches) {
      os.indent(indent) << "prefetch " << prefetches.addresses.size() << " at ";
      printer.printElement(prefetches.tensor, prefetches.addresses.front());
      printCondition(prefetches.predicate);
      os << '\n';
    }
    printer.print(body.tile, body.assignment, indent);
  }

  void printBody(const MemcpyIdiom &idiom, unsigned indent) {
    os.indent(indent) << "memcpy [";
    printer.print(idiom.assignment.domain.ivs.back());
    os << "]\n";
    printer.print(idiom.assignment, indent + 2);
  }

  raw_ostream &os;
  PlanPrinter printer;
};
} // namespace

void CpuPlan::print(raw_ostream &os) const { LoopNestPrinter(os).print(*this); }
