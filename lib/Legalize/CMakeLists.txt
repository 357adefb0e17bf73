reblock_pass_tablegen(Legalize)

add_reblock_library(Legalize
  CheckLegality.cpp
  Decompose.cpp
  DecomposeScalarOps.cpp
  InlineCalls.cpp
  SupportedOps.cpp
  DEPENDS ReblockLegalizeIncGen
  LINK ReblockUtils)
