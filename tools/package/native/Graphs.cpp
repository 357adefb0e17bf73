//===- Graphs.cpp - Generic ops as Python data ----------------------------===//

#include "Graphs.h"

#include "DataTypes.h"
#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Quant/IR/Quant.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/Remarks.h"
#include "mlir/Pass/PassManager.h"
#include "reblock/Rewrite/Passes.h"
#include "llvm/Support/ScopedPrinter.h"

#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

using namespace mlir;
using namespace mlir::reblock;

namespace nb = nanobind;

static StringRef getText(nb::handle text) {
  if (nb::bytes bytes;
      nb::isinstance<nb::bytes>(text) && nb::try_cast(text, bytes))
    return {bytes.c_str(), bytes.size()};
  return nb::cast<std::string_view>(text);
}

namespace {
class ModuleBuilder {
public:
  ModuleBuilder(ModuleOp module, StringRef integerName)
      : module(module), builder(module.getContext()),
        integerType(parseType(integerName, module.getContext())) {
    module.getContext()->loadDialect<func::FuncDialect, quant::QuantDialect>();
  }

  void addFunction(nb::handle graph) {
    SmallVector<Type> types;
    for (nb::handle type : graph.attr("types"))
      types.push_back(convertType(type));
    SmallVector<Value> values(types.size());
    auto readIndices = [](nb::handle list) {
      return nb::cast<std::vector<size_t>>(list);
    };
    auto getValues = [&](nb::handle list) {
      return llvm::map_to_vector(readIndices(list),
                                 [&](size_t index) { return values[index]; });
    };

    builder.setInsertionPointToEnd(module.getBody());
    auto function = func::FuncOp::create(builder, module.getLoc(),
                                         getText(graph.attr("name")),
                                         builder.getFunctionType({}, {}));
    if (!nb::cast<bool>(graph.attr("is_public")))
      function.setPrivate();
    Block *body = function.addEntryBlock();
    builder.setInsertionPointToEnd(body);
    for (size_t index : readIndices(graph.attr("arguments")))
      values[index] = body->addArgument(types[index], module.getLoc());
    for (nb::handle node : graph.attr("nodes")) {
      StringRef label = getText(node.attr("label"));
      OperationState state(label.empty()
                               ? module.getLoc()
                               : NameLoc::get(builder.getStringAttr(label)),
                           getText(node.attr("name")));
      std::vector<size_t> results = readIndices(node.attr("results"));
      state.addOperands(getValues(node.attr("operands")));
      for (size_t index : results)
        state.addTypes(types[index]);
      state.addAttributes(convertAttributes(node.attr("attributes")));
      for (auto [index, result] :
           llvm::zip_equal(results, builder.create(state)->getResults()))
        values[index] = result;
    }
    auto terminator = func::ReturnOp::create(builder, module.getLoc(),
                                             getValues(graph.attr("results")));
    function.setType(builder.getFunctionType(body->getArgumentTypes(),
                                             terminator.getOperandTypes()));
    function->setDiscardableAttrs(convertAttributes(graph.attr("attributes")));
  }

  SmallVector<NamedAttribute> convertAttributes(nb::handle attributes) {
    SmallVector<NamedAttribute> converted;
    for (auto [name, value] : nb::cast<nb::dict>(attributes))
      converted.emplace_back(builder.getStringAttr(getText(name)),
                             convertAttribute(value));
    return converted;
  }

private:
  Type convertElement(nb::handle element) {
    MLIRContext *context = builder.getContext();
    if (nb::isinstance<nb::str>(element)) {
      auto [dialect, name] = getText(element).split('.');
      if (!name.empty())
        return OpaqueType::get(builder.getStringAttr(dialect), name);
      Type &type = elementTypes[dialect];
      return type ? type
                  : type =
                        python::DataType::get(dialect).getElementType(context);
    }
    auto storage = cast<IntegerType>(convertElement(element.attr("storage")));
    bool isSigned = !storage.isUnsigned();
    unsigned width = storage.getWidth(),
             flags = isSigned ? quant::QuantizationFlags::Signed : 0;
    auto scales = nb::cast<std::vector<double>>(element.attr("scales"));
    auto zeroPoints =
        nb::cast<std::vector<int64_t>>(element.attr("zero_points"));
    int64_t low = quant::QuantizedType::getDefaultMinimumForInteger(isSigned,
                                                                    width),
            high = quant::QuantizedType::getDefaultMaximumForInteger(isSigned,
                                                                     width);
    Type signless = builder.getIntegerType(width), real = builder.getF32Type();
    if (scales.size() == 1)
      return quant::UniformQuantizedType::get(
          flags, signless, real, scales.front(), zeroPoints.front(), low, high);
    return quant::UniformQuantizedPerAxisType::get(
        flags, signless, real, scales, zeroPoints,
        nb::cast<int32_t>(element.attr("axis")), low, high);
  }

