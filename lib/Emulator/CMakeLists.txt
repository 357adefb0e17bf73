# It has the driver's name, in a directory of its own, so that loading it first makes
# it the driver.
add_library(ReblockEmulator SHARED Device.cpp Driver.cpp HostKernels.cpp ThreadBlock.cpp)
reblock_group_sources(ReblockEmulator)
target_include_directories(ReblockEmulator PRIVATE ${PROJECT_SOURCE_DIR}/lib)
target_link_libraries(ReblockEmulator PRIVATE ReblockDriver)
target_link_options(ReblockEmulator PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(ReblockEmulator PROPERTIES
  OUTPUT_NAME cuda SOVERSION 1 INSTALL_RPATH_USE_LINK_PATH ON
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/reblock-emulator)
install(TARGETS ReblockEmulator
        LIBRARY DESTINATION lib/reblock-emulator NAMELINK_SKIP)
