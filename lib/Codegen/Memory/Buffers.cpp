//===- Buffers.cpp - Buffers in the host's code ---------------------------===//

#include "Buffers.h"

#include "mlir/Conversion/LLVMCommon/MemRefBuilder.h"
#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace mlir::reblock;

Value reblock::createBuffer(ExprEmitter &emitter, Value data,
                            ArrayRef<Expr> sizes, MemRefType type) {
  OpBuilder &builder = emitter.getBuilder();
  Location loc = emitter.getLoc();
  LLVMTypeConverter converter(builder.getContext());
  auto descriptor =
      MemRefDescriptor::poison(builder, loc, converter.convertType(type));
  descriptor.setAllocatedPtr(builder, loc, data);
  descriptor.setAlignedPtr(builder, loc, data);
  descriptor.setConstantOffset(builder, loc, 0);
  auto emit = [&](const Expr &value) {
    return builder.createOrFold<arith::IndexCastOp>(loc, builder.getI64Type(),
                                                    emitter.emit(value));
  };
  for (auto [dim, size] : llvm::enumerate(sizes)) {
    descriptor.setSize(builder, loc, dim, emit(size));
    descriptor.setStride(builder, loc, dim,
                         emit(product(sizes.drop_front(dim + 1))));
  }
  return UnrealizedConversionCastOp::create(builder, loc, type,
                                            Value(descriptor))
      .getResult(0);
}

SmallVector<linalg::LinalgOp> reblock::collectBufferOps(RewriterBase &rewriter,
                                                        Operation *root) {
  // Upstream lowers a strided copy to a call into its runner library.
  root->walk([&](memref::CopyOp copy) {
    rewriter.setInsertionPoint(copy);
    rewriter.replaceOpWithNewOp<linalg::CopyOp>(copy, copy.getSource(),
                                                copy.getTarget());
  });
  SmallVector<linalg::LinalgOp> ops;
  root->walk([&](linalg::LinalgOp op) {
    if (op.hasPureBufferSemantics())
      ops.push_back(op);
  });
  return ops;
}
