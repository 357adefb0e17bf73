//===- Framework.cpp - What the import knows of a framework ---------------===//

#include "Framework.h"

#include "llvm/Support/ScopedPrinter.h"

using namespace mlir;
using namespace mlir::reblock;

const OpEntry *Framework::findOp(StringRef name, Role *role) const {
  for (auto [index, entries] : llvm::enumerate(ops)) {
    const OpEntry *entry = llvm::find_if(
        entries, [&](const OpEntry &each) { return each.name == name; });
    if (entry == entries.end())
      continue;
    if (role)
      *role = static_cast<Role>(index);
    return entry;
  }
  return nullptr;
}

const Framework *reblock::findFramework(Operation *op) {
  for (const Framework *framework :
       {&getOnnxFramework(), &getStableHloFramework(),
        &getTensorFlowFramework(), &getTFLiteFramework(), &getTosaFramework()})
    if (llvm::is_contained(framework->dialects,
                           op->getName().getDialectNamespace()))
      return framework;
  return nullptr;
}

/// Gives `replacement` the op's own type, which its other users expect.
static Value castToResult(Importer &importer, Value replacement) {
  TensorType declared = importer.getResultType();
  auto type = cast<TensorType>(replacement.getType());
  if (type.getElementType() != declared.getElementType() ||
      failed(verifyCompatibleShape(type, declared)))
    return importer.reportInvalidOp({"expected the result type " +
                                     llvm::to_string(type) + ", but got " +
                                     llvm::to_string(declared)});
  if (type.hasRank() && declared.hasRank()) {
    SmallVector<Expr> sizes = importer.getSizes(replacement);
    for (auto [dim, size] : llvm::enumerate(declared.getShape()))
      if (ShapedType::isStatic(size))
        sizes[dim] = size;
    // Later ops then see what both types know.
    if (getStaticShape(sizes) != type.getShape() &&
        succeeded(
            verifyCompatibleShape(getStaticShape(sizes), type.getShape())))
      replacement = importer.cast(replacement, sizes);
  }
  return importer.cast(replacement, declared);
}

Value reblock::importResult(OpReader &reader, const OpEntry &entry) {
  const Framework &framework = *findFramework(reader.getOp());
  if (framework.findObstacle)
    if (std::optional<std::string> obstacle =
            framework.findObstacle(reader.getOp()))
      return reader.reportUnsupportedOp(*obstacle);
  Value replacement = entry.import(reader);
  return reader.emitChecks() ? castToResult(reader, replacement) : Value();
}
