//===- OpKernel.cpp - Compiles one op -------------------------------------===//

#include "OpKernel.h"

#include "Module.h"
#include "Utils/TensorBuilder.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::reblock;
using namespace mlir::reblock::python;

static Value createOp(ImplicitLocOpBuilder &builder, const OpAttributes &op,
                      Value source, Value fill, Value parameters) {
  int64_t parameterIndex = 0;
  auto createList = [&](ArrayRef<int64_t> values) {
    return llvm::map_to_vector(values, [&](int64_t value) -> OpFoldResult {
      if (ShapedType::isStatic(value))
        return builder.getIndexAttr(value);
      Value index = arith::ConstantIndexOp::create(builder, parameterIndex++);
      Value element = tensor::ExtractOp::create(builder, parameters, index);
      return arith::IndexCastOp::create(builder, builder.getIndexType(),
                                        element)
          .getResult();
    });
  };
  SmallVector<OpFoldResult> block = createList(op.block),
                            low = createList(op.low),
                            high = createList(op.high),
                            sizes = createList(op.sizes);
  WindowGeometry window{op.window, op.strides, op.dilations};
  switch (op.kind) {
  case OpKind::SpaceToBatch:
    return SpaceToBatchOp::create(builder, source, block, low, high, fill);
  case OpKind::BatchToSpace:
    return BatchToSpaceOp::create(builder, source, block, low, high);
  case OpKind::SpaceToDepth:
    return SpaceToDepthOp::create(builder, source, block, op.layout, op.order);
  case OpKind::DepthToSpace:
    return DepthToSpaceOp::create(builder, source, block, op.layout, op.order);
  case OpKind::Pad:
    return PadOp::create(builder, source, low, high, op.mode, fill);
  case OpKind::Unpad:
    return UnpadOp::create(builder, source, low, high, op.mode);
  case OpKind::ExtractPatches:
    return ExtractPatchesOp::create(builder, source, window, op.padding, low,
                                    high, fill, op.layout, op.order);
  case OpKind::AccumulatePatches:
    return AccumulatePatchesOp::create(builder, source, sizes, window,
                                       op.padding, low, high, op.layout,
                                       op.order);
  }
  llvm_unreachable("unknown kind of op");
}

static void createFunction(ModuleOp module, const OpInstance &instance) {
  module.getContext()->loadDialect<func::FuncDialect, ReblockDialect>();
  auto builder =
      ImplicitLocOpBuilder::atBlockEnd(module.getLoc(), module.getBody());
  auto function =
      func::FuncOp::create(builder, "main", builder.getFunctionType({}, {}));
  Block *body = function.addEntryBlock();
  builder.setInsertionPointToEnd(body);
  auto addArgument = [&](ArrayRef<int64_t> shape, Type type) {
    return body->addArgument(RankedTensorType::get(shape, type),
                             module.getLoc());
  };

  const OpAttributes &op = instance.attributes;
  Type elementType = instance.type->getElementType(module.getContext());
  SymbolScope scope(SymbolScope::Reach::Local, SymbolScope::Rules::Hold);
  Value source = TensorBuilder(builder, module.getLoc(), scope)
                     .transpose(addArgument(instance.shape, elementType),
                                instance.permutation);
  Value fill, parameters;
  if (instance.hasFill)
    fill = tensor::ExtractOp::create(builder, addArgument({}, elementType),
                                     ValueRange());
  if (int64_t count =
          llvm::count(llvm::concat<const int64_t>(op.low, op.high, op.sizes),
                      ShapedType::kDynamic))
    parameters = addArgument(count, builder.getI64Type());
  Value result = createOp(builder, op, source, fill, parameters);
  func::ReturnOp::create(builder, result);
  function.setType(
      builder.getFunctionType(body->getArgumentTypes(), result.getType()));
}

std::shared_ptr<const Kernel> python::compileOp(const OpInstance &instance) {
  Module module;
  std::shared_ptr<const Kernel> kernel;
  runCompiler(*module.context, [&] {
    createFunction(*module.op, instance);
    CompileOptions options;
    kernel =
        compileKernel(*module.op, options, instance.isOnGpu).value_or(nullptr);
    return success(kernel != nullptr);
  });
  return kernel;
}
