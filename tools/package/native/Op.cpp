//===- Op.cpp - One of the eight ops, on any array ------------------------===//

#include "Op.h"

#include "KernelCache.h"
#include "Module.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "reblock/Arrays/Array.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace mlir::reblock;

namespace nb = nanobind;

/// How many sets of sizes get a kernel of their own at once.
static constexpr unsigned kMaxEagerKernelCount = 2;
/// Moving this much takes about as long as a few compilations.
static constexpr int64_t kMinBytesToSpecialize = int64_t{4} << 30;

namespace {
/// All calls of an op that differ only in their variable sizes.
struct Family {
  /// Dynamic where the calls have differed.
  SmallVector<int64_t> sizes;
  unsigned staticKernelCount = 0;
  std::shared_ptr<const python::Kernel> dynamicKernel;
};

struct Specialization {
  std::shared_ptr<const python::Kernel> kernel;
  int64_t sourceByteCount = 0;
};
} // namespace

template <typename Entry>
static python::KernelCache<Entry> &getCache() {
  static python::KernelCache<Entry> cache;
  return cache;
}

static uint64_t compilationCount = 0;

void python::Op::clearCache() {
  getCache<Family>().clear();
  getCache<Specialization>().clear();
}

uint64_t python::Op::getCompilationCount() { return compilationCount; }

template <typename EnumT>
static EnumT parseKeyword(StringRef parameter, StringRef keyword) {
  if (std::optional<EnumT> value = reblock::symbolizeEnum<EnumT>(keyword))
    return *value;
  SmallVector<StringRef> choices;
  while (!stringifyEnum(static_cast<EnumT>(choices.size())).empty())
    choices.push_back(stringifyEnum(static_cast<EnumT>(choices.size())));
  throw python::Error(
      llvm::formatv("expected '{0}' to be one of {1}, but got '{2}'", parameter,
                    llvm::join(choices, ", "), keyword)
          .str());
}

void python::Op::readList(StringRef name, List list, ListMember member) {
  auto append = [&](nb::handle entry) {
    int64_t value = 0;
    bool isInteger = PyIndex_Check(entry.ptr()) && nb::try_cast(entry, value) &&
                     ShapedType::isStatic(value);
    (attributes.*member).push_back(value);
    return isInteger;
  };
  if (list.is_none())
    return;
  bool isSequence = PySequence_Check(list.ptr()),
       isValid = isSequence || append(list);
  if (isSequence)
    for (nb::handle entry : nb::tuple(list))
      isValid &= append(entry);
  else
    repeatedLists.push_back(member);
  if (!isValid)
    throw nb::type_error(llvm::formatv("expected '{0}' to be a 64-bit integer "
                                       "or a sequence of those, but got {1}",
                                       name, nb::repr(list).c_str())
                             .str()
                             .c_str());
}

python::Op python::Op::createBatchOp(Keyword name, List block, List low,
                                     List high) {
  Op op(name == "space_to_batch" ? OpKind::SpaceToBatch : OpKind::BatchToSpace);
  op.readList("block", block, &OpAttributes::block);
  op.readList("low", low, &OpAttributes::low);
  op.readList("high", high, &OpAttributes::high);
  return op;
}

python::Op python::Op::createDepthOp(Keyword name, List block, Keyword layout,
                                     Keyword order) {
  Op op(name == "space_to_depth" ? OpKind::SpaceToDepth : OpKind::DepthToSpace);
  op.readList("block", block, &OpAttributes::block);
  op.attributes.layout = parseKeyword<Layout>("layout", layout);
  op.attributes.order = parseKeyword<ChannelOrder>("order", order);
  return op;
}

python::Op python::Op::createPadOp(Keyword name, List low, List high,
                                   Keyword mode) {
  Op op(name == "pad" ? OpKind::Pad : OpKind::Unpad);
  op.readList("low", low, &OpAttributes::low);
  op.readList("high", high, &OpAttributes::high);
  op.attributes.mode = parseKeyword<PadMode>("mode", mode);
  return op;
}

python::Op python::Op::createPatchOp(Keyword name, List sizes, List window,
                                     List strides, List dilations,
                                     Keyword padding, List low, List high,
                                     Keyword layout, Keyword order) {
  Op op(name == "extract_patches" ? OpKind::ExtractPatches
                                  : OpKind::AccumulatePatches);
  op.readList("window", window, &OpAttributes::window);
  op.readList("sizes", sizes, &OpAttributes::sizes);
  op.readList("strides", strides, &OpAttributes::strides);
  op.readList("dilations", dilations, &OpAttributes::dilations);
  op.readList("low", low, &OpAttributes::low);
  op.readList("high", high, &OpAttributes::high);
  op.attributes.padding = parseKeyword<WindowPadding>("padding", padding);
  op.attributes.layout = parseKeyword<Layout>("layout", layout);
  op.attributes.order = parseKeyword<ChannelOrder>("order", order);
  return op;
}

python::Op python::Op::getAdjoint(ArrayRef<int64_t> shape) const {
  Op adjoint = *this;
  adjoint.attributes.kind =
      static_cast<OpKind>(std::to_underlying(attributes.kind) ^ 1);
  llvm::erase(adjoint.repeatedLists, &OpAttributes::sizes);
  adjoint.attributes.sizes.clear();
  if (attributes.kind == OpKind::ExtractPatches)
    llvm::append_range(
        adjoint.attributes.sizes,
        shape.slice(attributes.layout == Layout::ChannelsFirst ? 2 : 1,
                    shape.size() - 2));
  return adjoint;
}

