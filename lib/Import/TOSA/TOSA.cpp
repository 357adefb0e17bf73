//===- TOSA.cpp - TOSA's ops ----------------------------------------------===//

#include "../Builders/Concat.h"
#include "../Builders/Slices.h"
#include "../CommonReaders.h"
#include "Lowering.h"
#include "mlir/Conversion/TosaToArith/TosaToArith.h"
#include "mlir/Conversion/TosaToLinalg/TosaToLinalg.h"
#include "mlir/Conversion/TosaToSCF/TosaToSCF.h"
#include "mlir/Conversion/TosaToTensor/TosaToTensor.h"
#include "mlir/Dialect/Tosa/IR/TosaOps.h"
#include "mlir/Dialect/Tosa/Transforms/Passes.h"
#include "mlir/Dialect/Tosa/Utils/ConversionUtils.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;
using namespace mlir::reblock;

bool reblock::isTosaOp(Operation *op) {
  return isa_and_present<tosa::TosaDialect>(op->getDialect());
}

void reblock::buildTosaLowering(OpPassManager &passes) {
  passes.addPass(tosa::createTosaOptionalDecompositionsPass());
  // Our convolutions are vectorized along the filter's last dimension.
  passes.addPass(
      tosa::createTosaToLinalgNamed({.preferConv2DKernelLayoutHWCF = true}));
  passes.addPass(tosa::createTosaToLinalg());
  passes.addPass(createTosaToSCFPass());
  passes.addPass(createTosaToArithPass({.includeApplyRescale = true}));
  passes.addPass(createTosaToTensorPass());
  // This erases the constant shapes.
  passes.addPass(createCSEPass());
}

static Value importTosaConcat(OpReader &reader) {
  SmallVector<Value> operands = reader.getTensors();
  return buildJoin(reader, operands, reader.getInteger("axis"),
                   /*isNewAxis=*/false);
}

static Value importTosaPad(OpReader &reader) {
  Value source = reader.getTensor(0);
  SmallVector<int64_t> amounts;
  if (!source || !isTosaOp(reader.getOp()) ||
      !tosa::getConstShapeValues(reader.getOp()->getOperand(1).getDefiningOp(),
                                 amounts) ||
      llvm::is_contained(amounts, -1))
    return reader.reportUnsupportedOp("its paddings are not constants");
  std::array<SmallVector<OpFoldResult>, 2> sides;
  for (auto [index, amount] : llvm::enumerate(amounts))
    sides[index % 2].push_back(reader.emit(amount));
  return reader.create<PadOp>(
      source, sides[0], sides[1], PadMode::Constant,
      reader.getScalar(2, getElementTypeOrSelf(source)));
}

static Value importTosaReverse(OpReader &reader) {
  Value source = reader.getTensor(0);
  return buildReverse(reader, source, reader.getInteger("axis"));
}

/// Upstream would hide these in insertions and loops. It lowers the other
/// movement ops to ops that have index maps.
const Framework &reblock::getTosaFramework() {
  static constexpr OpEntry kOps[] = {{"tosa.concat", importTosaConcat},
                                     {"tosa.pad", importTosaPad},
                                     {"tosa.reverse", importTosaReverse}};
  static constexpr StringLiteral kDialects[] = {"tosa"};
  static constexpr Framework kFramework{kDialects, {kOps}, /*markers=*/{}};
  return kFramework;
}
