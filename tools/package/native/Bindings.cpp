//===- Bindings.cpp - The module reblock._native --------------------------===//

#include "../../reblock-opt/OptMain.h"
#include "../../reblock-run/PlainCopy.h"
#include "../../reblock-run/RunMain.h"
#include "Graphs.h"
#include "Op.h"
#include "Program.h"
#include "ResultMemory.h"
#include "reblock/Runtime/Cuda.h"

#include <nanobind/ndarray.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

using namespace mlir;
using namespace mlir::reblock;
using namespace nanobind::literals;

namespace nb = nanobind;

static StringRef toStringRef(const nb::bytes &bytes) {
  return {bytes.c_str(), bytes.size()};
}

template <int (*Main)(int, char **)>
static int runTool(const std::vector<nb::bytes> &arguments) {
  auto argv = llvm::map_to_vector(arguments, [](const nb::bytes &argument) {
    return const_cast<char *>(argument.c_str());
  });
  argv.push_back(nullptr);
  return Main(static_cast<int>(arguments.size()), argv.data());
}

static void bindFunctions(nb::module_ &module) {
  nb::class_<python::Function>(module, "Function")
      .def("run", &python::Function::run, "arrays"_a, "allocate"_a = nb::none(),
           "stream"_a = 0);

  nb::class_<python::Op, python::Function>(module, "Op")
      .def_static("create_batch_op", python::Op::createBatchOp)
      .def_static("create_depth_op", python::Op::createDepthOp)
      .def_static("create_pad_op", python::Op::createPadOp)
      .def_static("create_patch_op", python::Op::createPatchOp, "name"_a,
                  "sizes"_a.none(), "window"_a, "strides"_a, "dilations"_a,
                  "padding"_a, "low"_a.none(), "high"_a.none(), "layout"_a,
                  "order"_a)
      .def("get_adjoint",
           [](python::Op &self, const std::vector<int64_t> &shape) {
             return self.getAdjoint(shape);
           })
      .def_static("get_compilation_count", &python::Op::getCompilationCount);

  nb::class_<python::Program, python::Function>(module, "Program")
      .def("__init__",
           [](python::Program *self, python::Module &source,
              std::string_view entry, std::string_view options) {
             new (self) python::Program({source.context, source.op->clone()},
                                        entry, options);
           })
      .def("compile_if_ranked", &python::Program::compileIfRanked)
      .def("differentiate",
           [](python::Program &self, const std::vector<int64_t> &indices) {
             return self.differentiate(indices);
           })
      .def("get_argument_count", &python::Program::getArgumentCount)
      .def("get_argument_type", [](python::Program &self, unsigned index) {
        return self.getArgumentType(index).str();
      });
}

static void waitForStream(uintptr_t stream) {
  const ReblockCudaDriver *cuda = nullptr;
  nb::gil_scoped_release release;
  const char *failure = reblockCudaGetDriver(&cuda);
  if (!failure)
    failure = reblockCudaCheck(
        cuda->cuStreamSynchronize(reinterpret_cast<void *>(stream)),
        "finish the kernels");
  if (failure)
    throw python::Error(failure);
}

NB_MODULE(_native, module) {
  // Objects that are alive at exit are no fault of the user's.
  nb::set_leak_warnings(false);
  module.attr("VERSION") = REBLOCK_VERSION;
  [[maybe_unused]] nb::exception<python::Error> error(module, "Error",
                                                      PyExc_ValueError);
  nb::class_<python::Module>(module, "Module")
      .def_static("parse",
                  [](const nb::bytes &source) {
                    return python::Module::parse(toStringRef(source));
                  })
      .def_static("build",
                  [](nb::iterable graphs, nb::dict attributes,
                     std::string_view integerType) {
                    return python::buildModule(graphs, attributes, integerType);
                  })
      .def("read_graphs",
           [](python::Module &self) { return python::readGraphs(*self.op); })
      .def("rewrite",
           [](python::Module &self, unsigned maxRank,
              const std::vector<std::string> &without) {
             return python::rewriteModule(self, maxRank, without);
           })
      .def("print",
           [](python::Module &self, nb::handle file) {
             std::string text;
             llvm::raw_string_ostream os(text);
             self.op->print(os, OpPrintingFlags()
                                    .printGenericOpForm()
                                    .enableDebugInfo()
                                    .useLocalScope());
             file.attr("write")(nb::steal(PyMemoryView_FromMemory(
                 text.data(), std::ssize(text), PyBUF_READ)));
           })
      .def_static("load", [](const nb::bytes &path) {
        return python::Module::load(toStringRef(path));
      });
  bindFunctions(module);
  module.def("clear_caches", [] {
    python::Op::clearCache();
    python::freeUnusedResults();
  });
  module.def("has_data_type", [](std::string_view name) {
    return python::DataType::find(name) != nullptr;
  });
  module.def("get_item_size", [](std::string_view name) {
    return python::DataType::get(name).dlpack.bits / 8;
  });
  module.def("set_thread_count", python::setThreadCount);
  module.def("wait_for_stream", waitForStream);
  module.def("run_opt_tool", runTool<runOptTool>);
  module.def("run_run_tool", runTool<runRunTool>);
  using Buffer = nb::ndarray<nb::c_contig, nb::device::cpu>;
  module.def("copy_plainly", [](const Buffer &to, const Buffer &from,
                                int threads, int method) {
    plainCopy(static_cast<char *>(to.data()), to.nbytes(),
              static_cast<char *>(from.data()), from.nbytes(), threads, method);
  });
}
