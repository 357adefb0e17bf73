cmake_minimum_required(VERSION 4.4)
project(Toy LANGUAGES C CXX)
set(CMAKE_C_STANDARD 23)

find_package(MLIR REQUIRED CONFIG)
list(APPEND CMAKE_MODULE_PATH ${MLIR_CMAKE_DIR} ${LLVM_CMAKE_DIR})
include(AddLLVM)
include(AddMLIR)
include(TableGen)
# There are no modules to scan for.
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

if(REBLOCK_REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(Reblock GIT_REPOSITORY ${REBLOCK_REPOSITORY} GIT_TAG origin/HEAD)
  FetchContent_MakeAvailable(Reblock)
elseif(REBLOCK_SOURCE)
  add_subdirectory(${REBLOCK_SOURCE} reblock EXCLUDE_FROM_ALL)
else()
  find_package(Reblock 0.1 REQUIRED)
endif()

include(ToyDialect.cmake)

# No importer and no code generator is linked.
add_executable(toy-compiler ToyCompiler.cpp)
target_link_libraries(toy-compiler PRIVATE ToyDialect Reblock::Conversion)

add_executable(toy-opt toy-opt.cpp)
target_link_libraries(toy-opt PRIVATE ToyDialect Reblock::Pipelines)

add_executable(toy-jit toy-jit.cpp)
target_link_libraries(toy-jit PRIVATE ToyDialect Reblock::Driver)

add_executable(c-api-client client.c)
target_link_libraries(c-api-client PRIVATE Reblock::CAPI)
add_executable(c-api-jit jit.c)
target_link_libraries(c-api-jit PRIVATE Reblock::CAPICompiler)
set_target_properties(c-api-client c-api-jit PROPERTIES LINKER_LANGUAGE CXX)
