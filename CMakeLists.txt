cmake_minimum_required(VERSION 4.4)
project(Reblock VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "An MLIR dialect and compiler for ops that only move data")

option(REBLOCK_BUILD_TOOLS "Build the command-line tools and the plugin"
       ${PROJECT_IS_TOP_LEVEL})
option(REBLOCK_BUILD_TESTS "Add the check-reblock target"
       ${REBLOCK_BUILD_TOOLS})
option(REBLOCK_BUILD_PYTHON "Build the Python package too, which needs nanobind" OFF)
option(REBLOCK_UNITY_BUILD "Compile several sources as one file" ON)
option(REBLOCK_SANITIZE "Build with ASan and UBSan" OFF)

if(NOT (CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 16) AND
   NOT (CMAKE_CXX_COMPILER_ID STREQUAL Clang AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 22))
  message(FATAL_ERROR "reblock needs GCC 16 or Clang 22, but ${CMAKE_CXX_COMPILER} is "
                      "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}.")
endif()

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The build type" FORCE)
endif()
set(CMAKE_C_STANDARD 23)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
# There are no modules, and clang-tidy rejects GCC's flags for them.
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

find_package(MLIR REQUIRED CONFIG HINTS /usr/lib/llvm-22)
if(NOT LLVM_VERSION_MAJOR EQUAL 22)
  message(FATAL_ERROR "reblock needs MLIR 22, but ${MLIR_DIR} has "
                      "${LLVM_PACKAGE_VERSION}. Set MLIR_DIR.")
endif()
list(APPEND CMAKE_MODULE_PATH ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
include(AddLLVM)
include(AddMLIR)
include(TableGen)
include(tools/cmake/AddReblock.cmake)
include(tools/cmake/ReblockMLIR.cmake)

add_subdirectory(dialect)
add_subdirectory(lib)
if(REBLOCK_BUILD_TOOLS)
  add_subdirectory(tools)
endif()
if(REBLOCK_BUILD_TESTS)
  add_subdirectory(test)
endif()
include(tools/cmake/Package.cmake)
