//===- CheckLegality.cpp - Reports what the pipelines lack ----------------===//

#include "SupportedOps.h"
#include "Utils/AffineExprs.h"
#include "Utils/BufferUses.h"
#include "Utils/DeadOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Quant/IR/Quant.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "reblock/Dialect/Reblock.h"
#include "reblock/Legalize/Passes.h"
#include "llvm/ADT/TypeSwitch.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::reblock {
#define GEN_PASS_DEF_CHECKLEGALITYPASS
#include "reblock/Legalize/Passes.h.inc"
} // namespace mlir::reblock

using namespace mlir;
using namespace mlir::reblock;

/// Why an op cannot be compiled, and what to do about it.
using Problem = std::optional<std::string>;

static bool isInDialect(Operation *op, ArrayRef<StringRef> dialects) {
  return llvm::is_contained(dialects, op->getName().getDialectNamespace());
}

static bool isLLVMType(Type type) {
  return type.getDialect().getNamespace() == "llvm";
}

static bool takesUnrankedTensors(Operation *op) {
  return isInDialect(op, {"func"}) ||
         isa<scf::IfOp>(isa<scf::YieldOp>(op) ? op->getParentOp() : op) ||
         isa<tensor::CastOp, tensor::DimOp, tensor::RankOp>(op);
}

static bool computesOnFloats(Operation *op) {
  return isInDialect(op, {"arith", "math"}) &&
         !isa<arith::BitcastOp, arith::ConstantOp, arith::SelectOp>(op);
}

static Problem checkElementType(Operation *op, Type element) {
  if (isa<quant::QuantizedType>(element))
    return llvm::formatv("elements of type '{0}' can only be moved; convert "
                         "them to integers with quant.scast",
                         element);
  if (!element.isIntOrIndexOrFloat() &&
      !isa<ComplexType, FunctionType, VectorType>(element) &&
      !isLLVMType(element))
    return llvm::formatv("expected numbers, but got type '{0}'", element);
  if (isa<FloatType>(element) && computesOnFloats(op) &&
      (element.getIntOrFloatBitWidth() < 16 || isa<FloatTF32Type>(element)))
    return llvm::formatv("elements of type '{0}' can only be moved; compute on "
                         "f16, bf16 or f32 instead",
                         element);
  return std::nullopt;
}

static Problem checkType(Operation *op, Type type) {
  if (isa<UnrankedTensorType>(type) && !takesUnrankedTensors(op))
    return llvm::formatv("the rank of '{0}' is unknown; give it a ranked type",
                         type);
  if (auto tensor = dyn_cast<RankedTensorType>(type);
      tensor && tensor.getEncoding())
    return llvm::formatv("'{0}' has an encoding; use a dense tensor", type);
  if (auto buffer = dyn_cast<MemRefType>(type)) {
    if (buffer.getMemorySpace())
      return llvm::formatv("'{0}' has a memory space; use the default one",
                           type);
    if (!buffer.isStrided())
      return llvm::formatv("the layout of '{0}' is not strided; run "
                           "--normalize-memrefs first",
                           type);
  }
  if (auto vector = dyn_cast<VectorType>(type); vector && vector.isScalable())
    return llvm::formatv("'{0}' is scalable; use a fixed length", type);
  Type element = getElementTypeOrSelf(type);
  // LLVM packs the bits of a vector, but gives each scalar whole bytes.
  if (isa<TensorType, BaseMemRefType>(type) && isInDialect(op, {"vector"}) &&
      element.isIntOrFloat() &&
      element.getIntOrFloatBitWidth() != 8 * getElementBytes(element))
    return llvm::formatv("elements of type '{0}' have another layout in a "
                         "vector than in memory; access them one by one",
                         element);
  return checkElementType(op, element);
}

static Problem checkTypes(Operation *op) {
  SetVector<Type> types(llvm::from_range, op->getOperandTypes());
  types.insert_range(op->getResultTypes());
  for (Type type : types)
    if (Problem problem = checkType(op, type))
      return problem;
  return std::nullopt;
}