  Type convertType(nb::handle type) {
    if (type.is_none())
      return builder.getNoneType();
    Type element = convertElement(type.attr("element"));
    if (type.attr("shape").is_none())
      return UnrankedTensorType::get(element);
    return RankedTensorType::get(
        llvm::map_to_vector(nb::cast<std::vector<int64_t>>(type.attr("shape")),
                            [](int64_t size) {
                              return size < 0 ? ShapedType::kDynamic : size;
                            }),
        element);
  }

  Attribute convertAttribute(nb::handle value) {
    if (nb::isinstance<nb::bool_>(value))
      return builder.getBoolAttr(nb::cast<bool>(value));
    if (nb::isinstance<nb::int_>(value)) {
      auto number = nb::cast<int64_t>(value);
      return builder.getIntegerAttr(
          llvm::isIntN(integerType.getIntOrFloatBitWidth(), number)
              ? integerType
              : builder.getI64Type(),
          number);
    }
    if (nb::isinstance<nb::float_>(value))
      return builder.getF32FloatAttr(nb::cast<float>(value));
    if (nb::isinstance<nb::str>(value) || nb::isinstance<nb::bytes>(value))
      return builder.getStringAttr(getText(value));
    if (nb::isinstance<nb::list>(value)) {
      SmallVector<Attribute> elements;
      for (nb::handle element : value)
        elements.push_back(convertAttribute(element));
      return builder.getArrayAttr(elements);
    }
    auto type = cast<ShapedType>(convertType(value.attr("type")));
    auto data = nb::cast<nb::ndarray<nb::ro, nb::c_contig>>(value.attr("data"));
    ArrayRef<char> bytes(static_cast<const char *>(data.data()), data.nbytes());
    if (type.getElementType().isInteger(1))
      return DenseElementsAttr::get(
          type,
          llvm::map_to_vector(bytes, [](char byte) { return byte != 0; }));
    return DenseElementsAttr::getFromRawBuffer(type, bytes);
  }

  ModuleOp module;
  OpBuilder builder;
  Type integerType;
  llvm::StringMap<Type> elementTypes;
};
} // namespace

python::Module python::buildModule(nb::iterable graphs, nb::dict attributes,
                                   StringRef integerType) {
  Module module;
  ModuleBuilder builder(*module.op, integerType);
  (*module.op)->setDiscardableAttrs(builder.convertAttributes(attributes));
  for (nb::handle graph : graphs)
    builder.addFunction(graph);
  return module;
}

static nb::bytes toBytes(StringRef text) {
  return nb::bytes(text.data(), text.size());
}

static StringRef getLabel(Location loc) {
  auto name = loc->findInstanceOf<NameLoc>();
  return name ? name.getName().getValue() : "";
}

/// The name of a type, or the fields of a `Quantization`.
static nb::object readElement(Type type) {
  if (auto opaque = dyn_cast<OpaqueType>(type))
    return nb::cast(
        (opaque.getDialectNamespace().getValue() + "." + opaque.getTypeData())
            .str());
  nb::object name = nb::cast(python::DataType::get(type).name.str());
  if (auto uniform = dyn_cast<quant::UniformQuantizedType>(type))
    return nb::make_tuple(name, nb::make_tuple(uniform.getScale()),
                          nb::make_tuple(uniform.getZeroPoint()), 0);
  if (auto perAxis = dyn_cast<quant::UniformQuantizedPerAxisType>(type))
    return nb::make_tuple(name, nb::tuple(nb::cast(perAxis.getScales().vec())),
                          nb::tuple(nb::cast(perAxis.getZeroPoints().vec())),
                          perAxis.getQuantizedDimension());
  return name;
}

