//===- LoopNestEmitter.cpp - Emits the loops of a CPU kernel --------------===//
//
// A thread takes one range of the outer loops' iterations, in row-major order.
// The loops stay nested and only have their bounds clipped, so the split is
// even whichever extents turn out to be large, and costs no division for each
// row.
//
//===----------------------------------------------------------------------===//

#include "LoopNestEmitter.h"

#include "Memcpy.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::reblock;

using arith::CmpIPredicate;

static void emitVersioning(const Versioning &versioning, ExprEmitter &emitter,
                           function_ref<void(const LoopNest &)> emitPart) {
  OpBuilder &builder = emitter.getBuilder();
  auto op = scf::IfOp::create(builder, emitter.getLoc(),
                              emitter.emit(versioning.predicate),
                              /*withElseRegion=*/true);
  OpBuilder::InsertionGuard guard(builder);
  for (auto [part, region] :
       llvm::zip_equal(versioning.parts, op->getRegions())) {
    builder.setInsertionPointToStart(&region.front());
    emitPart(part);
  }
}

namespace {
/// One end of a thread's range.
struct RangeEnd {
  /// The induction variables of the first or last iteration.
  SmallVector<Value> ivs;
  /// Whether the loops so far are at that iteration. Null means yes.
  Value isOnEnd = {};
};

class LoopNestEmitter {
public:
  LoopNestEmitter(ThreadPartition partition, CpuMemory &memory,
                  WriteCombiningBuffer *buffer)
      : emitter(memory.emitter), builder(emitter.getBuilder()),
        loc(emitter.getLoc()), partition(partition), memory(memory),
        buffer(buffer) {}

  void emit(const LoopNest &nest) {
    OpBuilder::InsertionGuard guard(builder);
    llvm::SaveAndRestore segmentGuard(isInSegment,
                                      isInSegment || (buffer && nest.segment));
    ArrayRef<InductionVar> loops = nest.loops;
    if (nest.partitionedLoopCount)
      enterPartition(nest, loops.take_front(*nest.partitionedLoopCount));
    if (buffer && nest.segment && !nest.segment->loop)
      buffer->reserve(*nest.segment);
    for (size_t index : llvm::seq(nest.partitionedLoopCount.value_or(0),
                                  loops.size() - nest.unrolledLoopCount))
      // A blocked loop enters the next one with it.
      if (!nest.blocking || index != nest.blocking->position + 1)
        enterWholeLoop(nest, loops[index]);
    emitUnrolled(nest, loops.take_back(nest.unrolledLoopCount));
  }

private:
  void emitUnrolled(const LoopNest &nest, ArrayRef<InductionVar> loops) {
    if (loops.empty())
      return std::visit([&](const auto &body) { emitBody(body); }, nest.body);
    for (int64_t value : llvm::seq(loops[0].extent.getConstantTerm())) {
      emitter.bind(loops[0], emitter.emit(value));
      emitUnrolled(nest, loops.drop_front());
    }
  }

  void emitBody(const Sequence &sequence) {
    for (const LoopNest &part : sequence.parts)
      emit(part);
  }

  void emitBody(const Versioning &versioning) {
    emitVersioning(versioning, emitter,
                   [&](const LoopNest &part) { emit(part); });
  }

  void emitBody(const PromotedPair &pair) {
    CpuMemory toBuffer({emitter, memory.scratchBuffer, memory.sources}, {});
    emitLoopNest(pair.parts.front(), partition, toBuffer);
    emitLoopNest(pair.parts.back(), partition, memory, buffer);
  }

  void emitBody(const MemcpyIdiom &idiom) { emitMemcpy(idiom, memory); }

  void emitBody(const TiledAssignment &body) {
    SmallVector<const TileNode *> nodes;
    body.tile.walk(
        [&](const TileNode &node, int64_t) { nodes.push_back(&node); });
    auto prefetchBefore = [&](const TileNode *node) {
      for (const Prefetches &prefetches : body.prefetches)
        if (node ==
            (prefetches.nodeIndex ? nodes[*prefetches.nodeIndex] : nullptr))
          memory.prefetch(prefetches);
    };
    auto selectSlot = [&](size_t rangeIndex) {
      if (isInSegment)
        buffer->selectSlot(body.slots[rangeIndex]);
    };
    emitTile(
        body.tile, emitter, isInSegment ? *buffer : memory,
        {.beforeTile = [&] { prefetchBefore(nullptr); },
         .beforeLoad = [&](const TileNode &load) { prefetchBefore(&load); },
         .beforeRange = selectSlot});
  }

  void enterIf(Value predicate) {
    auto op = scf::IfOp::create(builder, loc, predicate);
    builder.setInsertionPointToStart(op.thenBlock());
  }

  Value enterFor(Value begin, Value end, Value step) {
    auto op = scf::ForOp::create(builder, loc, begin, end, step);
    builder.setInsertionPointToStart(op.getBody());
    return op.getInductionVar();
  }

  /// Narrows `begin` and `end` to a block of `tripCount` iterations.
  void enterBlocks(Value &begin, Value &end, int64_t tripCount) {
    Value step = emitter.emit(tripCount);
    begin = enterFor(begin, end, step);
    end = emitter.create<arith::MinSIOp>(
        emitter.create<arith::AddIOp>(begin, step), end);
  }

