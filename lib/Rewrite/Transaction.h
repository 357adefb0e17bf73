//===- Transaction.h - A change that is kept only if it gains ---*- C++ -*-===//

#ifndef REBLOCK_REWRITE_TRANSACTION_H
#define REBLOCK_REWRITE_TRANSACTION_H

#include "Exporter.h"

namespace mlir::reblock {

/// The state of one round of rewrites on a function.
class RewriteContext {
public:
  RewriteContext(func::FuncOp function, Target &target)
      : function(function), target(target), shadow(function),
        exporter(shadow, target) {}

  /// Visits each op that the function has now, unless a rewrite erases it
  /// first.
  void forEachOp(function_ref<void(Operation *)> visit);
  /// Unlinks `op`, and then the constants that only it has used.
  void erase(Operation *op);
  /// Notes why a rewrite at `op` was not made.
  void decline(Operation *op, StringRef rewrite, const Twine &reason) {
    declined.push_back({op->getLoc(), rewrite, reason.str()});
  }

  struct Declined {
    Location loc;
    StringRef rewrite;
    std::string reason;
  };

  func::FuncOp function;
  Target &target;
  ShadowFunction shadow;
  Exporter exporter;
  std::vector<Declined> declined;
  bool hasChanged = false;

private:
  /// Erased ops stay here, so that lists of ops can tell them.
  Block erased;
};

/// Unless it is committed, it leaves the function as it was.
class Transaction {
public:
  enum class Policy : uint8_t {
    /// Fewer elements written or fewer ops, and no more of either.
    Gain,
    /// No more ops.
    NoMoreOps,
    Always,
  };

  explicit Transaction(RewriteContext &context) : context(context) {}
  Transaction(const Transaction &) = delete;
  ~Transaction();

  /// Gives the uses of `original` to `replacement`, which may be null after a
  /// failed export. Then the commit fails.
  void replace(Value original, Value replacement);
  void replaceUse(OpOperand &use, Value replacement);
  /// Gives the uses of an image in the shadow to an equal one.
  void replaceImage(Value image, Value replacement);
  /// A remark at `op` names `rewrite`, with the ops that it saves.
  bool commit(Operation *op, StringRef rewrite, Policy policy = Policy::Gain);

  /// Why the commit has failed.
  std::string reason;

private:
  SetVector<Operation *> findDeadOps() const;
  void eraseUnusedNewOps();

  RewriteContext &context;
  /// The former value of each use that has changed.
  SmallVector<std::pair<OpOperand *, Value>> formerUses, formerImageUses;
  SmallVector<Value> replaced;
};

} // namespace mlir::reblock

#endif // REBLOCK_REWRITE_TRANSACTION_H
