add_reblock_library(Utils
  AffineExprs.cpp
  BufferUses.cpp
  Calls.cpp
  Constants.cpp
  DeadOps.cpp
  Elementwise.cpp
  Gather.cpp
  IndexReader.cpp
  Scalar.cpp
  TensorBuilder.cpp
  LINK ReblockDialect)
