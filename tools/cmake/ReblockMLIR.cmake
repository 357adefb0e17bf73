# Defines Reblock::MLIR, the one copy of MLIR and LLVM that a program links. reblock's
# own libraries are the same for either choice, so an embedder makes it at
# find_package.
include(CMakeDependentOption)
cmake_dependent_option(REBLOCK_STATIC_MLIR "Link MLIR's static libraries, not libMLIR"
                       OFF "TARGET MLIR" ON)
if(TARGET Reblock::MLIR)
  return()
endif()

add_library(Reblock::MLIR INTERFACE IMPORTED GLOBAL)
add_library(Reblock::MLIRCAPI INTERFACE IMPORTED GLOBAL)
# MLIR's own targets do not carry its include directories.
target_include_directories(Reblock::MLIR INTERFACE ${MLIR_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS})

if(NOT REBLOCK_STATIC_MLIR)
  # A target with this property names the archives of MLIR and LLVM itself.
  target_link_libraries(Reblock::MLIR INTERFACE
                        "$<$<NOT:$<BOOL:$<TARGET_PROPERTY:REBLOCK_SELF_CONTAINED>>>:MLIR;LLVM>")
  # The C API is only in a static library, whose target would bring a second MLIR.
  get_target_property(reblock_mlir_capi MLIRCAPIIR LOCATION)
  target_link_libraries(Reblock::MLIRCAPI INTERFACE ${reblock_mlir_capi} MLIR LLVM)
  return()
endif()

# These depend on the rest. The linker takes only the members that are used.
target_link_libraries(Reblock::MLIR INTERFACE
  MLIRLspServerLib MLIROptLib MLIRRegisterAllDialects MLIRRegisterAllExtensions
  MLIRRegisterAllPasses MLIRRemarkStreamer MLIRToLLVMIRTranslationRegistration)
target_link_libraries(Reblock::MLIRCAPI INTERFACE MLIRCAPIIR)
if(NOT LLVM_LINK_LLVM_DYLIB)
  llvm_map_components_to_libnames(reblock_llvm_libraries
    ${LLVM_TARGETS_TO_BUILD} BitReader Object OrcJIT Passes)
  target_link_libraries(Reblock::MLIR INTERFACE ${reblock_llvm_libraries})
endif()
