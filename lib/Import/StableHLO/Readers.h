//===- Readers.h - Reads StableHLO's ops ------------------------*- C++ -*-===//

#ifndef REBLOCK_IMPORT_STABLEHLO_READERS_H
#define REBLOCK_IMPORT_STABLEHLO_READERS_H

#include "../CommonReaders.h"

namespace mlir::reblock::stablehlo {

// StableHLO.cpp
/// Reads `field = [1, 2]` or `field = 1` from the printed form of an attribute,
/// which is opaque without the dialect. An absent field is an empty list.
SmallVector<int64_t> getField(OpReader &reader, StringRef attribute,
                              StringRef field);
/// The result's sizes, which must be static.
SmallVector<Expr> getResultSizes(OpReader &reader);

// Movement.cpp
Value importBroadcast(OpReader &reader);
Value importConcat(OpReader &reader);
Value importDimensionSize(OpReader &reader);
Value importDynamicSlice(OpReader &reader);
Value importGather(OpReader &reader);
Value importIota(OpReader &reader);
Value importPad(OpReader &reader);
Value importReshape(OpReader &reader);
Value importReverse(OpReader &reader);
Value importSlice(OpReader &reader);
Value importTranspose(OpReader &reader);
Value importUpdateSlice(OpReader &reader);
/// Puts `gaps` fills between the elements of each dimension, and then pads. A
/// negative amount crops.
Value padWithGaps(OpReader &reader, Value source, ArrayRef<int64_t> low,
                  ArrayRef<int64_t> high, ArrayRef<int64_t> gaps, Value fill);

// Arithmetic.cpp
Value importBatchNorm(OpReader &reader);
Value importCompare(OpReader &reader);
Value importConvolution(OpReader &reader);
Value importDot(OpReader &reader);
Value importReduce(OpReader &reader);
Value importReduceWindow(OpReader &reader);

} // namespace mlir::reblock::stablehlo

#endif // REBLOCK_IMPORT_STABLEHLO_READERS_H
