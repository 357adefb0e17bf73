//===- Function.cpp - Calls compiled code on arrays -----------------------===//

#include "Function.h"

#include "DataTypes.h"
#include "Driver/ThreadPool.h"
#include "Module.h"
#include "ResultMemory.h"
#include "reblock/Arrays/Array.h"
#include "reblock/Dialect/ShapeRule.h"

#include <dlfcn.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/string_view.h>

using namespace mlir;
using namespace mlir::reblock;
using namespace mlir::reblock::python;

namespace nb = nanobind;

static unsigned globalThreadCount = 0;

void python::setThreadCount(unsigned count) { globalThreadCount = count; }

/// The emulator is the driver if the process has loaded it under that name.
static Backend getGpuBackend() {
  void *driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  return driver && dlsym(driver, "reblockEmulatorTakeStatistics")
             ? Backend::GpuEmulator
             : Backend::Cuda;
}

FailureOr<std::shared_ptr<const Kernel>>
python::compileKernel(ModuleOp module, CompileOptions &options, bool isOnGpu) {
  options.backend = isOnGpu ? getGpuBackend() : Backend::Cpu;
  options.threadPool = true;
  options.cubins = false;
  FailureOr<Executable> executable = compileToExecutable(module, options);
  if (failed(executable))
    return failure();
  return std::make_shared<const Kernel>(
      *executable, executable->getSignature().type.getNumResults());
}

bool python::isCompact(const DLTensor &tensor) {
  ArrayRef<int64_t> shape(tensor.shape, tensor.ndim);
  int64_t stride = 1;
  for (int dim : llvm::reverse(llvm::seq(tensor.strides ? tensor.ndim : 0))) {
    if (shape[dim] != 1 && tensor.strides[dim] != stride)
      return llvm::is_contained(shape, 0);
    stride *= shape[dim];
  }
  return true;
}

/// `owner` keeps the memory and the sizes alive. Returns nothing unless the
/// elements are in native byte order and aligned.
static std::optional<DLTensor> importTensor(nb::handle array,
                                            nb::ndarray<nb::ro> &owner) {
  bool isPair = nb::isinstance<nb::tuple>(array);
  if (!nb::try_cast(isPair ? array[0] : array, owner, /*convert=*/false))
    return std::nullopt;
  DLTensor tensor{
      .data = const_cast<void *>(owner.data()),
      .device = {static_cast<DLDeviceType>(owner.device_type()),
                 owner.device_id()},
      .ndim = static_cast<int>(owner.ndim()),
      .dtype = isPair ? DataType::get(
                            StringRef(nb::cast<std::string_view>(array[1])))
                            .dlpack
                      : std::bit_cast<DLDataType>(owner.dtype()),
      .shape = const_cast<int64_t *>(owner.shape_ptr()),
      .strides = const_cast<int64_t *>(owner.stride_ptr()),
      .byte_offset = 0};
  size_t alignment =
      owner.itemsize() / (tensor.dtype.code == kDLComplex ? 2 : 1);
  if (owner.size() != 0 &&
      reinterpret_cast<uintptr_t>(tensor.data) % alignment != 0)
    return std::nullopt;
  return tensor;
}

/// Sets the memory of `tensor`, and returns it for NumPy.
static nb::object allocateOnHost(DLTensor &tensor) {
  const DataType &type = DataType::get(tensor.dtype);
  ArrayRef<int64_t> shape(tensor.shape, tensor.ndim);
  nb::capsule owner = allocateResult(
      getByteCount(shape, tensor.dtype.bits / 8).value_or(INT64_MAX),
      tensor.data);
  tensor.device = {kDLCPU, 0};
  DLDataType stored = type.isBuiltIn()
                          ? tensor.dtype
                          : DLDataType{kDLInt, tensor.dtype.bits, 1};
  nb::object array =
      nb::ndarray<nb::numpy>(tensor.data, shape.size(),
                             llvm::to_vector_of<size_t>(shape).data(), owner,
                             /*strides=*/nullptr,
                             std::bit_cast<nb::dlpack::dtype>(stored))
          .cast();
  return type.isBuiltIn() ? array
                          : nb::make_tuple(array, std::string_view(type.name));
}

/// Sets the memory of `tensor`, on the device of `inputs`.
static void allocateOnDevice(DLTensor &tensor, nb::handle allocate,
                             ArrayRef<DLTensor> inputs) {
  nb::list shape;
  for (int64_t size : ArrayRef(tensor.shape, tensor.ndim))
    shape.append(size);
  tensor.data = reinterpret_cast<void *>(nb::cast<uintptr_t>(
      allocate(shape, std::string_view(DataType::get(tensor.dtype).name))));
  for (const DLTensor &input : inputs)
    if (input.device.device_type != kDLCPU)
      tensor.device = {kDLCUDA, input.device.device_id};
}

nb::object Function::run(nb::sequence arrays, nb::handle allocate,
                         uintptr_t stream) {
  SmallVector<nb::ndarray<nb::ro>, 2> owners;
  Arguments arguments;
  arguments.isOnGpu = !allocate.is_none();
  for (nb::handle array : arrays) {
    std::optional<DLTensor> tensor = importTensor(array, owners.emplace_back());
    if (!tensor)
      return nb::none();
    arguments.tensors.push_back(*tensor);
  }
  std::shared_ptr<const Kernel> kernel = bind(arguments);
  if (!kernel)
    return nb::none();

  SmallVector<std::array<int64_t, kMaxRank>, 1> shapes;
  shapes.resize_for_overwrite(kernel->resultCount);
  SmallVector<DLTensor, 1> outputs(kernel->resultCount);
  for (auto [output, shape] : llvm::zip_equal(outputs, shapes))
    output.shape = shape.data();
  const char *message = kernel->executable.computeShapes(
      arguments.tensors.data(), outputs.data());
  if (message)
    throw Error(message);
  nb::list results;
  for (DLTensor &output : outputs) {
    if (arguments.isOnGpu)
      allocateOnDevice(output, allocate, arguments.tensors);
    else
      results.append(allocateOnHost(output));
  }
  ReblockThreadPool pool =
      getThreadPool(threadCount != 0 ? threadCount : globalThreadCount);
  {
    nb::gil_scoped_release release;
    message = kernel->executable.run(
        arguments.tensors.data(), outputs.data(),
        arguments.isOnGpu ? reinterpret_cast<void *>(stream) : &pool);
  }
  if (message)
    throw Error(message);
  return results;
}
