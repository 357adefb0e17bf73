# The library ToyDialect, from ODS that includes reblock's.
set(LLVM_TARGET_DEFINITIONS ${CMAKE_CURRENT_LIST_DIR}/ToyOps.td)
set(includes EXTRA_INCLUDES ${REBLOCK_INCLUDE_DIRS})
mlir_tablegen(ToyDialect.h.inc -gen-dialect-decls -dialect=toy ${includes})
mlir_tablegen(ToyDialect.cpp.inc -gen-dialect-defs -dialect=toy ${includes})
mlir_tablegen(ToyOps.h.inc -gen-op-decls -op-include-regex=toy ${includes})
mlir_tablegen(ToyOps.cpp.inc -gen-op-defs -op-include-regex=toy ${includes})
mlir_tablegen(ToyPatterns.cpp.inc -gen-rewriters ${includes})
add_custom_target(ToyIncGen ALL DEPENDS ${TABLEGEN_OUTPUT})

add_library(ToyDialect STATIC EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/ToyDialect.cpp)
add_dependencies(ToyDialect ToyIncGen)
target_include_directories(ToyDialect SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(ToyDialect PUBLIC Reblock::Transforms)
