//===- CallThreadPool.cpp - Takes threads from the caller -----------------===//
//
// An `scf.parallel` becomes a function for one iteration, one for a task's
// range of iterations, and a call of `ReblockThreadPool::parallelFor`.
//
//===----------------------------------------------------------------------===//

#include "../../Checks/CheckOps.h"
#include "../Emit/CpuKernels.h"
#include "../Emit/Outline.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/IRMapping.h"
#include "reblock/Codegen/Passes.h"

namespace mlir::reblock {
#define GEN_PASS_DEF_CALLTHREADPOOLPASS
#include "reblock/Codegen/Passes.h.inc"
} // namespace mlir::reblock

using namespace mlir;
using namespace mlir::reblock;

namespace {
class ThreadPoolLowering {
public:
  explicit ThreadPoolLowering(ModuleOp module)
      : module(module), symbols(module), builder(module.getContext()),
        converter(module.getContext()),
        pointer(LLVM::LLVMPointerType::get(module.getContext())),
        i32(builder.getI32Type()) {}

  void run() {
    // A reduction, and a loop within a task, stay sequential.
    SmallVector<scf::ParallelOp> loops;
    module.walk<WalkOrder::PreOrder>([&](scf::ParallelOp loop) {
      if (loop.getNumResults() == 0)
        loops.push_back(loop);
      return WalkResult::skip();
    });
    for (scf::ParallelOp loop : loops)
      lowerLoop(loop);
    module.walk([&](func::CallOp call) {
      if (call.getCallee() != kThreadCountFunction) {
        callers[symbols.lookup(call.getCallee())].push_back(call);
        return;
      }
      builder.setInsertionPoint(call);
      Location loc = call.getLoc();
      call.getResult(0).replaceAllUsesWith(
          emitThreadCount(loc, createPlaceholder(loc)));
      call.erase();
    });
    if (Operation *query = symbols.lookup(kThreadCountFunction))
      symbols.erase(query);
    while (!placeholders.empty()) {
      Operation *placeholder = placeholders.pop_back_val();
      if (Value pool = getPool(placeholder->getParentOfType<func::FuncOp>())) {
        placeholder->getResult(0).replaceAllUsesWith(pool);
        placeholder->erase();
      }
    }
  }

private:
  /// The fields of `ReblockThreadPool`.
  enum Field : uint8_t { ParallelFor, Context, ThreadCount };

  /// A null pool, which `run` replaces where the function has one.
  Value createPlaceholder(Location loc) {
    return placeholders
        .emplace_back(LLVM::ZeroOp::create(builder, loc, pointer))
        ->getResult(0);
  }

  /// Gives a generated function the pool as an argument, unless it runs within
  /// a task. Waiting for the pool there could deadlock.
  Value getPool(func::FuncOp function) {
    if (function->hasAttr(kReturnsMessageAttr) && function.isPrivate())
      return function.getArguments().back();
    if (!function->hasAttr(kOutlinedAttr) || iterations.contains(function))
      return {};
    if (functionsWithPool.insert(function).second) {
      (void)function.insertArgument(function.getNumArguments(), pointer,
                                    /*argAttrs=*/{}, function.getLoc());
      for (func::CallOp call : callers[function]) {
        builder.setInsertionPoint(call);
        call.getArgOperandsMutable().append(createPlaceholder(call.getLoc()));
      }
    }
    return function.getArguments().back();
  }

  Value loadField(Location loc, Value pool, Field field) {
    auto type = LLVM::LLVMStructType::getLiteral(builder.getContext(),
                                                 {pointer, pointer, i32});
    return LLVM::LoadOp::create(
        builder, loc, type.getBody()[field],
        LLVM::GEPOp::create(builder, loc, pointer, type, pool,
                            ArrayRef<LLVM::GEPArg>{0, field}));
  }

  /// An `i32` that is at least 1.
  Value emitThreadCount(Location loc, Value pool) {
    Value one = arith::ConstantIntOp::create(builder, loc, i32, 1);
    Value isNull =
        LLVM::ICmpOp::create(builder, loc, LLVM::ICmpPredicate::eq, pool,
                             LLVM::ZeroOp::create(builder, loc, pointer));
    auto branch =
        scf::IfOp::create(builder, loc, i32, isNull, /*withElse=*/true);
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPointToStart(branch.thenBlock());
    scf::YieldOp::create(builder, loc, one);
    builder.setInsertionPointToStart(branch.elseBlock());
    Value count = loadField(loc, pool, ThreadCount);
    scf::YieldOp::create(
        builder, loc, Value(arith::MaxSIOp::create(builder, loc, count, one)));
    return branch.getResult(0);
  }

  Value convert(Value value, Type type) {
    if (value.getType() == type)
      return value;
    return UnrealizedConversionCastOp::create(builder, value.getLoc(), type,
                                              value)
        .getResult(0);
  }

  /// Defines the C function that unpacks a closure and calls `task`.
  LLVM::LLVMFuncOp createTrampoline(const Outlined &task,
                                    LLVM::LLVMStructType closureType) {
    Location loc = task.function->getLoc();
    OpBuilder::InsertionGuard guard(builder);
    builder.clearInsertionPoint();
    auto function = LLVM::LLVMFuncOp::create(
        builder, loc, "reblock_trampoline",
        LLVM::LLVMFunctionType::get(
            LLVM::LLVMVoidType::get(builder.getContext()), {pointer, i32}),
        LLVM::Linkage::Internal);
    symbols.insert(function);
    builder.setInsertionPointToStart(function.addEntryBlock(builder));
    Value closure = LLVM::LoadOp::create(builder, loc, closureType,
                                         function.getArgument(0));
    SmallVector<Value> arguments{arith::IndexCastOp::create(
        builder, loc, builder.getIndexType(), function.getArgument(1))};
    for (auto [index, value] : llvm::enumerate(task.captured))
      arguments.push_back(
          convert(LLVM::ExtractValueOp::create(builder, loc, closure,
                                               static_cast<int64_t>(index)),
                  value.getType()));
    func::CallOp::create(builder, loc, task.function, arguments);
    LLVM::ReturnOp::create(builder, loc, ValueRange());
    return function;
  }