static Problem checkIsNotWritten(Value buffer) {
  if (Operation *write = findWrite(buffer))
    return llvm::formatv("its buffer is read-only, but '{0}' writes it; write "
                         "to a copy",
                         write->getName());
  return std::nullopt;
}

static Problem checkCast(UnrealizedConversionCastOp op) {
  if (op->getNumOperands() == 1 && op->getNumResults() == 1) {
    Type from = op.getOperand(0).getType(), to = op.getResult(0).getType();
    if (getArithmeticType(from) == getArithmeticType(to) || isLLVMType(from) ||
        isLLVMType(to))
      return std::nullopt;
  }
  return "it may only change a scalar's signedness; finish the conversion "
         "that left it, or use tensor.bitcast";
}

static Problem checkAttributesAndOperands(Operation *op,
                                          SymbolTableCollection &symbols) {
  auto require = [](bool holds, StringRef problem) {
    return holds ? std::nullopt : Problem(problem);
  };
  return TypeSwitch<Operation *, Problem>(op)
      .Case<UnrealizedConversionCastOp>(checkCast)
      .Case([&](arith::TruncFOp round) {
        return require(
            round.getRoundingmode().value_or(
                arith::RoundingMode::to_nearest_even) ==
                arith::RoundingMode::to_nearest_even,
            "it only rounds to_nearest_even; remove its rounding mode");
      })
      .Case([&](linalg::LinalgOp structured) {
        if (!hasPositiveDivisors(structured.getLoopsToShapesMap()))
          return Problem(
              "an indexing map divides by a number that is not positive");
        return require(structured.hasPureTensorSemantics() ||
                           structured.hasPureBufferSemantics(),
                       "it mixes tensors and buffers; use only one kind");
      })
      .Case([&](linalg::SoftmaxOp softmax) {
        return require(
            softmax.hasPureTensorSemantics() &&
                isa<FloatType>(getElementTypeOrSelf(softmax.getInput())),
            "it is supported on tensors of floats; convert its operands");
      })
      .Case([&](scf::ExecuteRegionOp execute) {
        return require(llvm::all_of(execute.getRegion(),
                                    [&](Block &block) {
                                      return llvm::none_of(
                                          block.getArgumentTypes(),
                                          llvm::IsaPred<TensorType>);
                                    }),
                       "its blocks take tensors; use structured control flow");
      })
      .Case([&](bufferization::ToBufferOp buffer) {
        return buffer.getReadOnly() ? checkIsNotWritten(buffer) : std::nullopt;
      })
      .Case([&](memref::GetGlobalOp buffer) {
        auto global = symbols.lookupNearestSymbolFrom<memref::GlobalOp>(
            buffer, buffer.getNameAttr());
        return global.getConstant() ? checkIsNotWritten(buffer) : std::nullopt;
      })
      .Default([&](Operation *) {
        return require(!needsLowering(op) ||
                           !(op->getParentOfType<linalg::LinalgOp>() ||
                             op->getParentOfType<tensor::GenerateOp>() ||
                             op->getParentOfType<tensor::PadOp>()),
                       "it is in the scalar body of another op; move it out");
      });
}

namespace {
struct CheckLegalityPass
    : reblock::impl::CheckLegalityPassBase<CheckLegalityPass> {
  void runOnOperation() override {
    markAllAnalysesPreserved();
    SymbolTableCollection symbols;
    DenseSet<OperationName> reported;
    getOperation()->walk<WalkOrder::PreOrder>([&](Operation *op) {
      // The op beside it, which needs the quantized type, is reported instead.
      if (op == getOperation() || isa<quant::StorageCastOp>(op))
        return WalkResult::advance();
      if (!isSupportedOp(op) && !isLive(op))
        return WalkResult::skip();
      Problem problem = isSupportedOp(op) ? checkTypes(op).or_else([&] {
        return checkAttributesAndOperands(op, symbols);
      })
                                          : getUnsupportedOpAdvice(op).str();
      if (!problem)
        return WalkResult::advance();
      if (reported.insert(op->getName()).second)
        op->emitOpError("cannot be compiled: ") << *problem;
      signalPassFailure();
      return WalkResult::skip();
    });
  }
};
} // namespace
