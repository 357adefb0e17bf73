find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module
             OPTIONAL_COMPONENTS Development.SABIModule)
find_package(nanobind 3.1 CONFIG REQUIRED)
find_package(ZLIB REQUIRED)
find_package(zstd REQUIRED)

# nanobind reports errors as exceptions. None passes through MLIR's frames.
add_compile_options(-fexceptions $<$<COMPILE_LANGUAGE:CXX>:-frtti>)
# clang-tidy checks each exported command, and nanobind's own sources are not ours.
set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)
nanobind_add_module(ReblockPython STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS
  native/Bindings.cpp
  native/DataTypes.cpp
  native/Function.cpp
  native/Graphs.cpp
  native/Module.cpp
  native/Op.cpp
  native/OpKernel.cpp
  native/Program.cpp
  native/ResultMemory.cpp)

# One file holds the compiler and exports nothing of it, so that it needs no LLVM on the
# user's machine and cannot meet another library's. The archives are named by path, since
# their targets may depend on the shared LLVM.
get_property(mlir_libraries GLOBAL PROPERTY MLIR_ALL_LIBS)
foreach(library IN LISTS mlir_libraries LLVM_AVAILABLE_LIBS)
  # Debian declares Polly's archives but ships them apart.
  if(TARGET ${library} AND library MATCHES "^(LLVM|MLIR)")
    get_target_property(type ${library} TYPE)
    if(type STREQUAL STATIC_LIBRARY)
      list(APPEND archives $<TARGET_FILE:${library}>)
    endif()
  endif()
endforeach()
configure_reblock_tool(ReblockPython ReblockDriver ReblockOptMain ReblockRunMain ${archives}
                       ZLIB::ZLIB zstd::libzstd_shared)
target_link_options(ReblockPython PRIVATE LINKER:--gc-sections
                    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/native/Exports.map)
set(package_directory ${PROJECT_BINARY_DIR}/python/reblock)
set_target_properties(ReblockPython PROPERTIES OUTPUT_NAME _native REBLOCK_SELF_CONTAINED ON
                      EXPORT_COMPILE_COMMANDS ON LINKER_TYPE LLD
                      LIBRARY_OUTPUT_DIRECTORY ${package_directory})
install(TARGETS ReblockPython LIBRARY DESTINATION reblock COMPONENT python EXCLUDE_FROM_ALL)

# With these links, the package can be imported from the build directory.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/reblock reblock/*)
file(MAKE_DIRECTORY ${package_directory})
foreach(source IN LISTS sources)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/reblock/${source} ${package_directory}/${source} SYMBOLIC)
endforeach()
