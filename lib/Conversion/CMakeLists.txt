reblock_pass_tablegen(Conversion)

add_reblock_library(Conversion
  LowerQuantized.cpp
  ReblockToLinalg.cpp
  Signedness.cpp
  DEPENDS ReblockConversionIncGen
  LINK ReblockUtils)
