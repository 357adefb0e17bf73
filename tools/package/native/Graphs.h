//===- Graphs.h - Generic ops as Python data --------------------*- C++ -*-===//
//
// The readers of model files know no MLIR, and the compiler knows no file
// format. They meet here.
//
//===----------------------------------------------------------------------===//

#ifndef REBLOCK_TOOLS_PACKAGE_NATIVE_GRAPHS_H
#define REBLOCK_TOOLS_PACKAGE_NATIVE_GRAPHS_H

#include "Module.h"

#include <nanobind/nanobind.h>

namespace mlir::reblock::python {

/// Makes a function of each `reblock._graph.Graph`. An integer attribute gets
/// the type `integerType`.
Module buildModule(nanobind::iterable graphs, nanobind::dict attributes,
                   StringRef integerType);

/// The reverse: for each function, the fields `types`, `arguments`, `nodes` and
/// `results`, as plain tuples. A constant that the file has comes back without
/// its value.
nanobind::list readGraphs(ModuleOp module);

/// Runs `--reblock-rewrite`. Returns each remark's kind, rewrite, op label and
/// reason.
nanobind::list rewriteModule(Module &module, unsigned maxRank,
                             ArrayRef<std::string> without);

} // namespace mlir::reblock::python

#endif // REBLOCK_TOOLS_PACKAGE_NATIVE_GRAPHS_H
