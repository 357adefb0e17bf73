set(REBLOCK_GENERATED_DIR ${PROJECT_BINARY_DIR}/generated)
set(REBLOCK_INCLUDE_DIRS ${PROJECT_SOURCE_DIR}/include ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS}
    CACHE INTERNAL "The include path of mlir-tblgen, for reblock and its embedders")

add_compile_options(-Wall -Wextra -Wno-unused-parameter -fno-exceptions)
if(NOT LLVM_ENABLE_RTTI)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-fno-rtti>)
endif()

if(REBLOCK_SANITIZE)
  add_compile_options(-O1 -g1 -fno-sanitize-recover=all -fsanitize=address,undefined
                      $<$<CXX_COMPILER_ID:Clang>:-fsanitize=fuzzer-no-link>)
  add_link_options(-fsanitize=address,undefined)
elseif(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # The system's libstdc++ may be older than the compiler's, and a stock mlir-opt
  # has loaded it before the plugin.
  add_link_options(-static-libstdc++ -static-libgcc LINKER:--exclude-libs,libstdc++.a)
endif()

# reblock_group_sources(<target> [BY_DIRECTORY])
#
# Compiles the target's sources as one file, or as one for each top-level directory,
# since parsing MLIR's headers takes most of a file's time.
function(reblock_group_sources target)
  cmake_parse_arguments(ARG BY_DIRECTORY "" "" ${ARGN})
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  foreach(source IN LISTS sources)
    set(group ${target})
    if(ARG_BY_DIRECTORY AND source MATCHES "^([^/]+)/")
      string(APPEND group ${CMAKE_MATCH_1})
    endif()
    string(MAKE_C_IDENTIFIER ${group} group)
    set_property(SOURCE ${source} PROPERTY UNITY_GROUP ${group})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${REBLOCK_UNITY_BUILD}
                                             UNITY_BUILD_MODE GROUP)
endfunction()

# reblock_tablegen(<target> <file.td> [<output> <flags>]...)
#
# Generates each <output> under reblock/ on the include path.
function(reblock_tablegen target definitions)
  set(LLVM_TARGET_DEFINITIONS ${definitions})
  file(RELATIVE_PATH prefix ${CMAKE_CURRENT_BINARY_DIR}
       ${REBLOCK_GENERATED_DIR}/reblock)
  while(ARGN)
    list(POP_FRONT ARGN output flags)
    separate_arguments(flags)
    cmake_path(GET output PARENT_PATH directory)
    file(MAKE_DIRECTORY ${REBLOCK_GENERATED_DIR}/reblock/${directory})
    mlir_tablegen(${prefix}/${output} ${flags}
                  EXTRA_INCLUDES ${REBLOCK_INCLUDE_DIRS})
  endwhile()
  add_custom_target(${target} DEPENDS ${TABLEGEN_OUTPUT})
endfunction()

# reblock_pass_tablegen(<directory>)
#
# Generates the declarations, the C API and the docs of the passes in Passes.td.
function(reblock_pass_tablegen directory)
  reblock_tablegen(Reblock${directory}IncGen Passes.td
    ${directory}/Passes.h.inc "-gen-pass-decls -name=Reblock${directory}"
    ${directory}/Passes.capi.h.inc "-gen-pass-capi-header -prefix=Reblock${directory}"
    ${directory}/Passes.capi.cpp.inc "-gen-pass-capi-impl -prefix=Reblock${directory}"
    ${directory}/Passes.md -gen-pass-doc)
endfunction()

# add_reblock_library(<name> <source>... [DEPENDS ...] [LINK ...])
#
# Adds the library Reblock::<name>.
function(add_reblock_library name)
  cmake_parse_arguments(ARG "" "" "DEPENDS;LINK" ${ARGN})
  set(target Reblock${name})
  add_library(${target} STATIC ${ARG_UNPARSED_ARGUMENTS})
  add_library(Reblock::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name}
                        ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  reblock_group_sources(${target})
  target_compile_features(${target} PUBLIC cxx_std_23)
  target_include_directories(${target} PUBLIC
                             $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/lib)
  target_include_directories(${target} SYSTEM PUBLIC
    $<BUILD_INTERFACE:${REBLOCK_GENERATED_DIR}>)
  target_link_libraries(${target} PUBLIC ${ARG_LINK} Reblock::MLIR)
  if(ARG_DEPENDS)
    add_dependencies(${target} ${ARG_DEPENDS})
  endif()
  install(TARGETS ${target} EXPORT ReblockTargets ARCHIVE DESTINATION lib
          INCLUDES DESTINATION include)
endfunction()

# Lets `source` #embed the other files. A compiler cache does not see those, so
# their hashes go on the command line.
function(reblock_embed source)
  set_property(SOURCE ${source} APPEND PROPERTY COMPILE_OPTIONS
               $<$<CXX_COMPILER_ID:Clang>:-Wno-c23-extensions>)
  set(hashes "")
  foreach(file IN LISTS ARGN)
    file(MD5 ${CMAKE_CURRENT_SOURCE_DIR}/${file} hash)
    string(APPEND hashes ${hash})
  endforeach()
  set_property(SOURCE ${source} APPEND PROPERTY COMPILE_DEFINITIONS
               REBLOCK_EMBEDDED_${hashes})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
endfunction()
