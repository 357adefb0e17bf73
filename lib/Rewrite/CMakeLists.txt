reblock_pass_tablegen(Rewrite)

reblock_tablegen(ReblockPlaceholderIncGen Placeholders.td
  Rewrite/PlaceholderDialect.h.inc -gen-dialect-decls
  Rewrite/PlaceholderDialect.cpp.inc -gen-dialect-defs
  Rewrite/Placeholders.h.inc -gen-op-decls
  Rewrite/Placeholders.cpp.inc -gen-op-defs)

add_reblock_library(Rewrite
  DecomposeMovement.cpp
  ExportMovement.cpp
  Exporter.cpp
  Layouts.cpp
  Limits.cpp
  Permutation.cpp
  Placeholders.cpp
  RewritePass.cpp
  ShadowFunction.cpp
  Simplify.cpp
  Target.cpp
  Targets/ONNX.cpp
  Targets/TensorFlow.cpp
  Transaction.cpp
  DEPENDS ReblockPlaceholderIncGen ReblockRewriteIncGen
  LINK ReblockImport ReblockTransforms)
