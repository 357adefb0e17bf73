//===- PrepareBufferization.cpp - Guides one-shot bufferization -----------===//

#include "../Fusion/BufferLayout.h"
#include "../MachineModel/CompileBudget.h"
#include "Utils/DeadOps.h"
#include "Utils/Elementwise.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "reblock/Codegen/Passes.h"

namespace mlir::reblock {
#define GEN_PASS_DEF_PREPAREBUFFERIZATIONPASS
#include "reblock/Codegen/Passes.h.inc"
} // namespace mlir::reblock

using namespace mlir;
using namespace mlir::reblock;

/// A buffer that nothing else uses. It is a copy if `tensor` is read-only, or
/// is read again.
static Value takeBuffer(OpBuilder &builder, Value tensor) {
  return bufferization::ToBufferOp::create(builder, tensor.getLoc(),
                                           getCompactType(tensor), tensor,
                                           /*read_only=*/false);
}

static bufferization::ToTensorOp adoptBuffer(OpBuilder &builder, Value buffer,
                                             Type type) {
  return bufferization::ToTensorOp::create(
      builder, buffer.getLoc(), type, buffer,
      /*restrict=*/true, /*writable=*/true);
}

static void passBuffers(Operation *op) {
  OpBuilder builder(op);
  for (OpOperand &operand : op->getOpOperands())
    if (isa<TensorType>(operand.get().getType()))
      operand.set(takeBuffer(builder, operand.get()));
}

static void receiveBuffers(ValueRange values) {
  for (Value value : values) {
    Type type = value.getType();
    if (!isa<TensorType>(type))
      continue;
    OpBuilder builder(type.getContext());
    builder.setInsertionPointAfterValue(value);
    value.setType(getCompactType(value));
    bufferization::ToTensorOp tensor = adoptBuffer(builder, value, type);
    value.replaceAllUsesExcept(tensor, tensor);
  }
}

/// Upstream's models let `scf.index_switch` and loops write to read-only
/// buffers, and take exponential time on nested loops.
static void convertToBuffers(Operation *controlFlow) {
  passBuffers(controlFlow);
  for (Region &region : controlFlow->getRegions()) {
    for (Block &block : region) {
      receiveBuffers(block.getArguments());
      passBuffers(block.getTerminator());
    }
  }
  receiveBuffers(controlFlow->getResults());
}

/// Upstream takes an output that the body does not read to be overwritten.
static void copyPartialOutputs(linalg::LinalgOp op) {
  OpBuilder builder(op);
  for (OpOperand &init : op.getDpsInitsMutable())
    if (auto type = dyn_cast<RankedTensorType>(init.get().getType());
        type && writesPartially(op, init) &&
        !op.payloadUsesValueFromOperand(&init))
      init.set(bufferization::AllocTensorOp::create(builder, op.getLoc(), type,
                                                    ValueRange(), init.get()));
}

/// Upstream's analysis is cubic in the length of a chain of in-place updates.
static void cutLongChain(DestinationStyleOpInterface op,
                         DenseMap<Value, unsigned> &chainLengths) {

  for (OpResult result : op->getResults()) {
    OpOperand *init = op.getTiedOpOperand(result);
    unsigned length = chainLengths.lookup(init->get());
    if (length >= CompileBudget::kMaxInPlaceChainLength &&
        init->get().hasOneUse()) {
      OpBuilder builder(op);
      init->set(adoptBuffer(builder, takeBuffer(builder, init->get()),
                            result.getType()));
      length = 0;
    }
    chainLengths[result] = length + 1;
  }
}

namespace {
struct PrepareBufferizationPass
    : reblock::impl::PrepareBufferizationPassBase<PrepareBufferizationPass> {
  void runOnOperation() override {
    DenseMap<Value, unsigned> chainLengths;
    for (Operation *op : getOpsWithin(getOperation())) {
      if (isa<scf::ExecuteRegionOp, scf::ForOp, scf::IfOp, scf::IndexSwitchOp,
              scf::WhileOp>(op) &&
          llvm::none_of(op->getResultTypes(),
                        llvm::IsaPred<UnrankedTensorType>))
        convertToBuffers(op);
      if (auto structured = dyn_cast<linalg::LinalgOp>(op))
        copyPartialOutputs(structured);
      if (isa<linalg::LinalgOp, tensor::InsertOp, tensor::InsertSliceOp>(op))
        cutLongChain(cast<DestinationStyleOpInterface>(op), chainLengths);
      if (!isa<bufferization::BufferizableOpInterface>(op) &&
          llvm::any_of(
              llvm::concat<Value>(ValueRange(op->getOperands()),
                                  ValueRange(op->getResults())),
              [](Value value) { return isa<TensorType>(value.getType()); })) {
        op->emitOpError(
            "cannot be compiled: it has no lowering to buffers; write "
            "it as a linalg.generic");
        return signalPassFailure();
      }
    }
  }
};
} // namespace
