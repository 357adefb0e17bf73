//===- Entry.cpp - The function that is compiled --------------------------===//

#include "Entry.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::reblock;

FailureOr<func::FuncOp> reblock::findEntry(ModuleOp module, StringRef name) {
  func::FuncOp function;
  SmallVector<StringRef> names;
  for (auto candidate : module.getOps<func::FuncOp>()) {
    if (candidate.isExternal())
      continue;
    if (candidate.isPublic())
      names.push_back(candidate.getName());
    if (name.empty() ? candidate.isPublic() : candidate.getName() == name)
      function = candidate;
  }
  if (!function || (name.empty() && names.size() != 1)) {
    InFlightDiagnostic error = module.emitError();
    if (name.empty())
      error << "expected one public function, but found " << names.size();
    else
      error << "there is no function '" << name << "'";
    if (!names.empty())
      error << "; choose with --entry from " << llvm::join(names, ", ");
    return error;
  }
  return function;
}

/// Upstream's `--symbol-dce` gives up at an unregistered op that has a region.
void reblock::isolateEntry(ModuleOp module, func::FuncOp entry) {
  for (auto function : module.getOps<func::FuncOp>())
    function.setPrivate();
  entry.setPublic();
  SetVector<Operation *> used;
  for (Operation &op : module)
    if (auto symbol = dyn_cast<SymbolOpInterface>(op);
        !symbol || !symbol.isPrivate())
      used.insert(&op);
  SymbolTable symbols(module);
  auto addSymbol = [&](SymbolRefAttr reference) {
    if (Operation *symbol = symbols.lookup(reference.getRootReference()))
      used.insert(symbol);
  };
  for (size_t index = 0; index < used.size(); ++index)
    used[index]->walk([&](Operation *op) {
      op->getAttrDictionary().walk(addSymbol);
      // The dictionary of an unregistered op lacks its properties.
      if (Attribute properties = op->getPropertiesAsAttribute())
        properties.walk(addSymbol);
    });
  for (Operation &op : llvm::make_early_inc_range(module))
    if (!used.contains(&op))
      op.erase();
}

static void refineArgument(func::FuncOp function, unsigned index,
                           RankedTensorType type) {
  function.getContext()->loadDialect<tensor::TensorDialect>();
  BlockArgument argument = function.getArgument(index);
  auto builder = OpBuilder::atBlockBegin(&function.front());
  auto cast = tensor::CastOp::create(builder, argument.getLoc(),
                                     argument.getType(), argument);
  argument.replaceAllUsesExcept(cast, cast);
  argument.setType(type);
  function.setType(builder.getFunctionType(function.front().getArgumentTypes(),
                                           function.getResultTypes()));
}

SmallVector<int64_t> reblock::getRefinedShape(Type elementType,
                                              ArrayRef<int64_t> shape) {
  if (shape.size() == 1 && elementType.isSignlessInteger())
    return llvm::to_vector(shape);
  return SmallVector<int64_t>(shape.size(), ShapedType::kDynamic);
}

void reblock::refineArguments(func::FuncOp function,
                              ArrayRef<ArrayRef<int64_t>> shapes) {
  for (auto [index, shape] : llvm::enumerate(shapes))
    if (auto declared =
            dyn_cast<UnrankedTensorType>(function.getArgumentTypes()[index]))
      refineArgument(
          function, index,
          declared.clone(getRefinedShape(declared.getElementType(), shape)));
}

LogicalResult reblock::resolveRanks(func::FuncOp function) {
  for (BlockArgument argument : function.getArguments()) {
    auto unranked = dyn_cast<UnrankedTensorType>(argument.getType());
    for (Operation *user : argument.getUsers()) {
      auto cast = dyn_cast<tensor::CastOp>(user);
      if (unranked && cast && cast.getType().hasRank()) {
        refineArgument(function, argument.getArgNumber(),
                       unranked.clone(SmallVector<int64_t>(
                           cast.getType().getRank(), ShapedType::kDynamic)));
        break;
      }
    }
  }
  WalkResult walk = function.walk([&](tensor::CastOp cast) -> WalkResult {
    Value source = cast.getSource();
    if (cast.getType().hasRank() || !isa<RankedTensorType>(source.getType()))
      return success();
    for (OpOperand &use : llvm::make_early_inc_range(cast->getUses())) {
      Operation *user = use.getOwner();
      if (isa<tensor::CastOp>(user) &&
          !tensor::CastOp::areCastCompatible(source.getType(),
                                             user->getResultTypes()))
        return user->emitError("expected ")
               << user->getResultTypes() << ", but got " << source.getType();
      if (isa<tensor::CastOp, tensor::DimOp, func::ReturnOp>(user))
        use.set(source);
    }
    if (cast->use_empty())
      cast.erase();
    return success();
  });
  SmallVector<Type> results(function.getResultTypes());
  if (auto exit = dyn_cast<func::ReturnOp>(function.front().getTerminator()))
    results = llvm::to_vector(exit.getOperandTypes());
  function.setType(FunctionType::get(function.getContext(),
                                     function.getArgumentTypes(), results));
  return failure(walk.wasInterrupted());
}
