//===- Memcpy.cpp - Emits calls of memcpy and memset ----------------------===//

#include "Memcpy.h"

#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "reblock/Dialect/ElementTypes.h"

using namespace mlir;
using namespace mlir::reblock;

void reblock::emitMemcpy(const MemcpyIdiom &idiom, KernelMemory &memory) {
  const Assignment &assignment = idiom.assignment;
  ExprEmitter &emitter = memory.emitter;
  OpBuilder &builder = emitter.getBuilder();
  Location loc = emitter.getLoc();
  const ScalarExpr &load = idiom.getLoad();
  const InductionVar &range = assignment.domain.ivs.back();
  int64_t laneBytes = getElementBytes(load.type);
  auto getPointer = [&](Value buffer, const Expr &address) -> Value {
    return LLVM::IntToPtrOp::create(
        builder, loc, LLVM::LLVMPointerType::get(builder.getContext()),
        memory.getAddress(buffer, address.replaceInductionVar(range.id, 0) *
                                      laneBytes));
  };
  auto createIf = [&](ArrayRef<RangeCheck> rangeChecks, bool hasElse) {
    return scf::IfOp::create(builder, loc, emitter.emit(rangeChecks), hasElse);
  };

  OpBuilder::InsertionGuard guard(builder);
  if (!assignment.domain.rangeChecks.empty())
    builder.setInsertionPointToStart(
        createIf(assignment.domain.rangeChecks, /*hasElse=*/false).thenBlock());
  Value to = getPointer(memory.dest, assignment.dest);
  Value size =
      arith::IndexCastOp::create(builder, loc, builder.getI64Type(),
                                 emitter.emit(range.extent * laneBytes));
  if (!assignment.scalarExpr.rangeChecks.empty()) {
    scf::IfOp choice =
        createIf(assignment.scalarExpr.rangeChecks, /*hasElse=*/true);
    builder.setInsertionPointToStart(choice.elseBlock());
    LLVM::MemsetOp::create(
        builder, loc, to,
        arith::ConstantIntOp::create(builder, loc, 0, /*width=*/8), size,
        /*isVolatile=*/false);
    builder.setInsertionPointToStart(choice.thenBlock());
  }
  Value from =
      getPointer(memory.sources.lookup(load.tensor), load.coordinates.front());
  LLVM::MemcpyOp::create(builder, loc, to, from, size, /*isVolatile=*/false);
}
