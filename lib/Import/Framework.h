//===- Framework.h - What the import knows of a framework -------*- C++ -*-===//

#ifndef REBLOCK_FRAMEWORK_H
#define REBLOCK_FRAMEWORK_H

#include "OpReader.h"

namespace mlir::reblock {

/// Returns the replacement of one result, or null once the reader has recorded
/// why there is none.
using ImportFn = Value (*)(OpReader &);

/// Binds the trailing arguments of an import function.
template <auto Function, auto... Arguments>
Value with(OpReader &reader) {
  return Function(reader, Arguments...);
}

struct OpEntry {
  StringLiteral name;
  ImportFn import;
  /// Whether each result is imported, rather than only the first.
  bool isVariadic = false;
};

/// What a rewrite may assume about an op.
enum class Role : uint8_t {
  /// It only moves data, or makes a constant or a shape.
  Movement,
  /// It treats each position alike, and broadcasts as NumPy does.
  Pointwise,
  /// It is a convolution or a pooling.
  Window,
  Other,
};

struct Framework {
  /// Returns null if the op is not known.
  const OpEntry *findOp(StringRef name, Role *role = nullptr) const;

  ArrayRef<StringLiteral> dialects;
  /// The ops of each role.
  std::array<ArrayRef<OpEntry>, 4> ops;
  /// Ops that only mark something, and are erased once nothing uses them.
  ArrayRef<StringLiteral> markers;
  /// What to do about an op that is not in `ops`, if anything is known.
  std::optional<StringRef> (*getAdvice)(StringRef opName) = nullptr;
  /// Whether the framework prints a wrong result type for `op`, and derives
  /// later types from that one.
  bool (*hasWrongType)(Operation *op) = nullptr;
  /// Why `op` cannot be imported, if so.
  std::optional<std::string> (*findObstacle)(Operation *op) = nullptr;
};

const Framework &getOnnxFramework();
const Framework &getStableHloFramework();
const Framework &getTensorFlowFramework();
const Framework &getTFLiteFramework();
const Framework &getTosaFramework();

/// Returns null unless `op` is of a framework's dialect.
const Framework *findFramework(Operation *op);

/// Builds the replacement of the result of `reader` before its op, with the
/// declared type. Returns null once `reader` has recorded why there is none.
Value importResult(OpReader &reader, const OpEntry &entry);

} // namespace mlir::reblock

#endif // REBLOCK_FRAMEWORK_H
