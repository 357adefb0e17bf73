//===- CommonReaders.h - Readers that all frameworks share ------*- C++ -*-===//

#ifndef REBLOCK_IMPORT_COMMONREADERS_H
#define REBLOCK_IMPORT_COMMONREADERS_H

#include "Builders/Broadcast.h"
#include "Builders/Casts.h"
#include "Builders/Contractions.h"
#include "Builders/Elementwise.h"
#include "Builders/Reshapes.h"
#include "Framework.h"

namespace mlir::reblock {

inline Value importIdentity(OpReader &reader) { return reader.getOperand(0); }

inline Value importConstant(OpReader &reader) {
  return buildConstant(reader, reader.getOp()->getAttr("value"));
}

inline Value importCast(OpReader &reader) {
  return buildCast(reader, reader.getTensor(0, reader.getSharedRank()),
                   reader.getResultType().getElementType());
}

/// Imports an op with one tensor operand, by a builder and its other arguments.
template <auto Build, auto... Arguments>
Value importUnary(OpReader &reader) {
  return Build(reader, reader.getTensor(0), Arguments...);
}

/// The arguments of `formula` are the op's operands, and then `parameters`.
template <typename... Scalars>
Value applyFormula(OpReader &reader, Scalar (*formula)(Scalars...),
                   ArrayRef<double> parameters,
                   Domain domain = Domain::Floats) {
  return buildPointwise(
      reader, domain, reader.getTensors(sizeof...(Scalars) - parameters.size()),
      [&](ArrayRef<Scalar> elements) {
        SmallVector<Scalar> arguments(elements);
        llvm::append_range(arguments, parameters);
        return [&]<size_t... Indices>(std::index_sequence<Indices...>) {
          return formula(arguments[Indices]...);
        }(std::index_sequence_for<Scalars...>());
      });
}

template <auto Formula, Domain OperandDomain = Domain::Floats>
Value importFormula(OpReader &reader) {
  return applyFormula(reader, Formula, {}, OperandDomain);
}

template <typename OpTy>
Value importMath(OpReader &reader) {
  if constexpr (OpTy::template hasTrait<OpTrait::OneOperand>())
    return importFormula<scalar::unary<OpTy>>(reader);
  else
    return importFormula<scalar::binary<OpTy>>(reader);
}

template <typename OpTy>
Value importBitwise(OpReader &reader) {
  return importFormula<scalar::binary<OpTy>, Domain::Bits>(reader);
}

template <Arithmetic Kind, Extremum ExtremumKind = Extremum::Propagating>
Value importBinary(OpReader &reader) {
  SmallVector<Value> operands = reader.getTensors(2);
  return buildBinary(reader, Kind, operands[0], operands[1], ExtremumKind);
}

/// The same for any number of operands.
template <Arithmetic Kind>
Value importVariadic(OpReader &reader) {
  SmallVector<Value> operands = reader.getTensors();
  Value result = operands.front();
  for (Value operand : llvm::drop_begin(operands))
    result = buildBinary(reader, Kind, result, operand);
  return result;
}

template <Scalar::Comparison Kind>
Value importComparison(OpReader &reader) {
  SmallVector<Value> operands = reader.getTensors(2);
  return buildComparison(reader, Kind, operands[0], operands[1]);
}

inline Value importSelect(OpReader &reader) {
  SmallVector<Value> operands = reader.getTensors(3);
  return buildSelect(reader, operands[0], operands[1], operands[2]);
}

inline Value importRange(OpReader &reader) {
  SmallVector<Value> operands = reader.getTensors(3);
  for (Value &operand : operands)
    operand = buildReshape(reader, operand, {});
  return requireSameElements(reader, operands)
             ? buildRange(reader, operands[0], operands[1], operands[2])
             : Value();
}

inline Value importTile(OpReader &reader) {
  Value source = reader.getTensor(0, reader.getSharedRank());
  return source ? buildRepeat(reader, source,
                              reader.getIntegers(1, "the repetition counts",
                                                 getRankOf(source)),
                              Repetition::Tile)
                : source;
}

inline Value importEinsum(OpReader &reader) {
  if (reader.getOp()->getNumOperands() != 2)
    return reader.reportUnsupportedOp(
        "only a product of two operands is supported");
  SmallVector<Value> operands = reader.getTensors();
  return buildEinsum(reader, reader.getString("equation"), operands[0],
                     operands[1]);
}

} // namespace mlir::reblock

#endif // REBLOCK_IMPORT_COMMONREADERS_H
