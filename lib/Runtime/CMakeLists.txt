add_reblock_library(Runtime Cuda.c)
