//===- RemarkFlags.h - The remark flags of mlir-opt -------------*- C++ -*-===//

#ifndef REBLOCK_TOOLS_REMARKFLAGS_H
#define REBLOCK_TOOLS_REMARKFLAGS_H

#include "mlir/IR/Remarks.h"
#include "mlir/Remark/RemarkStreamer.h"
#include "llvm/Support/CommandLine.h"

namespace mlir::reblock {

/// Upstream registers these only together with all other flags of `mlir-opt`.
class RemarkFlags {
public:
  LogicalResult apply(MLIRContext &context) const {
    remark::RemarkCategories categories{all, passed, missed, analysis, failed};
    if (all.empty() && passed.empty() && missed.empty() && analysis.empty() &&
        failed.empty())
      return success();
    std::unique_ptr<remark::detail::RemarkEmittingPolicyBase> emitting;
    if (policy == Policy::Final)
      emitting = std::make_unique<remark::RemarkEmittingPolicyFinal>();
    else
      emitting = std::make_unique<remark::RemarkEmittingPolicyAll>();
    if (format == Format::Unknown)
      return remark::enableOptimizationRemarks(context, /*streamer=*/nullptr,
                                               std::move(emitting), categories,
                                               /*printAsEmitRemarks=*/true);
    std::string file = path;
    if (file.empty())
      file = format == Format::YAML ? "mlir-remarks.yaml"
                                    : "mlir-remarks.bitstream";
    if (succeeded(remark::enableOptimizationRemarksWithLLVMStreamer(
            context, file, format, std::move(emitting), categories)))
      return success();
    return emitError(UnknownLoc::get(&context),
                     "cannot write remarks to '" + file + "'");
  }

private:
  using Format = llvm::remarks::Format;
  enum class Policy : uint8_t { All, Final };

  llvm::cl::opt<std::string> all{"remarks-filter"},
      passed{"remarks-filter-passed"}, missed{"remarks-filter-missed"},
      analysis{"remarks-filter-analyse"}, failed{"remarks-filter-failed"},
      path{"remarks-output-file"};
  llvm::cl::opt<Format> format{
      "remark-format", llvm::cl::init(Format::Unknown),
      llvm::cl::values(
          clEnumValN(Format::Unknown, "emitRemark", "As diagnostics"),
          clEnumValN(Format::YAML, "yaml", "As a YAML file"),
          clEnumValN(Format::Bitstream, "bitstream", "As a bitstream file"))};
  llvm::cl::opt<Policy> policy{
      "remark-policy", llvm::cl::init(Policy::All),
      llvm::cl::values(
          clEnumValN(Policy::All, "all", "Every remark"),
          clEnumValN(Policy::Final, "final", "The last of equal remarks"))};
};

} // namespace mlir::reblock

#endif // REBLOCK_TOOLS_REMARKFLAGS_H
