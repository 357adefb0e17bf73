//===- Launch.cpp - Runs a body once for each of many threads -------------===//

#include "Launch.h"

#include "../MachineModel/GpuModel.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace mlir::reblock;

gpu::LaunchOp reblock::emitBlockLaunch(ExprEmitter &emitter,
                                       const Expr &blockCount,
                                       int64_t sharedBytes,
                                       function_ref<void(Value, Value)> body) {
  OpBuilder &builder = emitter.getBuilder();
  Location loc = emitter.getLoc();
  OpBuilder::InsertionGuard guard(builder);
  if (!provablyLessEqual(1, blockCount))
    builder.setInsertionPointToStart(
        scf::IfOp::create(builder, loc,
                          emitter.emit(RangeCheck{blockCount - 1, kMaxInt}))
            .thenBlock());
  SmallVector<Value> sizes =
      emitter.emit({blockCount, GpuModel::kBlockThreadCount, 1});
  auto [grid, block, one] = std::tie(sizes[0], sizes[1], sizes[2]);
  Value sharedSize =
      sharedBytes == 0
          ? Value()
          : arith::ConstantIntOp::create(builder, loc, sharedBytes, 32);
  auto launch = gpu::LaunchOp::create(builder, loc, grid, one, one, block, one,
                                      one, sharedSize);
  builder.setInsertionPointToEnd(&launch.getBody().front());
  builder.setInsertionPoint(gpu::TerminatorOp::create(builder, loc));
  body(launch.getBlockIds().x, launch.getThreadIds().x);
  return launch;
}

void reblock::emitStridedLoop(ExprEmitter &emitter, Value first,
                              const Expr &count, const Expr &step,
                              function_ref<void(Value)> body) {
  OpBuilder &builder = emitter.getBuilder();
  Location loc = emitter.getLoc();
  if (count == step)
    return body(first);
  OpBuilder::InsertionGuard guard(builder);
  Value end = emitter.emit(count);
  if (provablyLessEqual(count, step)) {
    Value isInside = emitter.compare(arith::CmpIPredicate::ult, first, end);
    builder.setInsertionPointToStart(
        scf::IfOp::create(builder, loc, isInside).thenBlock());
    return body(first);
  }
  auto loop = scf::ForOp::create(builder, loc, first, end, emitter.emit(step));
  builder.setInsertionPointToStart(loop.getBody());
  body(loop.getInductionVar());
}

gpu::LaunchOp reblock::emitThreadLaunch(ExprEmitter &emitter, const Expr &count,
                                        bool fitsIn32Bits,
                                        function_ref<void(Value)> body) {
  constexpr int64_t kBlockSize = GpuModel::kBlockThreadCount;
  Expr blockCount = ceilDiv(count, kBlockSize);
  bool fitsInGrid =
      fitsIn32Bits || provablyLessEqual(blockCount, GpuModel::kMaxGridSize);
  if (!fitsInGrid)
    blockCount = min(blockCount, GpuModel::kMaxGridSize);
  return emitBlockLaunch(
      emitter, blockCount, /*sharedBytes=*/0, [&](Value block, Value thread) {
        Value first = emitter.create<arith::AddIOp>(
            emitter.create<arith::MulIOp>(block, emitter.emit(kBlockSize)),
            thread);
        // A step past `count` stands for the size of a grid that covers it.
        Expr step = fitsInGrid && !count.isConstant() ? count + 1
                                                      : blockCount * kBlockSize;
        emitStridedLoop(emitter, first, count, step, body);
      });
}

/// The branch in the block of `op` that holds `user`, or null.
static Region *findBranch(Operation &op, Operation *user) {
  auto branch =
      dyn_cast<scf::IfOp>(op.getBlock()->findAncestorOpInBlock(*user));
  if (!branch || branch == user)
    return nullptr;
  return branch.getThenRegion().findAncestorOpInRegion(*user)
             ? &branch.getThenRegion()
             : &branch.getElseRegion();
}

// Upstream's `controlFlowSink` does not see the uses in nested branches.
void reblock::sinkIntoBranches(gpu::LaunchOp launch) {
  launch.walk<WalkOrder::PreOrder>([](Block *block) {
    for (Operation &op : llvm::make_early_inc_range(llvm::reverse(*block))) {
      if (!isa<arith::ArithDialect>(op.getDialect()) || op.use_empty())
        continue;
      Region *branch = findBranch(op, *op.user_begin());
      if (branch && llvm::all_of(op.getUsers(), [&](Operation *user) {
            return findBranch(op, user) == branch;
          }))
        op.moveBefore(&branch->front(), branch->front().begin());
    }
  });
}

namespace {
class IndexNarrower {
public:
  explicit IndexNarrower(gpu::LaunchOp launch)
      : launch(launch), loc(launch.getLoc()), host(launch),
        entry(OpBuilder::atBlockBegin(&launch.getBody().front())),
        i32(host.getI32Type()), i64(host.getI64Type()) {}

