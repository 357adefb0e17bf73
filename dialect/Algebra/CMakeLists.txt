add_reblock_library(Algebra
  Assumptions.cpp
  BoundingSlice.cpp
  Expr.cpp
  ExprBounds.cpp
  ExprFunctions.cpp
  IndexMap.cpp
  IterationDomain.cpp)
