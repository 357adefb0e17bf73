add_reblock_library(CAPI
  Reblock.cpp
  LINK ReblockConversion ReblockImport ReblockTransforms Reblock::MLIRCAPI)

add_reblock_library(CAPICompiler
  Compiler.cpp
  LINK ReblockCAPI ReblockDriver)
