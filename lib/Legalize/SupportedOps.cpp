//===- SupportedOps.cpp - The ops that the pipelines compile --------------===//
//
// An op belongs here once a test compares its result with a reference. The
// manual's list is generated from this table.
//
//===----------------------------------------------------------------------===//

#include "SupportedOps.h"

#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"
#include "reblock/Dialect/MovementOpInterface.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/ADT/StringSwitch.h"

using namespace mlir;
using namespace mlir::reblock;

/// Each dialect, and the names of its ops.
static constexpr std::pair<StringLiteral, StringLiteral> kSupportedOps[] = {
    {"affine",
     "apply delinearize_index for if linearize_index load max min parallel "
     "store yield "},
    {"arith",
     "addf addi addui_extended andi bitcast ceildivsi ceildivui cmpf cmpi "
     "constant divf divsi divui extf extsi extui floordivsi fptosi fptoui "
     "index_cast index_castui maximumf maxnumf maxsi maxui minimumf minnumf "
     "minsi minui mulf muli mulsi_extended mului_extended negf ori remf "
     "remsi remui select shli shrsi shrui sitofp subf subi truncf trunci "
     "uitofp xori "},
    {"bufferization",
     "alloc_tensor clone materialize_in_destination to_buffer to_tensor "},
    {"builtin", "module unrealized_conversion_cast "},
    {"cf", "assert br cond_br switch "},
    {"complex",
     "abs add angle atan2 conj constant cos create div eq exp expm1 im log "
     "log1p mul neg neq pow powi re rsqrt sign sin sqrt sub tan tanh "},
    {"func", "call call_indirect constant func return "},
    {"index",
     "add and bool.constant casts castu ceildivs ceildivu cmp constant divs "
     "divu floordivs maxs maxu mins minu mul or rems remu shl shrs shru "
     "sizeof sub xor "},
    {"linalg", "index pack softmax unpack yield "},
    {"math",
     "absf absi acos acosh asin asinh atan atan2 atanh cbrt ceil clampf "
     "copysign cos cosh ctlz ctpop cttz erf erfc exp exp2 expm1 floor fma "
     "fpowi ipowi isfinite isinf isnan isnormal log log10 log1p log2 powf "
     "round roundeven rsqrt sin sincos sinh sqrt tan tanh trunc "},
    {"memref", "alloc alloca alloca_scope alloca_scope.return assume_alignment "
               "atomic_rmw cast collapse_shape copy dim expand_shape "
               "extract_aligned_pointer_as_index extract_strided_metadata "
               "get_global global load prefetch rank "
               "reinterpret_cast reshape store subview transpose view "},
    {"scf",
     "condition execute_region for forall forall.in_parallel if index_switch "
     "parallel reduce reduce.return while yield "},
    {"tensor",
     "bitcast cast collapse_shape concat dim empty expand_shape extract "
     "extract_slice from_elements generate insert insert_slice pad "
     "parallel_insert_slice rank reshape splat yield "},
    {"ub", "poison "},
    {"vector",
     "bitcast broadcast compressstore constant_mask contract create_mask "
     "deinterleave expandload extract extract_strided_slice fma "
     "from_elements gather insert insert_strided_slice interleave load "
     "maskedload maskedstore outerproduct print reduction scatter shape_cast "
     "shuffle step store to_elements transfer_read transfer_write transpose "},
};

bool reblock::isSupportedOp(Operation *op) {
  static const llvm::StringSet<> names = [] {
    llvm::StringSet<> result;
    for (auto [dialect, opNames] : kSupportedOps)
      for (StringRef name : llvm::split(opNames.rtrim(), ' '))
        result.insert((dialect + "." + name).str());
    return result;
  }();
  // A structured or movement op is lowered through its interface, and `llvm`
  // needs nothing.
  StringRef dialect = op->getName().getDialectNamespace();
  return op->isRegistered() &&
         (names.contains(op->getName().getStringRef()) ||
          isa<linalg::LinalgOp>(op) || dialect == "llvm" ||
          dialect == "reblock_check" || getMovement(op));
}

StringRef reblock::getUnsupportedOpAdvice(Operation *op) {
  if (!op->isRegistered())
    return "its dialect is not known; lower it to tensor and linalg ops first";
  return llvm::StringSwitch<StringRef>(op->getName().getStringRef())
      .Cases({"tensor.gather", "tensor.scatter"},
             "upstream has no lowering for it; write it as a linalg.generic")
      .Cases({"memref.dealloc", "memref.realloc", "bufferization.dealloc",
              "bufferization.dealloc_tensor"},
             "the pipeline frees each buffer itself; remove the op")
      .StartsWith("quant.", "quantized values can only be moved; lower the op "
                            "first, with --lower-quant-ops")
      .Default("reblock does not support it; lower it to the ops in "
               "docs/supported-ops.md first");
}
