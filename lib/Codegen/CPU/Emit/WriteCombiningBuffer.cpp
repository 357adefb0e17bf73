//===- WriteCombiningBuffer.cpp - Joins ranges into lines -----------------===//

#include "WriteCombiningBuffer.h"

#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/TypeUtilities.h"
#include "mlir/Parser/Parser.h"
#include "reblock/Dialect/ElementTypes.h"

using namespace mlir;
using namespace mlir::reblock;

static constexpr char kSource[] = {
#embed "WriteCombining.mlir"
    , 0};

/// The unit of x86's non-temporal stores, which WriteCombining.mlir is written
/// for.
static constexpr int64_t kLineBytes = 64;

WriteCombiningFunctions::WriteCombiningFunctions(SymbolTable &symbols) {
  MLIRContext *context = symbols.getOp()->getContext();
  OwningOpRef<ModuleOp> module =
      parseSourceString<ModuleOp>(kSource, context, "WriteCombining.mlir");
  SymbolTable own(*module);
  open = own.lookup<LLVM::LLVMFuncOp>("reblock_combiner_open");
  reserve = own.lookup<LLVM::LLVMFuncOp>("reblock_combiner_reserve");
  close = own.lookup<LLVM::LLVMFuncOp>("reblock_combiner_close");
  fence = own.lookup<LLVM::LLVMFuncOp>("reblock_combiner_fence");
  auto functions = llvm::to_vector(module->getOps<LLVM::LLVMFuncOp>());
  for (LLVM::LLVMFuncOp function : functions)
    if (symbols.lookup(function.getName()))
      (void)own.renameToUnique(function, &symbols);
  for (LLVM::LLVMFuncOp function : functions) {
    function->remove();
    symbols.insert(function);
  }
}

WriteCombiningBuffer::WriteCombiningBuffer(
    const CpuMemory &memory, const WriteCombiningFunctions &functions,
    const CpuModel &model, int64_t slotCount, int64_t batchBytes, Value isLarge)
    : CpuMemory(memory), builder(emitter.getBuilder()), loc(emitter.getLoc()),
      functions(functions), model(model) {
  // A slot has a header, a batch that starts anywhere in a line, and a line
  // that sliding may read.
  slotBytes = 3 * kLineBytes +
              static_cast<int64_t>(llvm::alignTo(batchBytes, kLineBytes));
  int64_t bytes = kLineBytes + slotBytes * slotCount;
  Type pointer = LLVM::LLVMPointerType::get(builder.getContext());
  Type integer = builder.getI64Type();
  state = LLVM::AllocaOp::create(builder, loc, pointer, builder.getI8Type(),
                                 emitInteger(bytes), kLineBytes);
  displacements = LLVM::AllocaOp::create(builder, loc, pointer, integer,
                                         emitInteger(slotCount));
  stateAddress = LLVM::PtrToIntOp::create(builder, loc, integer, state);
  for (int64_t offset : {kLineBytes, bytes})
    slots.push_back(
        arith::AddIOp::create(builder, loc, stateAddress, emitInteger(offset)));
  slots.push_back(emitInteger(slotBytes));

  // Without credit, nothing is combined.
  LLVM::StoreOp::create(builder, loc, emitInteger(-1), state);
  Value credit = emitInteger(model.combiningCreditBytes);
  OpBuilder inside =
      scf::IfOp::create(builder, loc, isLarge).getThenBodyBuilder();
  LLVM::CallOp::create(
      inside, loc, functions.open,
      ValueRange{stateAddress, slots[0], slots[1], slots[2], credit});
}

void WriteCombiningBuffer::close() {
  LLVM::CallOp::create(builder, loc, functions.close, slots);
}

Value WriteCombiningBuffer::emitInteger(int64_t value) {
  return arith::ConstantIntOp::create(builder, loc, value, /*width=*/64);
}

Value WriteCombiningBuffer::getDisplacementPointer(const Expr &slot) {
  Value index = arith::IndexCastOp::create(builder, loc, builder.getI64Type(),
                                           emitter.emit(slot));
  return LLVM::GEPOp::create(builder, loc, displacements.getType(),
                             builder.getI64Type(), displacements, index);
}

void WriteCombiningBuffer::reserve(const WriteSegment &segment, Value first,
                                   Value last) {
  Type integer = builder.getI64Type();
  Value hasCredit = arith::CmpIOp::create(
      builder, loc, arith::CmpIPredicate::sge,
      LLVM::LoadOp::create(builder, loc, integer, state), emitInteger(0));
  // The registers that the call needs must not cost the kernels that never
  // make it, which are the ones with no time to spare.
  Value isCombined = LLVM::ExpectOp::create(
      builder, loc, hasCredit,
      arith::ConstantIntOp::create(builder, loc, 0, /*width=*/1));
  for (int64_t slot : llvm::seq(std::ssize(segment.ranges)))
    LLVM::StoreOp::create(builder, loc, emitInteger(0),
                          getDisplacementPointer(slot));

  OpBuilder::InsertionGuard guard(builder);
  builder.setInsertionPointToStart(
      scf::IfOp::create(builder, loc, isCombined).thenBlock());
  ExprEmitter::Fence fence(emitter);
  auto emitAddress = [&](const Expr &element, Value iteration) {
    if (iteration)
      emitter.bind(*segment.loop, iteration);
    return getAddress(dest, element * segment.elementBytes);
  };
  for (int64_t slot : llvm::seq(std::ssize(segment.ranges))) {
    const WrittenRange &range = segment.ranges[slot];
    OpBuilder::InsertionGuard rangeGuard(builder);
    if (!range.predicate.empty())
      builder.setInsertionPointToStart(
          scf::IfOp::create(builder, loc, emitter.emit(range.predicate))
              .thenBlock());
    SmallVector<Value> arguments{
        stateAddress,
        arith::AddIOp::create(builder, loc, slots[0],
                              emitInteger(slot * slotBytes)),
        emitAddress(range.begin, first),
        emitAddress(range.begin + range.length, last),
        emitInteger(segment.batchBytes + kLineBytes),
        emitInteger(model.minCombinedRangeBytes),
        emitInteger(model.minCombinedSequenceBytes)};
    Value reserved =
        LLVM::CallOp::create(builder, loc, functions.reserve, arguments)
            .getResult();
    LLVM::StoreOp::create(builder, loc, reserved, getDisplacementPointer(slot));
  }
}

void WriteCombiningBuffer::selectSlot(const Expr &slot) {
  displacement = LLVM::LoadOp::create(builder, loc, builder.getI64Type(),
                                      getDisplacementPointer(slot));
}

void WriteCombiningBuffer::store(const Expr &address, Value vector) {
  Type elementType = getElementTypeOrSelf(vector);
  int64_t elementBytes = getElementBytes(elementType);
  Value displaced = arith::AddIOp::create(
      builder, loc, getAddress(dest, address.dropConstantTerm() * elementBytes),
      displacement);
  Value base =
      LLVM::IntToPtrOp::create(builder, loc, state.getType(), displaced);
  Value element =
      LLVM::GEPOp::create(builder, loc, state.getType(), elementType, base,
                          emitInteger(address.getConstantTerm()));
  LLVM::StoreOp::create(builder, loc, vector, element, /*alignment=*/1);
}
