//===- TransformOps.cpp - Ops of the transform dialect --------------------===//

#include "reblock/TransformOps/TransformOps.h"

#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Transform/IR/TransformDialect.h"
#include "reblock/Conversion/ReblockToLinalg.h"
#include "reblock/Dialect/Reblock.h"
#include "reblock/Transforms/Patterns.h"

using namespace mlir;
using namespace mlir::reblock;

#define GET_OP_CLASSES
#include "reblock/TransformOps/TransformOps.cpp.inc"

void ApplySimplifyChainPatternsOp::populatePatterns(
    RewritePatternSet &patterns) {
  populateSimplifyChainPatterns(patterns, getChecks());
}

void ApplyFoldDilationPatternsOp::populatePatterns(
    RewritePatternSet &patterns) {
  populateFoldDilationPatterns(patterns, getChecks());
}

void ApplyFoldConstantPatternsOp::populatePatterns(
    RewritePatternSet &patterns) {
  populateFoldConstantPatterns(patterns, getMaxElementsAttr().getInt());
}

void ApplyToLinalgPatternsOp::populatePatterns(RewritePatternSet &patterns) {
  populateReblockToLinalgPatterns(patterns, getChecks());
}

namespace {
struct ReblockTransformExtension
    : transform::TransformDialectExtension<ReblockTransformExtension> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(ReblockTransformExtension)
  using Base::Base;

  void init() {
    declareGeneratedDialect<complex::ComplexDialect>();
    declareGeneratedDialect<ReblockDialect>();
    declareGeneratedDialect<scf::SCFDialect>();
    registerTransformOps<
#define GET_OP_LIST
#include "reblock/TransformOps/TransformOps.cpp.inc"
        >();
  }
};
} // namespace

void reblock::registerReblockTransformOps(DialectRegistry &registry) {
  registry.addExtensions<ReblockTransformExtension>();
}
