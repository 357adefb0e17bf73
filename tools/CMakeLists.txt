# configure_reblock_tool(<target> <library>...)
function(configure_reblock_tool target)
  reblock_group_sources(${target})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/lib)
  target_link_libraries(${target} PRIVATE ${ARGN})
  target_compile_definitions(${target} PRIVATE REBLOCK_VERSION="${PROJECT_VERSION}")
endfunction()

# add_reblock_tool(<name> <source>... LINK ...)
function(add_reblock_tool name)
  cmake_parse_arguments(ARG "" "" LINK ${ARGN})
  list(TRANSFORM ARG_UNPARSED_ARGUMENTS PREPEND ${name}/)
  add_executable(${name} ${name}/${name}.cpp ${ARG_UNPARSED_ARGUMENTS})
  configure_reblock_tool(${name} ${ARG_LINK})
  set_target_properties(${name} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  install(TARGETS ${name} RUNTIME DESTINATION bin)
endfunction()

# The Python package has these two tools as well.
add_library(ReblockOptMain STATIC reblock-opt/OptMain.cpp)
configure_reblock_tool(ReblockOptMain ReblockDriver)
add_library(ReblockRunMain STATIC reblock-run/Benchmark.cpp reblock-run/Call.cpp
            reblock-run/Device.cpp reblock-run/PlainCopy.cpp reblock-run/RunMain.cpp)
configure_reblock_tool(ReblockRunMain ReblockArrays ReblockDriver)
set_source_files_properties(reblock-run/PlainCopy.cpp PROPERTIES COMPILE_OPTIONS -O3)

add_reblock_tool(reblock-compile Header.cpp LINK ReblockDriver)
reblock_embed(reblock-compile/Header.cpp ../include/reblock-c/ThreadPool.h)
add_reblock_tool(reblock-lsp-server LINK ReblockTransformOps)
add_reblock_tool(reblock-opt LINK ReblockOptMain)
add_reblock_tool(reblock-run LINK ReblockRunMain)
add_dependencies(reblock-run ReblockEmulator)

# With static libraries, it would bring a second MLIR into the mlir-opt that loads it.
if(NOT REBLOCK_STATIC_MLIR)
  add_library(ReblockPlugin MODULE plugin/Plugin.cpp)
  target_link_libraries(ReblockPlugin PRIVATE ReblockPipelines)
  target_compile_definitions(ReblockPlugin PRIVATE
                             REBLOCK_VERSION="${PROJECT_VERSION}")
  set_target_properties(ReblockPlugin PROPERTIES PREFIX ""
                        INSTALL_RPATH_USE_LINK_PATH ON
                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  install(TARGETS ReblockPlugin LIBRARY DESTINATION lib)
endif()

if(REBLOCK_BUILD_PYTHON)
  add_subdirectory(package)
endif()
