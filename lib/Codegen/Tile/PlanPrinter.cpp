//===- PlanPrinter.cpp - Prints the parts of a plan -----------------------===//

#include "PlanPrinter.h"

using namespace mlir;
using namespace mlir::reblock;

using Kind = ScalarExpr::Kind;

template <typename Key>
static unsigned getName(DenseMap<Key, unsigned> &names, Key key) {
  return names.try_emplace(key, names.size()).first->second;
}

Expr PlanPrinter::rename(const Expr &expr) {
  constexpr unsigned kLongSize = 6;
  return expr.replace([&](const Atom &atom) -> std::optional<Expr> {
    if (atom.kind == AtomKind::InductionVar)
      return Expr::inductionVar(getName(ivNames, atom.id), rename(atom.lhs));
    if (!atom.isVariable() &&
        (atom.hasInductionVars || atom.complexity < kLongSize))
      return std::nullopt;
    auto [it, isNew] = symbolNames.try_emplace(
        Expr(std::make_shared<Atom>(atom)), symbolNames.size());
    if (atom.isVariable())
      return Expr::symbol(it->second, atom.lhs.getConstantTerm());
    Expr name = Expr::symbol(it->second);
    if (isNew) {
      Expr lhs = rename(atom.lhs);
      Expr value = Expr::apply(atom.kind, lhs, rename(atom.rhs));
      definitions.emplace_back(name, value);
    }
    return name;
  });
}

void PlanPrinter::printDefinitions(unsigned indent) {
  for (const auto &[name, value] : definitions)
    os.indent(indent) << "with " << name << " = " << value << '\n';
}

void PlanPrinter::print(ArrayRef<InductionVar> ivs) {
  llvm::interleaveComma(ivs, os, [&](const InductionVar &iv) {
    os << 'd' << getName(ivNames, iv.id) << " < " << rename(iv.extent);
  });
}

void PlanPrinter::print(ArrayRef<RangeCheck> rangeChecks) {
  llvm::interleave(
      rangeChecks, os,
      [&](const RangeCheck &rangeCheck) {
        os << "0 <= " << rename(rangeCheck.value);
        if (rangeCheck.size != kMaxInt)
          os << " < " << rename(rangeCheck.size);
      },
      " and ");
}

void PlanPrinter::printElement(Value tensor, const Expr &address) {
  if (tensor)
    os << "in" << getName(valueNames, tensor);
  else
    os << destName;
  os << '[' << rename(address) << ']';
}

void PlanPrinter::print(const ScalarExpr &scalarExpr) {
  switch (scalarExpr.kind) {
  case Kind::Load:
    if (scalarExpr.tensor)
      printElement(scalarExpr.tensor, scalarExpr.coordinates.front());
    else
      os << "buffer[" << rename(scalarExpr.coordinates.front()) << ']';
    return;
  case Kind::Scalar:
    if (auto value = dyn_cast<Value>(scalarExpr.scalar))
      os << "in" << getName(valueNames, value);
    else
      cast<Attribute>(scalarExpr.scalar).print(os, /*elideType=*/true);
    return;
  case Kind::Select:
    os << '(';
    print(scalarExpr.operands[0]);
    os << " if ";
    print(scalarExpr.rangeChecks);
    os << " else ";
    print(scalarExpr.operands[1]);
    os << ')';
    return;
  case Kind::Reduction:
    os << "sum[";
    print(scalarExpr.reductions);
    os << ']';
    break;
  case Kind::Compute:
    llvm::interleave(
        scalarExpr.ops, os,
        [&](Operation *op) { os << op->getName().stripDialect(); }, "+");
    break;
  }
  os << '(';
  llvm::interleaveComma(scalarExpr.operands, os,
                        [&](const ScalarExpr &operand) { print(operand); });
  os << ')';
}

void PlanPrinter::print(const Tile &tile, const Assignment &assignment,
                        unsigned indent) {
  os.indent(indent) << "lanes [";
  print(tile.lanes);
  os << "]: loads " << tile.count(ShufflePlan::Instruction::Kind::Load)
     << ", shuffles " << tile.count(ShufflePlan::Instruction::Kind::Shuffle)
     << ", stores " << tile.stores.size() << '\n';
  print(assignment, indent + 2);
}

void PlanPrinter::print(const Assignment &assignment, unsigned indent) {
  os.indent(indent) << destName << '[' << rename(assignment.dest) << "] = ";
  print(assignment.scalarExpr);
  if (!assignment.domain.rangeChecks.empty()) {
    os << " where ";
    print(assignment.domain.rangeChecks);
  }
  os << '\n';
}
