set(definitions ${PROJECT_SOURCE_DIR}/include/reblock/Dialect)

reblock_tablegen(ReblockInterfaceIncGen ${definitions}/MovementOpInterface.td
  Dialect/MovementOpInterface.h.inc -gen-op-interface-decls
  Dialect/MovementOpInterface.cpp.inc -gen-op-interface-defs)

reblock_tablegen(ReblockOpsIncGen ${definitions}/ReblockOps.td
  Dialect/ReblockAttributes.h.inc -gen-attrdef-decls
  Dialect/ReblockAttributes.cpp.inc -gen-attrdef-defs
  Dialect/ReblockDialect.h.inc -gen-dialect-decls
  Dialect/ReblockDialect.cpp.inc -gen-dialect-defs
  Dialect/ReblockEnums.h.inc -gen-enum-decls
  Dialect/ReblockEnums.cpp.inc -gen-enum-defs
  Dialect/ReblockOps.h.inc -gen-op-decls
  Dialect/ReblockOps.cpp.inc -gen-op-defs)

reblock_tablegen(ReblockCheckIncGen CheckOps.td
  Dialect/CheckDialect.h.inc -gen-dialect-decls
  Dialect/CheckDialect.cpp.inc -gen-dialect-defs
  Dialect/CheckOps.h.inc -gen-op-decls
  Dialect/CheckOps.cpp.inc -gen-op-defs)

reblock_tablegen(reblock-docs ${definitions}/ReblockOps.td
  Dialect/ReblockOps.md -gen-dialect-doc)

add_reblock_library(Dialect
  BatchOps.cpp
  Bytecode.cpp
  Checks.cpp
  DepthOps.cpp
  DerivedMethods.cpp
  ElementTypes.cpp
  ExprEmitter.cpp
  MovementOpInterface.cpp
  PadOps.cpp
  PatchOps.cpp
  ReblockDialect.cpp
  ShapeRule.cpp
  SymbolScope.cpp
  Syntax.cpp
  UpstreamModels.cpp
  Window.cpp
  DEPENDS ReblockCheckIncGen ReblockInterfaceIncGen ReblockOpsIncGen
  LINK ReblockAlgebra)

# Only Clang starts a function's template arguments in this way.
get_target_property(mlir_library MLIRIR LOCATION)
execute_process(COMMAND grep -qF "[DesiredTypeName = " ${mlir_library}
                RESULT_VARIABLE search_status)
if(search_status EQUAL 0)
  target_sources(ReblockDialect PRIVATE TypeIDNames.cpp)
  target_link_options(ReblockDialect INTERFACE
    LINKER:--wrap=_ZN4mlir6detail22FallbackTypeIDResolver22registerImplicitTypeIDEN4llvm9StringRefE)
endif()
