find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
find_program(REBLOCK_LIT lit HINTS ${LLVM_TOOLS_BINARY_DIR})
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

add_custom_target(reblock-test-depends DEPENDS
  reblock-compile reblock-docs reblock-lsp-server reblock-opt
  reblock-run ReblockCAPICompiler $<TARGET_NAME_IF_EXISTS:ReblockPlugin>
  $<TARGET_NAME_IF_EXISTS:ReblockPython>)
add_custom_target(check-reblock USES_TERMINAL DEPENDS reblock-test-depends
  COMMAND ${REBLOCK_LIT} -sv ${CMAKE_CURRENT_BINARY_DIR})

function(add_test_program name)
  cmake_parse_arguments(ARG "" "" LINK ${ARGN})
  add_executable(${name} EXCLUDE_FROM_ALL ${ARG_UNPARSED_ARGUMENTS})
  reblock_group_sources(${name})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/lib)
  target_link_libraries(${name} PRIVATE ${ARG_LINK})
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE CXX
                        RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/bin)
endfunction()

find_package(GTest QUIET)
if(GTest_FOUND)
  add_test_program(reblock-unit-tests
    Unit/ExprTest.cpp Unit/IndexMapTest.cpp Unit/ShufflePlanTest.cpp Unit/TypeIDTest.cpp
    LINK ReblockCodegen GTest::gtest_main)
  # Exported symbols would hide most of the TypeID mismatches.
  set_target_properties(reblock-unit-tests PROPERTIES CXX_VISIBILITY_PRESET hidden)
  add_dependencies(reblock-test-depends reblock-unit-tests)
endif()

# The tests build these against an installed copy. These targets are for the
# linters and for editors.
include(Embedding/Toy/ToyDialect.cmake)
add_test_program(toy-compiler Embedding/Toy/ToyCompiler.cpp LINK ReblockConversion ToyDialect)
add_test_program(toy-jit Embedding/Toy/toy-jit.cpp LINK ReblockDriver ToyDialect)
add_test_program(toy-opt Embedding/Toy/toy-opt.cpp LINK ReblockPipelines ToyDialect)
add_test_program(c-api-client Embedding/Toy/client.c LINK ReblockCAPI)
add_test_program(c-api-jit Embedding/Toy/jit.c LINK ReblockCAPICompiler)
add_test_program(gpu-host Embedding/Inputs/gpu_host.c LINK ReblockRuntime)
add_test_program(pool-client Tools/Inputs/pool_client.c LINK ReblockCAPI)
add_test_program(library-client Tools/Inputs/client.c)

add_custom_target(reblock-fuzzers)
foreach(kind IN ITEMS Import Npy Ops)
  string(TOLOWER fuzz-${kind} name)
  add_test_program(${name} Fuzz/Fuzz${kind}.cpp
                   LINK ReblockArrays ReblockPipelines -fsanitize=fuzzer)
  add_dependencies(reblock-fuzzers ${name})
endforeach()