  void emitPoolCall(Location loc, Value pool, const Outlined &task,
                    Value taskCount) {
    auto closureType = LLVM::LLVMStructType::getLiteral(
        builder.getContext(),
        llvm::map_to_vector(task.captured, [&](Value value) {
          return converter.convertType(value.getType());
        }));
    auto entry = OpBuilder::atBlockBegin(
        &pool.getDefiningOp()->getParentOfType<func::FuncOp>().front());
    Value storage = LLVM::AllocaOp::create(
        entry, loc, pointer, closureType,
        arith::ConstantIntOp::create(entry, loc, i32, 1));
    Value closure = LLVM::PoisonOp::create(builder, loc, closureType);
    for (auto [index, value, type] :
         llvm::enumerate(task.captured, closureType.getBody()))
      closure = LLVM::InsertValueOp::create(builder, loc, closure,
                                            convert(value, type),
                                            static_cast<int64_t>(index));
    LLVM::StoreOp::create(builder, loc, closure, storage);
    SmallVector<Value> operands{
        loadField(loc, pool, ParallelFor), loadField(loc, pool, Context),
        LLVM::AddressOfOp::create(builder, loc,
                                  createTrampoline(task, closureType)),
        storage, arith::IndexCastOp::create(builder, loc, i32, taskCount)};
    LLVM::CallOp::create(builder, loc,
                         LLVM::LLVMFunctionType::get(
                             LLVM::LLVMVoidType::get(builder.getContext()),
                             {pointer, pointer, pointer, i32}),
                         operands);
  }

  /// Each task takes one range of the loop's iterations, in row-major order.
  void lowerLoop(scf::ParallelOp loop) {
    Location loc = loop.getLoc();
    builder.setInsertionPoint(loop);
    Outlined iteration =
        outline(builder, loc, symbols, "reblock_iteration", loop.getNumLoops(),
                [&](ValueRange indices) {
                  IRMapping mapping;
                  mapping.map(loop.getInductionVars(), indices);
                  for (Operation &op : loop.getBody()->without_terminator())
                    builder.clone(op, mapping);
                });
    iterations.insert(iteration.function);

    SymbolScope scope(SymbolScope::Reach::Local, SymbolScope::Rules::Hold);
    ExprEmitter emitter(builder, loc, scope);
    SmallVector<Expr> starts, steps, tripCounts;
    for (auto [start, end, step] : llvm::zip_equal(
             loop.getLowerBound(), loop.getUpperBound(), loop.getStep())) {
      starts.push_back(scope.getIndex(start));
      steps.push_back(scope.getParameter(step));
      tripCounts.push_back(
          max(ceilDiv(scope.getIndex(end) - starts.back(), steps.back()), 0));
    }
    Value pool = createPlaceholder(loc);
    Value threadCount = arith::IndexCastOp::create(
        builder, loc, builder.getIndexType(), emitThreadCount(loc, pool));
    Expr total = product(tripCounts);
    Expr taskCount = max(min(scope.getParameter(threadCount), total), 1);

    Outlined task = outline(
        builder, loc, symbols, "reblock_task", 1, [&](ValueRange indices) {
          InductionVarFactory factory;
          InductionVar taskIndex = factory.create(taskCount),
                       position = factory.create(total);
          emitter.bind(taskIndex, indices[0]);
          auto getStart = [&](const Expr &index) {
            return floorDiv(total, taskCount) * index +
                   min(index, mod(total, taskCount));
          };
          SmallVector<Value> bounds =
              emitter.emit({getStart(taskIndex.getValue()),
                            getStart(taskIndex.getValue() + 1), 1});
          auto range =
              scf::ForOp::create(builder, loc, bounds[0], bounds[1], bounds[2]);
          builder.setInsertionPointToStart(range.getBody());
          emitter.bind(position, range.getInductionVar());
          SmallVector<Expr> at;
          for (auto [dim, start, step] : llvm::enumerate(starts, steps)) {
            Expr index =
                floorDiv(position.getValue(),
                         product(ArrayRef(tripCounts).drop_front(dim + 1)));
            at.push_back(start + step * mod(index, tripCounts[dim]));
          }
          iteration.call(builder, emitter.emit(at));
        });

    Value count = emitter.emit(taskCount);
    auto branch = scf::IfOp::create(
        builder, loc,
        emitter.compare(arith::CmpIPredicate::eq, count, emitter.emit(1)),
        /*withElseRegion=*/true);
    builder.setInsertionPointToStart(branch.thenBlock());
    task.call(builder, emitter.emit(0));
    builder.setInsertionPointToStart(branch.elseBlock());
    emitPoolCall(loc, pool, task, count);
    loop.erase();
  }

  ModuleOp module;
  SymbolTable symbols;
  OpBuilder builder;
  LLVMTypeConverter converter;
  Type pointer, i32;
  SmallVector<Operation *> placeholders;
  DenseMap<Operation *, SmallVector<func::CallOp>> callers;
  DenseSet<Operation *> iterations, functionsWithPool;
};

struct CallThreadPoolPass
    : reblock::impl::CallThreadPoolPassBase<CallThreadPoolPass> {
  void runOnOperation() override { ThreadPoolLowering(getOperation()).run(); }
};
} // namespace
