include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/mayfly")
configure_package_config_file(cmake/mayfly-config.cmake.in "${PROJECT_BINARY_DIR}/mayfly-config.cmake"
  INSTALL_DESTINATION "${package_dir}" PATH_VARS CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file("${PROJECT_BINARY_DIR}/mayfly-config-version.cmake" COMPATIBILITY AnyNewerVersion)

install(EXPORT MayflyTargets NAMESPACE mayfly:: DESTINATION "${package_dir}" FILE mayfly-targets.cmake)
install(
  FILES cmake/MayflySchema.cmake "${PROJECT_BINARY_DIR}/mayfly-config.cmake"
    "${PROJECT_BINARY_DIR}/mayfly-config-version.cmake"
  DESTINATION "${package_dir}")