  Value enterLoop(const LoopNest &nest, const InductionVar &iv, Value begin,
                  Value end) {
    if (nest.blocking && nest.loops[nest.blocking->position].id == iv.id) {
      enterBlocks(begin, end, nest.blocking->tripCount);
      enterWholeLoop(nest, nest.loops[nest.blocking->position + 1]);
    }
    bool startsSegment =
        buffer && nest.segment && nest.segment->isStartedBy(iv);
    if (startsSegment && nest.segment->tripCount > 1) {
      enterBlocks(begin, end, nest.segment->tripCount);
      buffer->reserve(*nest.segment, begin,
                      emitter.create<arith::SubIOp>(end, emitter.emit(1)));
    }
    Value index = enterFor(begin, end, emitter.emit(1));
    bool isAlternating = llvm::is_contained(nest.alternatingLoops, iv.id);
    emitter.bind(iv, isAlternating ? emitAlternatingIndex(index, iv.extent)
                                   : index);
    if (startsSegment && nest.segment->tripCount == 1)
      buffer->reserve(*nest.segment);
    return index;
  }

  void enterWholeLoop(const LoopNest &nest, const InductionVar &iv) {
    Value begin = emitter.emit(0);
    enterLoop(nest, iv, begin, emitter.emit(iv.extent));
  }

  /// Counts 0, `extent - 1`, 1, `extent - 2` and so on.
  Value emitAlternatingIndex(Value index, const Expr &extent) {
    Value one = emitter.emit(1);
    Value half = emitter.create<arith::ShRUIOp>(index, one);
    Value isOdd = emitter.compare(
        CmpIPredicate::eq, emitter.create<arith::AndIOp>(index, one), one);
    Value back = emitter.create<arith::SubIOp>(emitter.emit(extent - 1), half);
    return arith::SelectOp::create(builder, loc, isOdd, back, half);
  }

  RangeEnd delinearize(Value iteration, ArrayRef<InductionVar> loops) {
    RangeEnd end{SmallVector<Value>(loops.size(), iteration)};
    for (size_t i = loops.size(); i-- > 1;) {
      Value extent = emitter.emitDivisor(loops[i].extent);
      end.ivs[i - 1] = emitter.create<arith::DivUIOp>(end.ivs[i], extent);
      end.ivs[i] = emitter.create<arith::RemUIOp>(end.ivs[i], extent);
    }
    return end;
  }

  void enterPartition(const LoopNest &nest, ArrayRef<InductionVar> loops) {
    Value one = emitter.emit(1), total = emitter.emit(countIterations(loops));
    auto getStart = [&](Value thread) {
      return emitter.create<arith::DivUIOp>(
          emitter.create<arith::MulIOp>(total, thread), partition.count);
    };
    Value begin = getStart(partition.index);
    Value end = getStart(emitter.create<arith::AddIOp>(partition.index, one));
    enterIf(emitter.compare(CmpIPredicate::slt, begin, end));

    RangeEnd first = delinearize(begin, loops);
    RangeEnd last = delinearize(emitter.create<arith::SubIOp>(end, one), loops);
    for (auto [i, iv] : llvm::enumerate(loops)) {
      auto clip = [&](const RangeEnd &side, Value clipped, const Expr &whole) {
        return side.isOnEnd
                   ? arith::SelectOp::create(builder, loc, side.isOnEnd,
                                             clipped, emitter.emit(whole))
                   : clipped;
      };
      Value from = clip(first, first.ivs[i], 0);
      Value to = clip(last, emitter.create<arith::AddIOp>(last.ivs[i], one),
                      iv.extent);
      Value index = enterLoop(nest, iv, from, to);
      for (RangeEnd *side : {&first, &last}) {
        Value isOn = emitter.compare(CmpIPredicate::eq, index, side->ivs[i]);
        side->isOnEnd = side->isOnEnd
                            ? emitter.create<arith::AndIOp>(side->isOnEnd, isOn)
                            : isOn;
      }
    }
  }

  ExprEmitter &emitter;
  OpBuilder &builder;
  Location loc;
  ThreadPartition partition;
  CpuMemory &memory;
  WriteCombiningBuffer *buffer;
  bool isInSegment = false;
};
} // namespace

void reblock::emitVersions(const LoopNest &nest, ExprEmitter &emitter,
                           function_ref<void(const LoopNest &)> emitVersion) {
  const auto *versioning = nest.getIf<Versioning>();
  if (!versioning)
    return emitVersion(nest);
  emitVersioning(*versioning, emitter, [&](const LoopNest &part) {
    emitVersions(part, emitter, emitVersion);
  });
}

void reblock::emitLoopNest(const LoopNest &nest, ThreadPartition partition,
                           CpuMemory &memory, WriteCombiningBuffer *buffer) {
  // Otherwise every version's addresses would take registers in all of them.
  ExprEmitter::Fence fence(memory.emitter);
  LoopNestEmitter(partition, memory, buffer).emit(nest);
}
