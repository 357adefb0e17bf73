add_reblock_library(Pipelines
  Pipelines.cpp
  LINK ReblockCodegen ReblockConversion ReblockImport ReblockLegalize
       ReblockRewrite ReblockTransformOps)