/// Describes `source` as a transpose of a compact tensor. Returns false if it
/// is none.
static bool factorTranspose(DLTensor source, python::OpInstance &instance) {
  auto order = llvm::to_vector<6>(llvm::seq<int64_t>(source.ndim));
  if (python::isCompact(source)) {
    instance.shape.assign(source.shape, source.shape + source.ndim);
    instance.permutation = order;
    return true;
  }
  llvm::stable_sort(order, [&](int64_t lhs, int64_t rhs) {
    return source.strides[lhs] > source.strides[rhs];
  });
  instance.shape = applyPermutation(ArrayRef(source.shape, source.ndim), order);
  instance.permutation = invertPermutationVector(order);
  SmallVector<int64_t> strides =
      applyPermutation(ArrayRef(source.strides, source.ndim), order);
  source.shape = instance.shape.data();
  source.strides = strides.data();
  return python::isCompact(source);
}

static SmallVector<int64_t, 64>
getFamilyKey(const python::OpInstance &instance) {
  const python::OpAttributes &op = instance.attributes;
  SmallVector<int64_t, 64> key{std::to_underlying(op.kind),
                               std::to_underlying(op.padding),
                               std::to_underlying(op.mode),
                               std::to_underlying(op.layout),
                               std::to_underlying(op.order),
                               instance.type->dlpack.code,
                               instance.type->dlpack.bits,
                               instance.hasFill,
                               instance.isOnGpu,
                               std::ssize(op.low),
                               std::ssize(op.high),
                               std::ssize(op.sizes)};
  for (ArrayRef<int64_t> list : std::initializer_list<ArrayRef<int64_t>>{
           op.block, op.window, op.strides, op.dilations,
           instance.permutation}) {
    key.push_back(std::ssize(list));
    llvm::append_range(key, list);
  }
  return key;
}

std::shared_ptr<const python::Kernel> python::Op::bind(Arguments &arguments) {
  DLTensor &source = arguments.tensors.front();
  OpInstance instance{
      attributes, &DataType::get(source.dtype), {},
      {},         arguments.tensors.size() > 1, arguments.isOnGpu};
  if (!factorTranspose(source, instance))
    return nullptr;
  arguments.shape.assign(instance.shape);
  source.shape = arguments.shape.data();
  source.strides = nullptr;

  // The block or the window gives the number of spatial dimensions, if it can.
  bool isPadding =
      attributes.kind == OpKind::Pad || attributes.kind == OpKind::Unpad;
  size_t length = isPadding
                      ? source.ndim
                      : attributes.block.size() + attributes.window.size();
  for (auto list : repeatedLists) {
    if (list == &OpAttributes::block || list == &OpAttributes::window)
      length = std::max(source.ndim - 2, 0);
    (instance.attributes.*list).assign(length, (attributes.*list).front());
  }

  SmallVector<int64_t, 64> key = getFamilyKey(instance);
  size_t familyKeyLength = key.size();
  llvm::append_range(key, instance.getVariableSizes());
  ArrayRef<int64_t> familyKey = ArrayRef(key).take_front(familyKeyLength),
                    sizes = ArrayRef(key).drop_front(familyKeyLength);
  Specialization &specialization = getCache<Specialization>()[key];
  if (specialization.kernel)
    return specialization.kernel;
  specialization.sourceByteCount +=
      getByteCount(instance.shape, source.dtype.bits / 8).value_or(0);

  // Other threads may change the caches during a compilation.
  Family family = getCache<Family>()[familyKey];
  bool isCovered = family.dynamicKernel != nullptr;
  if (family.staticKernelCount == 0)
    llvm::append_range(family.sizes, sizes);
  for (auto [common, size] : llvm::zip_equal(family.sizes, sizes)) {
    if (common != size && ShapedType::isStatic(common)) {
      common = ShapedType::kDynamic;
      isCovered = false;
    }
  }
  if (!isCovered)
    family.dynamicKernel = nullptr;
  if (family.staticKernelCount < kMaxEagerKernelCount ||
      specialization.sourceByteCount >= kMinBytesToSpecialize) {
    std::shared_ptr<const Kernel> kernel = compileOp(instance);
    ++compilationCount;
    ++family.staticKernelCount;
    getCache<Family>()[familyKey] = family;
    return getCache<Specialization>()[key].kernel = kernel;
  }

  for (auto [size, common] :
       llvm::drop_begin(llvm::zip_equal(sizes, family.sizes), source.ndim))
    if (ShapedType::isDynamic(common))
      arguments.parameters.push_back(size);
  arguments.parameterCount = std::ssize(arguments.parameters);
  if (!family.dynamicKernel) {
    llvm::copy(family.sizes, instance.getVariableSizes().begin());
    family.dynamicKernel = compileOp(instance);
    ++compilationCount;
    getCache<Family>()[familyKey] = family;
  }
  if (arguments.parameterCount != 0)
    arguments.tensors.push_back({arguments.parameters.data(),
                                 {kDLCPU, 0},
                                 1,
                                 {kDLInt, 64, 1},
                                 &arguments.parameterCount,
                                 nullptr,
                                 0});
  return family.dynamicKernel;
}
