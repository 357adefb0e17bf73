add_reblock_library(Arrays
  Array.cpp
  Npy.cpp
  PrintArray.cpp
  LINK ReblockDialect)
