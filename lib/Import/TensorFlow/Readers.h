//===- Readers.h - Reads TensorFlow's ops -----------------------*- C++ -*-===//
//
// TFLite shares the readers of the ops whose operands it has kept.
//
//===----------------------------------------------------------------------===//

#ifndef REBLOCK_TENSORFLOW_READERS_H
#define REBLOCK_TENSORFLOW_READERS_H

#include "../Builders/Blocks.h"
#include "../Builders/Reductions.h"
#include "../Builders/Slices.h"
#include "../Builders/Windows.h"
#include "../CommonReaders.h"

namespace mlir::reblock::tf {

// Blocks.cpp
Value importBatchND(OpReader &reader, Direction direction);
Value importBatch4D(OpReader &reader, Direction direction);
Value importDepth(OpReader &reader, Direction direction);
Value importPad(OpReader &reader);
/// Also requires that the value has rank 0.
Value importScalarPad(OpReader &reader);
Value importMirrorPad(OpReader &reader);
Value importMirrorPadGrad(OpReader &reader);

// Windows.cpp
Value importPatches(OpReader &reader, int64_t spatialRank);
Value importConvolution(OpReader &reader, int64_t spatialRank,
                        Convolution kind);
Value importTransposedConvolution(OpReader &reader, int64_t spatialRank);
Value importPooling(OpReader &reader, int64_t spatialRank, Pooling kind);
/// Operand `sizesIndex` has the result's shape, and `filter`
/// is as `buildTransposedConvolution` takes it.
Value transposeConvolution(OpReader &reader, Value input, Value filter,
                           unsigned sizesIndex,
                           const WindowAttributes &attributes);

// Resize.cpp
enum class Interpolation : uint8_t { Nearest, Linear };
Value importResize(OpReader &reader, Interpolation interpolation);

// Movement.cpp
Value importTranspose(OpReader &reader);
Value importReshape(OpReader &reader);
Value importExpandDims(OpReader &reader);
Value importSqueeze(OpReader &reader);
Value importSlice(OpReader &reader);
/// With `masksIndex`, `begin_mask` also applies to an index.
Value importStridedSlice(OpReader &reader, bool masksIndex);
Value importUnpack(OpReader &reader);
Value importSplit(OpReader &reader);
Value importSplitV(OpReader &reader);
Value importReverse(OpReader &reader);
Value importBroadcast(OpReader &reader);
Value importFill(OpReader &reader);
Value importZerosLike(OpReader &reader);
Value importOnesLike(OpReader &reader);
Value importRoll(OpReader &reader);
Value importShape(OpReader &reader);
Value importRank(OpReader &reader);
Value importPack(OpReader &reader);
Value importConcat(OpReader &reader);
Value importGather(OpReader &reader);
Value importGatherND(OpReader &reader);
Value importScatterUpdate(OpReader &reader);
/// A gather whose axis has been read elsewhere.
Value gatherAlong(OpReader &reader, int64_t axis);

// Arithmetic.cpp
Value importBiasAdd(OpReader &reader);
Value importElu(OpReader &reader);
Value importLeakyRelu(OpReader &reader);
Value importBatchNorm(OpReader &reader);
Value importCheckedCast(OpReader &reader);
/// A condition of rank 1 chooses along the first dimension.
Value importRowSelect(OpReader &reader);
Value importReduction(OpReader &reader, Reduction kind);
Value importSoftmax(OpReader &reader, Softmax kind);
Value importMatmul(OpReader &reader);
Value importBatchMatmul(OpReader &reader);

} // namespace mlir::reblock::tf

#endif // REBLOCK_TENSORFLOW_READERS_H
