add_reblock_library(Driver
  CompileToObject.cpp
  Compiler.cpp
  Entry.cpp
  Link.cpp
  LoadedCode.cpp
  OutputFiles.cpp
  ProcessorCheck.cpp
  Source.cpp
  ThreadPool.cpp
  LINK ReblockPipelines ReblockRuntime)
reblock_embed(Link.cpp ../../include/reblock/Runtime/Cuda.h ../Runtime/Cuda.c)
