//===- Calls.cpp - Inlines calls, whatever ops they hold ------------------===//

#include "Utils/Calls.h"

#include "mlir/Analysis/CallGraph.h"
#include "mlir/IR/IRMapping.h"
#include "llvm/ADT/SCCIterator.h"

using namespace mlir;
using namespace mlir::reblock;

namespace {
class CallInliner {
public:
  explicit CallInliner(ModuleOp module) : module(module), symbols(module) {
    const CallGraph graph(module);
    // Callees come before their callers.
    for (auto it = llvm::scc_begin(&graph); !it.isAtEnd(); ++it) {
      CallGraphNode *node = it->front();
      auto function = node->isExternal()
                          ? nullptr
                          : dyn_cast<func::FuncOp>(
                                node->getCallableRegion()->getParentOp());
      if (function && !it.hasCycle() && function.getBody().hasOneBlock() &&
          isa<func::ReturnOp>(function.front().back())) {
        uint64_t opCount = llvm::SaturatingAdd(countOwnOps(function),
                                               countInlinedOps(function));
        opCounts[function] = opCount;
      }
    }
  }

  LogicalResult inlineInto(func::FuncOp function, uint64_t maxOpCount) {
    if (uint64_t opCount = countInlinedOps(function); opCount > maxOpCount)
      return function.emitOpError("expected its calls to expand to at most ")
             << maxOpCount << " ops, but got " << opCount;
    SmallVector<func::CallOp> worklist;
    collectCalls(function, worklist);
    while (!worklist.empty())
      inlineCall(worklist.pop_back_val(), worklist);
    return success();
  }

  LogicalResult inlineAll(uint64_t maxOpCount) {
    // Working from the callers that stay clones each op only once.
    SetVector<func::FuncOp> helpers = findHelpers();
    for (auto function : module.getOps<func::FuncOp>())
      if (!helpers.contains(function) &&
          failed(inlineInto(function, maxOpCount)))
        return failure();
    for (func::FuncOp helper : helpers)
      helper.erase();
    return success();
  }

private:
  /// Null unless the callee can be inlined.
  func::FuncOp getCallee(func::CallOp call) const {
    auto callee = symbols.lookup<func::FuncOp>(call.getCallee());
    return opCounts.contains(callee) ? callee : nullptr;
  }

  static uint64_t countOwnOps(func::FuncOp function) {
    uint64_t opCount = 0;
    function.walk([&](Operation *) { ++opCount; });
    return opCount;
  }

  uint64_t countInlinedOps(func::FuncOp function) const {
    uint64_t opCount = 0;
    function.walk([&](func::CallOp call) {
      opCount = llvm::SaturatingAdd(opCount, opCounts.lookup(getCallee(call)));
    });
    return opCount;
  }

  /// The private functions that inlining leaves unused.
  SetVector<func::FuncOp> findHelpers() {
    SetVector<func::FuncOp> helpers;
    module.walk([&](func::CallOp call) {
      if (func::FuncOp callee = getCallee(call); callee && callee.isPrivate())
        helpers.insert(callee);
    });
    module.walk([&](func::ConstantOp reference) {
      helpers.remove(symbols.lookup<func::FuncOp>(reference.getValue()));
    });
    return helpers;
  }

  void collectCalls(Operation *root, SmallVectorImpl<func::CallOp> &calls) {
    root->walk([&](func::CallOp call) {
      if (getCallee(call))
        calls.push_back(call);
    });
  }

  void inlineCall(func::CallOp call, SmallVectorImpl<func::CallOp> &worklist) {
    Block &body = getCallee(call).front();
    IRMapping mapping;
    mapping.map(body.getArguments(), call.getOperands());
    OpBuilder builder(call);
    for (Operation &op : llvm::drop_end(body))
      collectCalls(builder.clone(op, mapping), worklist);
    for (auto [result, returned] :
         llvm::zip(call.getResults(), body.back().getOperands()))
      result.replaceAllUsesWith(mapping.lookup(returned));
    call.erase();
  }

  ModuleOp module;
  SymbolTable symbols;
  /// For each function that can be inlined, its size with its own calls
  /// inlined.
  DenseMap<Operation *, uint64_t> opCounts;
};

} // namespace

LogicalResult reblock::inlineCalls(ModuleOp module, uint64_t maxOpCount) {
  return CallInliner(module).inlineAll(maxOpCount);
}

LogicalResult reblock::inlineCalls(func::FuncOp function, uint64_t maxOpCount) {
  return CallInliner(function->getParentOfType<ModuleOp>())
      .inlineInto(function, maxOpCount);
}
