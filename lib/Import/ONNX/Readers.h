//===- Readers.h - Reads ONNX's ops -----------------------------*- C++ -*-===//

#ifndef REBLOCK_IMPORT_ONNX_READERS_H
#define REBLOCK_IMPORT_ONNX_READERS_H

#include "../Builders/Blocks.h"
#include "../Builders/Reductions.h"
#include "../Builders/Windows.h"
#include "../CommonReaders.h"

namespace mlir::reblock::onnx {

// ONNX.cpp
/// The attribute `onnx.opset` of the module. Without it, ops have their latest
/// form.
int64_t getOpset(Operation *op);
/// A list that is an attribute in early opsets, and operand `index` in later
/// ones.
SmallVector<int64_t> getAxesList(OpReader &reader, unsigned index);

// Movement.cpp
Value importLiteral(OpReader &reader);
Value importConstantOfShape(OpReader &reader);
Value importShape(OpReader &reader);
Value importDepth(OpReader &reader, Direction direction);
Value importPad(OpReader &reader);
Value importTranspose(OpReader &reader);
Value importReshape(OpReader &reader);
Value importFlatten(OpReader &reader);
Value importSqueeze(OpReader &reader);
Value importUnsqueeze(OpReader &reader);
Value importSlice(OpReader &reader);
Value importSplit(OpReader &reader);
Value importConcat(OpReader &reader);
Value importExpand(OpReader &reader);
Value importGather(OpReader &reader);
Value importGatherElements(OpReader &reader);
Value importGatherND(OpReader &reader);
Value importScatterElements(OpReader &reader);
Value importScatterND(OpReader &reader);
Value importTrilu(OpReader &reader);

// Arithmetic.cpp
Value importBatchNorm(OpReader &reader);
Value importClip(OpReader &reader);
Value importDropout(OpReader &reader);
Value importGelu(OpReader &reader);
Value importGemm(OpReader &reader);
Value importGlobalPooling(OpReader &reader, Reduction kind);
Value importIsInf(OpReader &reader);
Value importLayerNorm(OpReader &reader);
Value importMatmul(OpReader &reader);
Value importMean(OpReader &reader);
Value importMod(OpReader &reader);
Value importPow(OpReader &reader);
Value importReduction(OpReader &reader, Reduction kind);
Value importSoftmax(OpReader &reader, Softmax kind);

// Windows.cpp
Value importConvolution(OpReader &reader);
Value importTransposedConvolution(OpReader &reader);
Value importPooling(OpReader &reader, Pooling kind);
Value importCol2Im(OpReader &reader);

// Resize.cpp
Value importResize(OpReader &reader);

} // namespace mlir::reblock::onnx

#endif // REBLOCK_IMPORT_ONNX_READERS_H
