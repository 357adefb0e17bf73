//===- Builders.h - Shared by the builders of all ops -----------*- C++ -*-===//

#ifndef REBLOCK_DIALECT_IR_BUILDERS_H
#define REBLOCK_DIALECT_IR_BUILDERS_H

#include "reblock/Dialect/Reblock.h"

namespace mlir::reblock {

/// A mixed list, as the generated builders take it.
struct SplitList {
  explicit SplitList(ArrayRef<OpFoldResult> mixed) {
    dispatchIndexOpFoldResults(mixed, values, constants);
  }

  SmallVector<Value> values;
  SmallVector<int64_t> constants;
};

/// Calls the generated builder, and infers the result type. Inference may fail
/// without aborting: the op then has its source's type, and does not verify.
template <typename OpTy, typename... Args>
void buildInferred(OpBuilder &builder, OperationState &state, Value source,
                   Args... args) {
  OpTy::build(builder, state, source.getType(), source, args...);
  SmallVector<Type> types;
  if (succeeded(OpTy::inferReturnTypes(builder.getContext(), std::nullopt,
                                       state.operands, /*attributes=*/{},
                                       state.getRawProperties(), {}, types)))
    state.types.assign(types);
}

} // namespace mlir::reblock

#endif // REBLOCK_DIALECT_IR_BUILDERS_H
