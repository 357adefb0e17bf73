reblock_pass_tablegen(Transforms)

reblock_tablegen(ReblockWindowIncGen
  ${PROJECT_SOURCE_DIR}/include/reblock/Transforms/WindowOpInterface.td
  Transforms/WindowOpInterface.h.inc -gen-op-interface-decls
  Transforms/WindowOpInterface.cpp.inc -gen-op-interface-defs)

add_reblock_library(Transforms
  Dilation/BlockedLayout.cpp
  Dilation/ExpandDilation.cpp
  Dilation/FoldDilatedConv.cpp
  Gradient/IndexedReadAdjoint.cpp
  Gradient/LinalgAdjoints.cpp
  Gradient/MovementAdjoints.cpp
  Gradient/ReductionAdjoints.cpp
  Gradient/ScalarAdjoints.cpp
  Gradient/Vjp.cpp
  Interfaces/MovementModels.cpp
  Interfaces/Registration.cpp
  Interfaces/WindowOpInterface.cpp
  Optimize/Access.cpp
  Optimize/Optimize.cpp
  Optimize/Patterns.cpp
  Optimize/RaiseToNamedOps.cpp
  Optimize/RejoinConcat.cpp
  Optimize/SimplifyChain.cpp
  Optimize/SinkTransposes.cpp
  DEPENDS ReblockTransformsIncGen ReblockWindowIncGen
  LINK ReblockUtils)
