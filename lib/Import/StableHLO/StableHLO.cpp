//===- StableHLO.cpp - StableHLO's ops ------------------------------------===//

#include "Readers.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ScopedPrinter.h"

using namespace mlir;
using namespace mlir::reblock;

SmallVector<int64_t> stablehlo::getField(OpReader &reader, StringRef attribute,
                                         StringRef field) {
  Attribute value = reader.getOp()->getAttr(attribute);
  if (!value) {
    reader.reportInvalidOp({"expected an attribute '" + attribute + "'"});
    return {};
  }
  std::string printed = llvm::to_string(value);
  StringRef text = StringRef(printed).split(field).second.ltrim("= ");
  text = text.consume_front("[") ? text.split(']').first
                                 : text.take_while(llvm::isDigit);
  SmallVector<StringRef> entries;
  text.split(entries, ',', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
  return llvm::map_to_vector(entries, [&](StringRef entry) {
    int64_t number = 0;
    if (!llvm::to_integer(entry.trim(), number))
      reader.reportInvalidOp(
          {"expected integers in '" + field + "', but got " + text});
    return number;
  });
}

SmallVector<Expr> stablehlo::getResultSizes(OpReader &reader) {
  if (reader.getResultType().hasStaticShape())
    return llvm::to_vector_of<Expr>(reader.getResultType().getShape());
  reader.reportInvalidOp({"expected a result of static shape, but got " +
                          llvm::to_string(reader.getResultType())});
  return {};
}

/// Its operands are the lower bound, the tensor and the upper bound.
static Scalar clampBetween(Scalar low, Scalar x, Scalar high) {
  return scalar::min(scalar::max(x, low), high);
}

static Scalar fuseMultiplyAdd(Scalar lhs, Scalar rhs, Scalar addend) {
  return lhs.apply<math::FmaOp>(rhs, addend);
}

namespace mlir::reblock::stablehlo {

static constexpr OpEntry kMovementOps[] = {
    {"stablehlo.broadcast_in_dim", importBroadcast},
    {"stablehlo.concatenate", importConcat},
    {"stablehlo.constant", importConstant},
    {"stablehlo.dynamic_broadcast_in_dim", importBroadcast},
    {"stablehlo.dynamic_iota", importIota},
    {"stablehlo.dynamic_reshape", importReshape},
    {"stablehlo.dynamic_slice", importDynamicSlice},
    {"stablehlo.dynamic_update_slice", importUpdateSlice},
    {"stablehlo.gather", importGather},
    {"stablehlo.get_dimension_size", importDimensionSize},
    {"stablehlo.iota", importIota},
    {"stablehlo.pad", importPad},
    {"stablehlo.reshape", importReshape},
    {"stablehlo.reverse", importReverse},
    {"stablehlo.slice", importSlice},
    {"stablehlo.transpose", importTranspose},
};

static constexpr OpEntry kPointwiseOps[] = {
    {"stablehlo.abs", importUnary<buildAbs>},
    {"stablehlo.add", importBinary<Arithmetic::Add>},
    {"stablehlo.and", importBitwise<arith::AndIOp>},
    {"stablehlo.atan2", importMath<math::Atan2Op>},
    {"stablehlo.batch_norm_inference", importBatchNorm},
    {"stablehlo.cbrt", importMath<math::CbrtOp>},
    {"stablehlo.ceil", importMath<math::CeilOp>},
    {"chlo.acos", importMath<math::AcosOp>},
    {"chlo.acosh", importMath<math::AcoshOp>},
    {"chlo.asin", importMath<math::AsinOp>},
    {"chlo.asinh", importMath<math::AsinhOp>},
    {"chlo.atan", importMath<math::AtanOp>},
    {"chlo.atanh", importMath<math::AtanhOp>},
    {"chlo.cosh", importMath<math::CoshOp>},
    {"chlo.erf", importMath<math::ErfOp>},
    {"chlo.erfc", importMath<math::ErfcOp>},
    {"chlo.sinh", importMath<math::SinhOp>},
    {"chlo.square", importFormula<scalar::square, Domain::Reals>},
    {"stablehlo.clamp", importFormula<clampBetween, Domain::Reals>},
    {"stablehlo.compare", importCompare},
    {"stablehlo.convert", importCast},
    {"stablehlo.cosine", importMath<math::CosOp>},
    {"stablehlo.divide", importBinary<Arithmetic::Div>},
    {"stablehlo.exponential", importMath<math::ExpOp>},
    {"stablehlo.exponential_minus_one", importMath<math::ExpM1Op>},
    {"stablehlo.floor", importMath<math::FloorOp>},
    {"stablehlo.fma", importFormula<fuseMultiplyAdd>},
    {"stablehlo.is_finite", importFormula<scalar::isFinite, Domain::FloatTest>},
    {"stablehlo.log", importMath<math::LogOp>},
    {"stablehlo.log_plus_one", importMath<math::Log1pOp>},
    {"stablehlo.logistic", importFormula<scalar::sigmoid>},
    {"stablehlo.maximum", importBinary<Arithmetic::Max>},
    {"stablehlo.minimum", importBinary<Arithmetic::Min>},
    {"stablehlo.multiply", importBinary<Arithmetic::Mul>},
    {"stablehlo.negate", importUnary<buildNeg>},
    {"stablehlo.not", importFormula<scalar::invert, Domain::Bits>},
    {"stablehlo.or", importBitwise<arith::OrIOp>},
    {"stablehlo.power", importMath<math::PowFOp>},
    {"stablehlo.remainder", importBinary<Arithmetic::Rem>},
    {"stablehlo.round_nearest_afz", importMath<math::RoundOp>},
    {"stablehlo.round_nearest_even", importMath<math::RoundEvenOp>},
    {"stablehlo.rsqrt", importFormula<scalar::rsqrt>},
    {"stablehlo.select", importSelect},
    {"stablehlo.sign", importFormula<scalar::sign, Domain::Reals>},
    {"stablehlo.sine", importMath<math::SinOp>},
    {"stablehlo.sqrt", importMath<math::SqrtOp>},
    {"stablehlo.subtract", importBinary<Arithmetic::Sub>},
    {"stablehlo.tan", importMath<math::TanOp>},
    {"stablehlo.tanh", importMath<math::TanhOp>},
    {"stablehlo.xor", importBitwise<arith::XOrIOp>},
};

static constexpr OpEntry kOtherOps[] = {
    {"stablehlo.convolution", importConvolution},
    {"stablehlo.dot_general", importDot},
    {"stablehlo.reduce", importReduce},
    {"stablehlo.reduce_window", importReduceWindow},
};

} // namespace mlir::reblock::stablehlo

const Framework &reblock::getStableHloFramework() {
  static constexpr StringLiteral kDialects[] = {"stablehlo", "chlo"};
  static constexpr Framework kFramework{
      kDialects,
      {stablehlo::kMovementOps, stablehlo::kPointwiseOps, ArrayRef<OpEntry>(),
       stablehlo::kOtherOps},
      /*markers=*/{}};
  return kFramework;
}
