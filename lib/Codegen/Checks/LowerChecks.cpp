//===- LowerChecks.cpp - Turns checks into branches -----------------------===//

#include "CheckOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "reblock/Codegen/Passes.h"
#include "llvm/ADT/StringExtras.h"

namespace mlir::reblock {
#define GEN_PASS_DEF_LOWERCHECKSPASS
#include "reblock/Codegen/Passes.h.inc"
} // namespace mlir::reblock

using namespace mlir;
using namespace mlir::reblock;

/// A `printf` format that prints `message`, with numbers for its last `count`
/// placeholders. The rest, such as a file's name, stays text.
static std::string toFormat(StringRef message, size_t count) {
  return replacePlaceholders(
      llvm::join(llvm::to_vector(llvm::split(message, '%')), "%%"), count,
      "%lld");
}

namespace {
class CheckLowering {
public:
  explicit CheckLowering(ModuleOp module)
      : symbols(module), builder(module.getContext()) {}

  void lower(Operation *op) {
    Location loc = op->getLoc();
    Block *before = op->getBlock(), *after = before->splitBlock(op);
    Block *failure = builder.createBlock(before->getParent());
    builder.setInsertionPointToEnd(before);
    cf::CondBranchOp::create(builder, loc, op->getOperand(0), after, failure);

    builder.setInsertionPointToEnd(failure);
    bool returns = before->getParentOp()->hasAttr(kReturnsMessageAttr);
    if (auto propagate = dyn_cast<check::PropagateOp>(op))
      func::ReturnOp::create(builder, loc, propagate.getMessage());
    else if (auto require = dyn_cast<check::RequireOp>(op))
      fail(loc, require.getMessage(), require.getNumbers(), returns);
    else
      fail(loc, cast<cf::AssertOp>(op).getMsg(), {}, returns);
    op->erase();
  }

private:
  static constexpr int64_t kBufferSize = 2048;

  /// Returns the message, or prints it and aborts.
  void fail(Location loc, StringRef message, ValueRange numbers, bool returns) {
    std::string format = toFormat(message, numbers.size());
    SmallVector<Value> arguments;
    if (returns)
      arguments = {getBuffer(loc), createInteger(loc, 64, kBufferSize),
                   createString(loc, format)};
    else
      arguments = {createInteger(loc, 32, /*standard error=*/2),
                   createString(loc, "error: " + format + "\n")};
    size_t numFixed = arguments.size();
    for (Value number : numbers)
      arguments.push_back(arith::IndexCastOp::create(
          builder, loc, builder.getI64Type(), number));
    call(loc, returns ? "snprintf" : "dprintf", arguments, numFixed);
    if (returns) {
      func::ReturnOp::create(builder, loc, arguments.front());
    } else {
      call(loc, "abort", {}, 0);
      LLVM::UnreachableOp::create(builder, loc);
    }
  }

  Value createInteger(Location loc, unsigned width, int64_t value) {
    return arith::ConstantIntOp::create(builder, loc, value, width);
  }

  LLVM::GlobalOp createGlobal(Location loc, StringRef name, StringRef bytes,
                              bool isConstant) {
    OpBuilder detached(builder.getContext());
    auto global = LLVM::GlobalOp::create(
        detached, loc,
        LLVM::LLVMArrayType::get(builder.getI8Type(), bytes.size()), isConstant,
        LLVM::Linkage::Private, name, builder.getStringAttr(bytes));
    symbols.insert(global);
    return global;
  }

  Value createString(Location loc, const std::string &text) {
    return LLVM::AddressOfOp::create(
        builder, loc,
        createGlobal(loc, "reblock_format" + std::to_string(numStrings++),
                     StringRef(text.c_str(), text.size() + 1), true));
  }

  /// Each thread has its own, so that calls can fail at the same time.
  Value getBuffer(Location loc) {
    if (!buffer) {
      buffer = createGlobal(loc, "reblock_message",
                            std::string(kBufferSize, '\0'), false);
      buffer.setThreadLocal_(true);
    }
    return LLVM::AddressOfOp::create(builder, loc, buffer);
  }

  /// Calls a C function, which is variadic if it has any parameters.
  void call(Location loc, StringRef name, ValueRange arguments,
            size_t numFixed) {
    auto function = symbols.lookup<LLVM::LLVMFuncOp>(name);
    if (!function) {
      OpBuilder detached(builder.getContext());
      Type result = numFixed != 0
                        ? Type(builder.getI32Type())
                        : LLVM::LLVMVoidType::get(builder.getContext());
      function = LLVM::LLVMFuncOp::create(
          detached, loc, name,
          LLVM::LLVMFunctionType::get(
              result,
              llvm::to_vector(arguments.take_front(numFixed).getTypes()),
              /*isVarArg=*/numFixed != 0));
      symbols.insert(function);
    }
    LLVM::CallOp::create(builder, loc, function, arguments);
  }

  SymbolTable symbols;
  OpBuilder builder;
  LLVM::GlobalOp buffer;
  unsigned numStrings = 0;
};

struct LowerChecksPass : reblock::impl::LowerChecksPassBase<LowerChecksPass> {
  void runOnOperation() override {
    SmallVector<Operation *> checks;
    getOperation().walk([&](Operation *op) {
      if (isCheck(op))
        checks.push_back(op);
    });
    CheckLowering lowering(getOperation());
    // Going backwards, each split of a block moves only a few ops.
    for (Operation *op : llvm::reverse(checks))
      lowering.lower(op);
  }
};
} // namespace
