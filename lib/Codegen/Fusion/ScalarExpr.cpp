//===- ScalarExpr.cpp - The value of one element of a kernel --------------===//

#include "ScalarExpr.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "reblock/Dialect/ElementTypes.h"

using namespace mlir;
using namespace mlir::reblock;

Type reblock::getLaneType(Type elementType) {
  if (auto complex = dyn_cast<ComplexType>(elementType))
    return complex.getElementType();
  return getArithmeticType(elementType);
}

static SmallVector<Expr> getExtents(ArrayRef<InductionVar> ivs) {
  return llvm::map_to_vector(ivs,
                             [](const InductionVar &iv) { return iv.extent; });
}

Expr reblock::countIterations(ArrayRef<InductionVar> ivs) {
  return product(getExtents(ivs));
}

Expr reblock::getRowMajorIndex(ArrayRef<InductionVar> ivs) {
  return linearize(getValues(ivs), getExtents(ivs));
}

bool reblock::areStatic(ArrayRef<InductionVar> ivs) {
  // A constant count is not enough: `n` and `1 / n` have one too.
  return llvm::all_of(
      ivs, [](const InductionVar &iv) { return iv.extent.isConstant(); });
}

bool reblock::dependsOnAny(const RangeCheck &rangeCheck,
                           ArrayRef<InductionVar> ivs) {
  return llvm::any_of(ivs, [&](const InductionVar &iv) {
    return rangeCheck.value.dependsOn(iv.id) ||
           rangeCheck.size.dependsOn(iv.id);
  });
}

bool reblock::provablyFails(const RangeCheck &rangeCheck) {
  return outside(rangeCheck.value, rangeCheck.size) == 1;
}

ScalarExpr ScalarExpr::getLoad(Value tensor, ArrayRef<Expr> coordinates) {
  ScalarExpr load{Kind::Load, getLaneType(getElementTypeOrSelf(tensor))};
  load.tensor = tensor;
  load.coordinates.assign(coordinates.begin(), coordinates.end());
  return load;
}

ScalarExpr ScalarExpr::getScratchLoad(Type laneType, const Expr &address) {
  ScalarExpr load{Kind::Load, laneType};
  load.coordinates = {address};
  return load;
}

/// The constant that `scalar` is, looking through changes of signedness.
static OpFoldResult foldScalar(OpFoldResult scalar) {
  auto value = dyn_cast_if_present<Value>(scalar);
  if (!value)
    return scalar;
  if (auto cast = value.getDefiningOp<UnrealizedConversionCastOp>();
      cast && cast->getNumOperands() == 1 &&
      getArithmeticType(cast.getOperand(0).getType()) ==
          getArithmeticType(value.getType()))
    return foldScalar(cast.getOperand(0));
  Attribute constant;
  if (matchPattern(value, m_Constant(&constant)) &&
      isa<IntegerAttr, FloatAttr, ArrayAttr>(constant))
    return constant;
  return value;
}

ScalarExpr ScalarExpr::getScalar(OpFoldResult scalar, Type type,
                                 const Expr &part) {
  ScalarExpr leaf{Kind::Scalar, getLaneType(type)};
  leaf.scalar = scalar ? foldScalar(scalar)
                       : Builder(type.getContext()).getZeroAttr(leaf.type);
  auto constant = dyn_cast<Attribute>(leaf.scalar);
  if (auto integer = dyn_cast_if_present<IntegerAttr>(constant))
    leaf.scalar = IntegerAttr::get(leaf.type, integer.getValue());
  if (!scalar || !isa<ComplexType>(type))
    return leaf;

  ScalarExpr imaginary = leaf;
  if (auto parts = dyn_cast_if_present<ArrayAttr>(constant)) {
    leaf.scalar = parts[0];
    imaginary.scalar = parts[1];
    if (parts[0] == parts[1])
      return leaf;
  } else {
    imaginary.part = 1;
  }
  return getSelect(RangeCheck{part, 1}, leaf, imaginary);
}

ScalarExpr ScalarExpr::getSelect(ArrayRef<RangeCheck> rangeChecks,
                                 ScalarExpr inside, ScalarExpr outside) {
  if (rangeChecks.empty())
    return inside;
  ScalarExpr select{Kind::Select, inside.type};
  select.operands = {std::move(inside), std::move(outside)};
  select.rangeChecks.assign(rangeChecks.begin(), rangeChecks.end());
  return select;
}

ScalarExpr ScalarExpr::getReduction(ArrayRef<InductionVar> reductions,
                                    ScalarExpr addend, SumOrder order) {
  ScalarExpr sum{Kind::Reduction, addend.type};
  sum.operands.push_back(std::move(addend));
  sum.reductions.assign(reductions.begin(), reductions.end());
  sum.sumOrder = order;
  return sum;
}

void ScalarExpr::walk(function_ref<void(ScalarExpr &)> visit) {
  visit(*this);
  for (ScalarExpr &operand : operands)
    operand.walk(visit);
}

