include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/mayfly")
install(EXPORT MayflyTargets NAMESPACE mayfly:: DESTINATION "${package_dir}" FILE mayfly-targets.cmake)

set(optional_parts "")
foreach(Part Gameplay Hosting Sdl)
  string(TOLOWER ${Part} component)
  if(TARGET mayfly_${component})
    list(APPEND optional_parts ${Part})
    install(EXPORT Mayfly${Part}Targets NAMESPACE mayfly:: DESTINATION "${package_dir}"
      FILE mayfly-${component}-targets.cmake)
    install(FILES cmake/Mayfly${Part}Dependencies.cmake DESTINATION "${package_dir}")
  endif()
endforeach()
list(JOIN optional_parts ", " optional_components)
string(TOLOWER "${optional_components}" optional_components)

configure_package_config_file(cmake/mayfly-config.cmake.in "${PROJECT_BINARY_DIR}/mayfly-config.cmake"
  INSTALL_DESTINATION "${package_dir}" PATH_VARS CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file("${PROJECT_BINARY_DIR}/mayfly-config-version.cmake" COMPATIBILITY AnyNewerVersion)
install(
  FILES cmake/MayflyProtobuf.cmake cmake/MayflyQuicDependencies.cmake cmake/MayflySchema.cmake
    "${PROJECT_BINARY_DIR}/mayfly-config.cmake" "${PROJECT_BINARY_DIR}/mayfly-config-version.cmake"
  DESTINATION "${package_dir}")

if(PROJECT_IS_TOP_LEVEL)
  install(FILES README.md CHANGELOG.md CONTRIBUTING.md Dockerfile docker-compose.yml DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/mayfly")
  install(FILES tools/bench/peers/colyseus/README.md
    DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/mayfly/tools/bench/peers/colyseus")
  # The manual links to these by their paths in the repository.
  foreach(folder docs examples proto deploy)
    install(DIRECTORY ${folder}/ DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/mayfly/${folder}" USE_SOURCE_PERMISSIONS
      PATTERN generated EXCLUDE)
  endforeach()
  # The packages that `mayfly new` puts into a C# or TypeScript project, if ./run has made them.
  install(DIRECTORY "${PROJECT_BINARY_DIR}/share/mayfly/" DESTINATION share/mayfly OPTIONAL
    FILES_MATCHING PATTERN "Mayfly.${PROJECT_VERSION}.nupkg" PATTERN "mayfly-client-${PROJECT_VERSION}.tgz")
  include(cmake/MayflyArchives.cmake)
endif()
