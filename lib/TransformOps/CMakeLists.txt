reblock_tablegen(ReblockTransformOpsIncGen
  ${PROJECT_SOURCE_DIR}/include/reblock/TransformOps/TransformOps.td
  TransformOps/TransformOps.h.inc -gen-op-decls
  TransformOps/TransformOps.cpp.inc -gen-op-defs)

add_reblock_library(TransformOps
  TransformOps.cpp
  DEPENDS ReblockTransformOpsIncGen
  LINK ReblockConversion ReblockTransforms)
