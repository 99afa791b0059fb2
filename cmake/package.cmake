# `cmake --install`, and `cpack` for an archive of the same.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/weir)
configure_package_config_file(cmake/weir-config.cmake.in weir-config.cmake INSTALL_DESTINATION ${package_folder})
write_basic_package_version_file(weir-config-version.cmake COMPATIBILITY AnyNewerVersion)

install(TARGETS weir)
install(TARGETS weir_weir EXPORT weir)
install(EXPORT weir NAMESPACE weir:: FILE weir-targets.cmake DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/weir-config.cmake ${PROJECT_BINARY_DIR}/weir-config-version.cmake
        DESTINATION ${package_folder})
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
foreach(protocol zerobus kafka pulsar differential)
  install(DIRECTORY protocols/${protocol}/scenarios DESTINATION ${CMAKE_INSTALL_DOCDIR}/protocols/${protocol})
endforeach()

set(CPACK_GENERATOR TGZ)
set(CPACK_SOURCE_GENERATOR "")
include(CPack)