static nb::object readType(Type type) {
  auto tensor = dyn_cast<TensorType>(type);
  if (!tensor)
    return nb::none();
  nb::list shape;
  for (int64_t size :
       tensor.hasRank() ? tensor.getShape() : ArrayRef<int64_t>())
    shape.append(std::max<int64_t>(size, -1));
  return nb::make_tuple(readElement(tensor.getElementType()),
                        tensor.hasRank() ? nb::object(nb::tuple(shape))
                                         : nb::none());
}

/// A dense value comes back as its bytes, and an attribute of another kind as
/// its text.
static nb::object readAttribute(Attribute attribute) {
  if (auto flag = dyn_cast<BoolAttr>(attribute))
    return nb::cast(flag.getValue());
  if (auto integer = dyn_cast<IntegerAttr>(attribute))
    return nb::cast(integer.getValue().getSExtValue());
  if (auto real = dyn_cast<FloatAttr>(attribute))
    return nb::cast(real.getValueAsDouble());
  if (auto text = dyn_cast<StringAttr>(attribute))
    return toBytes(text.getValue());
  if (auto array = dyn_cast<ArrayAttr>(attribute)) {
    nb::list elements;
    for (Attribute element : array)
      elements.append(readAttribute(element));
    return elements;
  }
  auto dense = dyn_cast<DenseElementsAttr>(attribute);
  if (!dense)
    return toBytes(llvm::to_string(attribute));
  std::string bytes;
  if (dense.getElementType().isInteger(1))
    llvm::append_range(bytes, dense.getValues<bool>());
  else
    for (int64_t count = dense.isSplat() ? dense.getNumElements() : 1;
         count != 0; --count)
      llvm::append_range(bytes, dense.getRawData());
  return toBytes(bytes);
}

nb::list python::readGraphs(ModuleOp module) {
  nb::list graphs;
  for (auto function : module.getOps<func::FuncOp>()) {
    nb::list types, nodes;
    DenseMap<Value, size_t> indices;
    auto readValues = [&](ValueRange values) {
      nb::list list;
      for (Value value : values) {
        auto [it, isNew] = indices.try_emplace(value, indices.size());
        if (isNew)
          types.append(readType(value.getType()));
        list.append(it->second);
      }
      return list;
    };
    nb::list arguments = readValues(function.getArguments());
    for (Operation &op : function.front().without_terminator()) {
      nb::dict attributes;
      for (NamedAttribute attribute : op.getAttrs())
        if (op.getNumOperands() != 0 || !op.hasAttr(kFileIndexAttr) ||
            attribute.getName() == kFileIndexAttr)
          attributes[nb::cast(attribute.getName().str())] =
              readAttribute(attribute.getValue());
      nb::list operands = readValues(op.getOperands());
      nodes.append(nb::make_tuple(op.getName().getStringRef().str(), operands,
                                  readValues(op.getResults()), attributes,
                                  getLabel(op.getLoc()).str()));
    }
    graphs.append(nb::make_tuple(
        types, arguments, nodes,
        readValues(function.front().getTerminator()->getOperands())));
  }
  return graphs;
}

namespace {
using RemarkFields = std::array<std::string, 4>;

struct RemarkCollector : remark::detail::MLIRRemarkStreamerBase {
  void streamOptimizationRemark(const remark::detail::Remark &remark) override {
    remarks.push_back(
        {remark.getRemarkTypeString().str(), remark.getRemarkName().str(),
         getLabel(remark.getLocation()).str(), remark.getArgs().front().val});
  }

  std::vector<RemarkFields> remarks;
};
} // namespace

nb::list python::rewriteModule(Module &module, unsigned maxRank,
                               ArrayRef<std::string> without) {
  auto collector = std::make_unique<RemarkCollector>();
  const std::vector<RemarkFields> &remarks = collector->remarks;
  runCompiler(*module.context, [&] {
    remark::RemarkCategories categories;
    categories.passed = categories.missed = "reblock";
    PassManager passes(module.context.get());
    passes.addPass(createRewritePass({maxRank, llvm::to_vector(without)}));
    return success(
        succeeded(remark::enableOptimizationRemarks(
            *module.context, std::move(collector),
            std::make_unique<remark::RemarkEmittingPolicyAll>(), categories)) &&
        succeeded(passes.run(*module.op)));
  });
  nb::list list;
  for (const auto &[kind, rewrite, label, reason] : remarks)
    list.append(nb::make_tuple(kind, rewrite, label, reason));
  return list;
}
