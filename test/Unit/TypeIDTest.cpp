//===- TypeIDTest.cpp - This compiler and libMLIR agree on TypeIDs --------===//

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

#include <gtest/gtest.h>

using namespace mlir;

TEST(TypeID, TraitsMatchThoseOfLibMLIR) {
  MLIRContext context;
  context.loadDialect<arith::ArithDialect>();
  OpBuilder builder(&context);
  OwningOpRef<arith::ConstantOp> constant = arith::ConstantOp::create(
      builder, builder.getUnknownLoc(), builder.getIndexAttr(1));
  EXPECT_TRUE(matchPattern(constant->getResult(), m_Constant()));
  EXPECT_TRUE(OperationName("arith.select", &context)
                  .hasTrait<OpTrait::NOperands<3>::Impl>());
}

TEST(TypeID, ElementTypesMatchThoseOfLibMLIR) {
  MLIRContext context;
  Builder builder(&context);
  ElementsAttr integers = builder.getI64TensorAttr({1, 2});
  ElementsAttr floats = builder.getF32VectorAttr({1, 2});
  EXPECT_TRUE(integers.tryGetValues<int64_t>());
  EXPECT_TRUE(integers.tryGetValues<uint64_t>());
  EXPECT_TRUE(integers.tryGetValues<APInt>());
  EXPECT_TRUE(floats.tryGetValues<APFloat>());
}
