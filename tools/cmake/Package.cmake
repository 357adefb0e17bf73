include(CMakePackageConfigHelpers)

install(DIRECTORY include/ DESTINATION include)
install(DIRECTORY ${REBLOCK_GENERATED_DIR}/ DESTINATION include
        FILES_MATCHING PATTERN "*.h.inc")
install(DIRECTORY docs/ DESTINATION share/doc/reblock)

configure_file(tools/cmake/ReblockConfig.cmake.in ReblockConfig.cmake @ONLY)
write_basic_package_version_file(ReblockConfigVersion.cmake
                                 COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/ReblockConfig.cmake
              ${PROJECT_BINARY_DIR}/ReblockConfigVersion.cmake
              tools/cmake/ReblockMLIR.cmake
        DESTINATION lib/cmake/reblock)
install(EXPORT ReblockTargets NAMESPACE Reblock:: DESTINATION lib/cmake/reblock)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB TGZ)
  set(CPACK_PACKAGE_NAME reblock)
  set(CPACK_PACKAGE_CONTACT "The reblock maintainers")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  # reblock-compile links with clang and lld, and its headers include DLPack's.
  set(CPACK_DEBIAN_PACKAGE_DEPENDS
      "clang-22, libdlpack-dev, libmlir-22, libomp-22-dev, lld-22")
  include(CPack)
endif()