void ScalarExpr::walk(function_ref<void(const ScalarExpr &)> visit) const {
  visit(*this);
  for (const ScalarExpr &operand : operands)
    operand.walk(visit);
}

unsigned ScalarExpr::count(Kind expected) const {
  unsigned total = 0;
  walk([&](const ScalarExpr &node) { total += node.kind == expected; });
  return total;
}

unsigned ScalarExpr::countPerElement(
    function_ref<bool(const ScalarExpr &)> matches) const {
  unsigned total = 0;
  for (const ScalarExpr &operand : operands) {
    unsigned own = operand.countPerElement(matches);
    total = kind == Kind::Select ? std::max(total, own) : total + own;
  }
  return total + matches(*this);
}

bool ScalarExpr::isZero() const {
  auto constant = dyn_cast_if_present<Attribute>(scalar);
  return constant && (matchPattern(constant, m_Zero()) ||
                      matchPattern(constant, m_PosZeroFloat()));
}

bool ScalarExpr::isInReductionExtent(unsigned iv) const {
  bool found = false;
  walk([&](const ScalarExpr &node) {
    for (const InductionVar &reduction : node.reductions)
      found |= reduction.extent.dependsOn(iv);
  });
  return found;
}

static bool isSameScalar(const ScalarExpr &lhs, const ScalarExpr &rhs) {
  return lhs.kind == ScalarExpr::Kind::Scalar && rhs.kind == lhs.kind &&
         lhs.scalar == rhs.scalar && lhs.part == rhs.part;
}

static void hoistRangeChecks(ScalarExpr &sum) {
  ScalarExpr &addend = sum.operands.front();
  if (addend.kind != ScalarExpr::Kind::Select || !addend.operands[1].isZero())
    return;
  SmallVector<RangeCheck> varying, fixed;
  for (const RangeCheck &rangeCheck : addend.rangeChecks)
    (dependsOnAny(rangeCheck, sum.reductions) ? varying : fixed)
        .push_back(rangeCheck);
  addend = ScalarExpr::getSelect(varying, std::move(addend.operands[0]),
                                 addend.operands[1]);
  ScalarExpr zero = ScalarExpr::getScalar({}, sum.type, 0);
  sum = ScalarExpr::getSelect(fixed, std::move(sum), zero);
}

void ScalarExpr::simplify() {
  for (ScalarExpr &operand : operands)
    operand.simplify();
  llvm::erase_if(reductions,
                 [](const InductionVar &iv) { return iv.extent == 1; });
  if (kind == Kind::Reduction)
    hoistRangeChecks(*this);
  if (kind != Kind::Select)
    return;

  if (operands[0].kind == Kind::Select &&
      isSameScalar(operands[0].operands[1], operands[1])) {
    llvm::append_range(rangeChecks, operands[0].rangeChecks);
    operands[0] = ScalarExpr(std::move(operands[0].operands[0]));
  }
  dropImpliedRangeChecks(rangeChecks);
  if (rangeChecks.empty() || isSameScalar(operands[0], operands[1]))
    *this = ScalarExpr(std::move(operands[0]));
  else if (llvm::any_of(rangeChecks, provablyFails))
    *this = ScalarExpr(std::move(operands[1]));
}

SmallVector<Expr *> Assignment::getExprs() {
  SmallVector<Expr *> exprs;
  scalarExpr.walk([&](ScalarExpr &node) {
    llvm::append_range(exprs, llvm::make_pointer_range(node.coordinates));
    for (RangeCheck &rangeCheck : node.rangeChecks)
      exprs.append({&rangeCheck.value, &rangeCheck.size});
    for (InductionVar &iv : node.reductions)
      exprs.push_back(&iv.extent);
  });
  exprs.push_back(&dest);
  return exprs;
}

SmallVector<Expr *> Assignment::getAllExprs() {
  SmallVector<Expr *> exprs = getExprs();
  for (RangeCheck &rangeCheck : domain.rangeChecks)
    exprs.append({&rangeCheck.value, &rangeCheck.size});
  return exprs;
}

void Assignment::simplify(InductionVarFactory &factory,
                          unsigned maxSplitsWithoutProgress) {
  scalarExpr.simplify();
  dropImpliedRangeChecks(domain.rangeChecks);
  domain.simplify(getExprs(), assumptions, factory, maxSplitsWithoutProgress);
  scalarExpr.simplify();
}

void Assignment::specialize(const Assumptions &facts) {
  for (Expr *expr : getAllExprs())
    *expr = facts.simplify(*expr);
  for (InductionVar &iv : domain.ivs)
    iv.extent = facts.simplify(iv.extent);
}

bool Assignment::isEmpty() const {
  return llvm::any_of(domain.rangeChecks, provablyFails) ||
         llvm::any_of(domain.ivs, [](const InductionVar &iv) {
           return provablyLessEqual(iv.extent, 0);
         });
}