  void run() {
    SmallVector<Operation *> ops;
    launch.getBody().walk<WalkOrder::PreOrder>(
        [&](Operation *op) { ops.push_back(op); });
    for (Operation *op : ops) {
      if (auto division = dyn_cast<arith::FloorDivSIOp>(op))
        op = convertToShift(division);
      if (isa<arith::DivUIOp, arith::RemUIOp>(op) &&
          isFromHost(op->getOperand(1)) &&
          !getConstantIntValue(op->getOperand(1)) &&
          op->getOperand(1).getType().isIndex())
        replaceDivision(op);
      else if ((isa<arith::ArithDialect>(op->getDialect()) &&
                !isa<arith::IndexCastOp>(op)) ||
               isa<scf::ForOp>(op))
        narrow(op);
      else
        widenOperands(op);
    }
  }

private:
  bool isFromHost(Value value) {
    return !launch.getBody().isAncestor(value.getParentRegion());
  }

  Value getNarrow(Value value) {
    if (!value.getType().isIndex())
      return value;
    Value &result = narrowValues[value];
    if (result)
      return result;
    OpBuilder::InsertionGuard guard(entry);
    if (!isFromHost(value))
      entry.setInsertionPointAfterValue(value);
    return result = entry.createOrFold<arith::IndexCastOp>(loc, i32, value);
  }

  void setNarrow(Value value) {
    if (!value.getType().isIndex())
      return;
    value.setType(i32);
    wereIndices.insert(value);
  }

  void narrow(Operation *op) {
    for (OpOperand &operand : op->getOpOperands())
      operand.set(getNarrow(operand.get()));
    for (Value result : op->getResults())
      setNarrow(result);
    if (auto loop = dyn_cast<scf::ForOp>(op))
      setNarrow(loop.getInductionVar());
  }

  void widenOperands(Operation *op) {
    OpBuilder builder(op);
    for (OpOperand &operand : op->getOpOperands())
      if (wereIndices.contains(operand.get()))
        operand.set(arith::IndexCastOp::create(
            builder, loc, builder.getIndexType(), operand.get()));
  }

  /// LLVM would not find the shift in upstream's expansion.
  Operation *convertToShift(arith::FloorDivSIOp op) {
    int64_t divisor = getConstantIntValue(op.getRhs()).value_or(0);
    if (!op.getType().isIndex() || divisor <= 0 ||
        !llvm::isPowerOf2_64(divisor))
      return op;
    OpBuilder builder(op);
    Value amount =
        arith::ConstantIndexOp::create(host, loc, llvm::Log2_64(divisor));
    auto shift =
        arith::ShRSIOp::create(builder, loc, op.getType(), op.getLhs(), amount);
    op.replaceAllUsesWith(shift.getResult());
    narrow(op);
    return shift;
  }

  /// For x < 2^31 and 2^(l-1) < d <= 2^l, x / d is x * ceil(2^(31+l) / d)
  /// shifted right by 31 + l (Granlund and Montgomery, 1994).
  std::pair<Value, Value> getMultiplierAndShift(Value divisor) {
    auto &[multiplier, shift] = reciprocals[divisor];
    if (!multiplier) {
      auto number = [&](int64_t value) -> Value {
        return arith::ConstantIntOp::create(host, loc, i64, value);
      };
      Value wide = arith::IndexCastOp::create(host, loc, i64, divisor);
      Value zeros = math::CountLeadingZerosOp::create(
          host, loc, arith::SubIOp::create(host, loc, wide, number(1)));
      shift = arith::SubIOp::create(host, loc, number(31 + 64), zeros);
      Value power = arith::ShLIOp::create(host, loc, number(1), shift);
      multiplier = arith::TruncIOp::create(
          host, loc, i32, arith::CeilDivUIOp::create(host, loc, power, wide));
    }
    return {multiplier, shift};
  }

  void replaceDivision(Operation *op) {
    OpBuilder builder(op);
    auto [multiplier, shift] = getMultiplierAndShift(op->getOperand(1));
    Value dividend = getNarrow(op->getOperand(0));
    Value left = arith::ExtUIOp::create(builder, loc, i64, dividend);
    Value right = arith::ExtUIOp::create(builder, loc, i64, multiplier);
    Value result = arith::TruncIOp::create(
        builder, loc, i32,
        arith::ShRUIOp::create(builder, loc,
                               arith::MulIOp::create(builder, loc, left, right),
                               shift));
    if (isa<arith::RemUIOp>(op))
      result = arith::SubIOp::create(
          builder, loc, dividend,
          arith::MulIOp::create(builder, loc, result,
                                getNarrow(op->getOperand(1))));
    wereIndices.insert(result);
    // The op stays for now, since the emitter remembers its result.
    op->getResult(0).replaceAllUsesWith(result);
    narrow(op);
  }

  gpu::LaunchOp launch;
  Location loc;
  OpBuilder host, entry;
  Type i32, i64;
  DenseMap<Value, Value> narrowValues;
  DenseSet<Value> wereIndices;
  DenseMap<Value, std::pair<Value, Value>> reciprocals;
};
} // namespace

void reblock::convertTo32BitIndices(gpu::LaunchOp launch) {
  IndexNarrower(launch).run();
}
